#pragma once

#include <map>
#include <tuple>

#include "ocelot/checkers/model/model.h"

namespace ocelot::checkers {

/// Follows undefined values, and reports those that decide a branch or an address. What a shuffle
/// takes from an absent lane is followed in the same way, and reported as a `sync` finding.
class InitCheck {
 public:
  explicit InitCheck(Model& model) : model_(model) {}

  /// Lanes start a function: its registers and local variables are unset.
  void enter(const Cursor& at, LaneMask lanes);

  /// Before each instruction, also one that no lane executes.
  void before(const Cursor& at) {
    UndefinedRegisters& undefined = at.frame->undefined;
    if (undefined.empty()) return;
    LaneMask lanes = 0;
    for (const ir::RegisterId source : at.step->sources) lanes |= undefined.lanes(source);
    if ((lanes & at.event->active) != 0) return useUndefined(at);
    for (const ir::RegisterId result : at.step->results) undefined.define(result, at.lanes);
  }

  /// In place of `before`, once `Warp::members` is set. The results of a collective that has to
  /// wait for some of its members are taken to be defined.
  void beforeCollective(const Cursor& at, bool areAllHere);
  /// `target` is that of the runs' hull.
  void access(const Cursor& at, std::span<const Run> runs, const Run& hull, const Target& target);
  /// Either object may be null, for the host's memory.
  void copy(Object* to, uint64_t toAddress, const Object* from, uint64_t fromAddress,
            uint64_t bytes);

 private:
  struct Origin {
    enum class Cause : uint8_t { Memory, Register, Shuffle };

    Cause cause = Cause::Memory;
    ir::Space space = ir::Space::Global;
    ObjectId object = kNoObject;
    /// The first to read it, if a thread did.
    Witness reader;
  };

  /// The source of the asynchronous copy whose destination comes next.
  struct CopySource {
    Target target;
    trace::Access access;
  };

  void useUndefined(const Cursor& at);
  /// Reports the lanes in which a register is undefined, and takes it to be defined from then on.
  void demand(const Cursor& at, ir::RegisterId id, LaneMask lanes, Kind kind);
  void report(const Cursor& at, unsigned lane, OriginId origin, Kind kind, std::string_view use);
  void read(const Cursor& at, const Run& run, const Target& target);
  void write(const Cursor& at, const Run& run, const Target& target);
  void writeLane(const Cursor& at, const trace::Access& access, const Target& target);
  void copyAsynchronously(const Cursor& at, const Run& run, const Target& target);
  /// One lane's bytes, with an origin if any is undefined.
  Undefined fetch(const Cursor& at, const trace::Access& access, const Target& target);
  OriginId intern(const Origin& origin);

  Model& model_;
  std::vector<Origin> origins_ = {{}};
  std::map<std::tuple<Origin::Cause, ObjectId, SiteId>, OriginId> originIds_;
  CopySource copySource_;
};

}  // namespace ocelot::checkers
