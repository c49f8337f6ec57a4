#include "ocelot/ir/table/table.h"

namespace ocelot::ir {

void addControl(Table& table) {
  table.add("bra {uni}", "label", Terminates);
  table.add("brx idx {uni}", "u32, labels", Terminates);
  // A call takes whatever its callee does.
  table.add("call {uni}", "", Ordered);
  table.add("ret {uni}", "", Terminates);
  table.add("exit|trap", "", Terminates);
  table.add("brkpt", "", Ordered);
  table.add("nanosleep u32", "T", Ordered);
  table.add("pmevent {mask}", "#u32", Ordered);
  table.add("setmaxnreg inc|dec sync aligned u32", "#T", Ordered);
  table.add("griddepcontrol launch_dependents|wait", "", Ordered);
}

void addSynchronisation(Table& table) {
  for (const std::string barrier : {"bar", "barrier"}) {
    const char* aligned = barrier == "bar" ? "" : " {aligned}";
    table.add(barrier + " {cta} sync" + aligned, "u32, (u32)", Synchronises);
    table.add(barrier + " {cta} arrive" + aligned, "u32, u32", Synchronises);
    table.add(barrier + " {cta} red popc" + aligned + " u32", "=T, u32, (u32), !pred",
              Synchronises);
    table.add(barrier + " {cta} red and|or" + aligned + " pred", "=T, u32, (u32), !pred",
              Synchronises);
  }
  table.add("barrier cluster arrive {release|relaxed} {aligned}", "", Synchronises);
  table.add("barrier cluster wait {acquire} {aligned}", "", Synchronises);

  table.add("membar cta|gl|sys", "", Ordered);
  table.add("fence {sc|acq_rel|acquire|release} $scope", "", Ordered);
  table.add("fence mbarrier_init release cluster", "", Ordered);
  for (const std::string fence : {"fence", "fence proxy async::generic"}) {
    table.add(fence + " acquire sync_restrict::shared::cluster cluster", "", Ordered);
    table.add(fence + " release sync_restrict::shared::cta cluster", "", Ordered);
  }
  table.add("fence|membar proxy alias", "", Ordered);
  table.add("fence proxy async {global|shared::cta|shared::cluster}", "", Ordered);

  constexpr unsigned kMeets = Collective | SeesWarp;
  table.add("bar warp sync", "b32", kMeets);
  table.add("shfl sync up|down|bfly|idx b32", "=T|=pred?, T, T, T, b32", kMeets);
  table.add("vote sync all|any|uni pred", "=T, !pred, b32", kMeets);
  table.add("vote sync ballot b32", "=T, !pred, b32", kMeets);
  table.add("match any sync b32|b64", "=b32, T, b32", kMeets);
  table.add("match all sync b32|b64", "=b32|=pred?, T, b32", kMeets);
  table.add("redux sync add|min|max $int32", "=T, T, b32", kMeets);
  table.add("redux sync $logic b32", "=T, T, b32", kMeets);
  table.add("elect sync", "=b32|=pred, b32", kMeets);
  table.add("activemask b32", "=T", SeesWarp);
  table.add("shfl up|down|bfly|idx b32", "=T|=pred?, T, T, T", SeesWarp);
  table.add("vote all|any|uni pred", "=T, !pred", SeesWarp);
  table.add("vote ballot b32", "=T, !pred", SeesWarp);
}

}  // namespace ocelot::ir
