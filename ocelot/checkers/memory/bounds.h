#pragma once

#include "ocelot/checkers/model/model.h"

namespace ocelot::checkers {

/// Decides whether accesses are allowed, and finds where they land.
class Bounds {
 public:
  Bounds(Model& model, bool hostPointers) : model_(model), hostPointers_(hostPointers) {}

  /// Nothing unless all of the run is allowed. A finding is reported for a single lane alone, so a
  /// longer run that fails is to be tried lane by lane.
  std::optional<Target> locate(const Cursor& at, const Run& run);

  /// Notes that an operation uses an allocation, which in stream order it may be too early for.
  void use(const Activity& activity, Object& object, const Witness& witness);
  void allocateInStream(const trace::StreamMemoryEvent& memory);
  void freeInStream(const trace::StreamMemoryEvent& memory);
  /// A copy's use of memory that has been freed.
  void reportFreed(const Object& object, const Witness& witness);

  /// Whether the last run that it was given has had a finding.
  bool hasObjected() const { return hasObjected_; }

 private:
  std::optional<Target> locateGlobal(const Cursor& at, const Run& run, Object* source);
  std::optional<Target> locateShared(const Cursor& at, const Run& run, Object* source);
  std::nullopt_t reportOutside(const Cursor& at, const Run& run, const Object& object,
                               uint64_t bytes);
  std::nullopt_t reportStray(const Cursor& at, const Run& run);
  /// `explain` returns what follows the description of the access.
  template <typename Explain>
  std::nullopt_t report(Kind kind, const Cursor& at, const Run& run, const Object* object,
                        Explain explain);
  void reportUnordered(Kind kind, const Object& object, const Witness& witness,
                       std::string_view relation);

  Model& model_;
  bool hostPointers_;
  bool hasObjected_ = false;
};

}  // namespace ocelot::checkers
