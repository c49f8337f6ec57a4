#include "ocelot/ir/table/table.h"

namespace ocelot::ir {

void addBits(Table& table) {
  table.add("and|or|xor $bits", "=T, T, T");
  table.add("and|or|xor pred", "=T, !T, !T");
  table.add("not|cnot $bits", "=T, T");
  table.add("not pred", "=T, !T");
  table.add("lop3 b32", "=T, T, T, T, #u32");
  table.add("lop3 and|or b32", "=T|=pred, T, T, T, #u32, !pred");
  table.add("shl $bits", "=T, T, u32");
  table.add("shr $bits|$int", "=T, T, u32");
  table.add("shf l|r clamp|wrap b32", "=T, T, T, u32");
  table.add("popc|clz b32|b64", "=u32, T");
  table.add("bfind {shiftamt} $int32|$int64", "=u32, T");
  table.add("fns b32", "=T, T, u32, s32");
  table.add("brev b32|b64", "=T, T");
  table.add("bfe $int32|$int64", "=T, T, u32, u32");
  table.add("bfi b32|b64", "=T, T, T, u32, u32");
  table.add("szext clamp|wrap $int32", "=T, T, u32");
  table.add("bmsk clamp|wrap b32", "=T, u32, u32");
  table.add("prmt b32 {f4e|b4e|rc8|ecl|ecr|rc16}", "=T, T, T, T");
}

}  // namespace ocelot::ir
