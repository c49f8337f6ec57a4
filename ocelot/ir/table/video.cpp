#include "ocelot/ir/table/table.h"

namespace ocelot::ir {
namespace {

/// Adds the plain form, the one with a second operation, and the one that merges into `c`.
void addScalar(Table& table, const std::string& spelling, const std::string& result,
               const std::string& sources) {
  table.add(spelling, result + ", " + sources);
  table.add(spelling + " add|min|max", result + ", " + sources + ", u32");
  table.add(spelling, result + ".merge, " + sources + ", u32");
}

}  // namespace

void addVideo(Table& table) {
  addScalar(table, "vadd|vsub|vabsdiff|vmin|vmax $int32 $int32 $int32 {sat}", "=T",
            "T1.part, T2.part");
  addScalar(table, "vshl|vshr $int32 $int32 u32 {sat} clamp|wrap", "=T", "T1.part, T2.part");
  addScalar(table, "vset $int32 $int32 $order", "=u32", "T.part, T1.part");
  table.add("vmad $int32 $int32 $int32 {sat} {shr7|shr15}", "=T, -T1.part, -T2.part, -u32");
  table.add("vmad $int32 $int32 $int32 po {sat} {shr7|shr15}", "=T, T1.part, T2.part, u32");

  table.add("vadd2|vsub2|vavrg2|vabsdiff2|vmin2|vmax2 $int32 $int32 $int32 {sat|add}",
            "=T.halfmask, T1.halves, T2.halves, u32");
  table.add("vset2 $int32 $int32 $order {add}", "=u32.halfmask, T.halves, T1.halves, u32");
  table.add("vadd4|vsub4|vavrg4|vabsdiff4|vmin4|vmax4 $int32 $int32 $int32 {sat|add}",
            "=T.bytemask, T1.bytes, T2.bytes, u32");
  table.add("vset4 $int32 $int32 $order {add}", "=u32.bytemask, T.bytes, T1.bytes, u32");
}

}  // namespace ocelot::ir
