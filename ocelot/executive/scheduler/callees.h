#pragma once

#include <cstdint>
#include <unordered_map>

#include "ocelot/executive/routine.h"

namespace ocelot::executive {

/// The routines that one block has called. `Executable::callee` takes a lock, for which all workers
/// would otherwise compete at every call.
class Callees {
 public:
  /// Forgets those of the launch before.
  void reset(Executable& executable) {
    executable_ = &executable;
    known_.clear();
  }

  const Routine& operator[](uint32_t function) {
    const Routine*& routine = known_[function];
    if (routine == nullptr) routine = &executable_->callee(function);
    return *routine;
  }

 private:
  Executable* executable_ = nullptr;
  std::unordered_map<uint32_t, const Routine*> known_;
};

}  // namespace ocelot::executive
