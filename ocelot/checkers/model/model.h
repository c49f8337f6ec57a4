#pragma once

#include <string>

#include "ocelot/checkers/model/run.h"
#include "ocelot/checkers/model/threads.h"
#include "ocelot/checkers/report/findings.h"

namespace ocelot::checkers {

/// What all checks know of the program, and how they put it into words.
struct Model {
  Model(const Settings& chosen, Findings::Listener listener)
      : settings(chosen), findings(chosen, std::move(listener)) {}

  SiteId siteAt(const Cursor& at) {
    SiteId& site = at.sites[at.index];
    if (site == 0) site = code.addSite(*at.function, *at.step, at.caller);
    return site;
  }
  Witness witness(const Cursor& at, unsigned lane) {
    return {at.block->number, at.warp->index * kWarpSize + lane, siteAt(at)};
  }

  /// Where a run lands, for a report: `target.object`, or else a variable of the running function
  /// that holds the address. May be null.
  const Object* objectAt(const Cursor& at, const Target& target, const trace::Access& access) const;

  /// "`action` by thread ...", with the stack.
  Note describe(const std::string& action, const Witness& witness) const;
  Note describeMilestone(std::string action, const Milestone& milestone) const;
  Note describeAllocation(const Object& object) const;
  /// Adds where an allocation was made, and where it was freed.
  void addLife(std::vector<Note>& notes, const Object& object) const;

  Settings settings;
  Findings findings;
  Code code;
  Objects objects;
  Operations operations;
  HostStacks hostStacks;
};

/// "shared variable 'tile' of 256 bytes", "a device allocation of 400 bytes".
std::string nameOf(const Object& object);
/// A variable's name as the source has it; empty for an allocation.
std::string variableName(const Object& object);
/// "read", "write" or "atomic update".
std::string_view nameOf(trace::AccessKind kind);
/// "write of 4 bytes".
std::string nameOf(const trace::Access& access);

}  // namespace ocelot::checkers
