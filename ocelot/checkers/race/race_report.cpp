#include "ocelot/checkers/race/race_report.h"

#include <fmt/core.h>

namespace ocelot::checkers {
namespace {

bool isVolatile(const Model& model, const Record& record) {
  return model.code[record.site].strength == Strength::Volatile;
}

Kind classify(const Model& model, const Record& a, const Record& b) {
  const auto isStrong = [&](const Record& record) {
    return record.isAtomic() || isVolatile(model, record);
  };
  if (a.isAtomic() && b.isAtomic()) return Kind::ScopeRace;
  if (isStrong(a) && isStrong(b)) return Kind::VolatileRace;
  if (a.isAsynchronous() || b.isAsynchronous()) return Kind::AsynchronousRace;
  if (!model.operations.holding(b.block).holds(a.block)) return Kind::StreamRace;
  const bool isMixed = (a.isAtomic() && !b.writes()) || (b.isAtomic() && !a.writes());
  return isMixed ? Kind::MixedAtomicRace : Kind::DataRace;
}

std::string actionOf(const Model& model, const Record& record) {
  const Site& site = model.code[record.site];
  constexpr std::array kAtomics = {"block-scope atomic ", "cluster-scope atomic ", "atomic "};
  const char* manner = record.isAsynchronous()     ? "asynchronous "
                       : record.isAtomic()         ? kAtomics.at(static_cast<size_t>(site.scope))
                       : isVolatile(model, record) ? "volatile "
                                                   : "";
  return fmt::format("{}{}", manner, record.writes() ? "write" : "read");
}

std::string relationOf(const Model& model, const Rival& earlier, const Rival& later) {
  const Record& a = earlier.record;
  const Record& b = later.record;
  const Operation& first = model.operations.holding(a.block);
  const Operation& second = model.operations.holding(b.block);
  if (first.point.stream != second.point.stream)
    return fmt::format("between streams {} and {}", first.point.stream, second.point.stream);
  if (&first != &second) return "between a grid and the work queued on the device";
  if (a.block != b.block) return "between blocks";
  if (a.warp != b.warp) return "between warps";
  return earlier.lane != later.lane ? "within a warp" : "within a thread";
}

}  // namespace

bool reportRace(Model& model, const Rival& earlier, const Rival& later, const Place& place,
                bool sameValue) {
  if (sameValue && !model.settings.sameValueRaces) return false;
  const Kind kind = sameValue ? Kind::SameValueRace : classify(model, earlier.record, later.record);
  // Copies and fills have no place in the source, so their allocation's tells their races apart.
  const bool isOfCopies = earlier.record.site == 0 && later.record.site == 0 && place.object;
  const uint32_t other =
      isOfCopies ? (1U << kSiteBits) + place.object->allocation.stack : later.record.site;
  model.findings.report(kind, earlier.record.site, other, [&] {
    const auto describe = [&](const Rival& rival, std::string_view prefix) {
      const Record& record = rival.record;
      Note note = model.describe(fmt::format("{}{}", prefix, actionOf(model, record)),
                                 {record.block, record.warp * kWarpSize + rival.lane, record.site});
      if (record.time == Record::kAnyThread) {
        note.text += fmt::format(" by a launch in stream {}",
                                 model.operations.holding(record.block).point.stream);
        note.thread.reset();
      }
      return note;
    };
    const std::string where =
        place.object ? fmt::format("offset {} of {}", place.address - place.object->address,
                                   nameOf(*place.object))
                     : fmt::format("shared address {:#x}", place.address);
    Finding finding{
        kind,
        fmt::format("{} and {} race {} at {}", actionOf(model, later.record),
                    actionOf(model, earlier.record), relationOf(model, earlier, later), where),
        {describe(later, ""), describe(earlier, "earlier ")},
        isOfCopies ? 3U : 2U};
    if (place.object) model.addLife(finding.notes, *place.object);
    return finding;
  });
  return true;
}

}  // namespace ocelot::checkers
