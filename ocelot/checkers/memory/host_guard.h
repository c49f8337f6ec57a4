#pragma once

#include "ocelot/checkers/model/baton.h"
#include "ocelot/checkers/model/model.h"

namespace ocelot::checkers {

/// Catches host code that touches device memory, which here is the host's own. A protection key
/// closes it to every thread but those that are running a launch or a copy. Where the processor or
/// the system has no such keys, it does nothing. There is at most one in a process.
class HostGuard {
 public:
  HostGuard(Model& model, Baton& baton, bool enabled);
  HostGuard(const HostGuard&) = delete;
  ~HostGuard();

  /// For each new allocation, whose pages may have been another's.
  void admit(const Object& object) const;
  /// Opens device memory to the calling thread until the matching `leave`.
  void enter() const;
  void leave() const;

  /// Reports a fault, and opens the memory so that the program can go on. Returns false if the
  /// fault is not ours.
  bool handle(uint64_t address, const void* instruction);

 private:
  Model& model_;
  Baton& baton_;
  /// Negative if there is none.
  int key_ = -1;
};

}  // namespace ocelot::checkers
