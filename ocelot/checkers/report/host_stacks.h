#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "ocelot/checkers/report/finding.h"

namespace ocelot::checkers {

/// 0 is none.
using HostStackId = uint32_t;

/// Call stacks of the program's host code, kept as addresses until a report needs their names.
class HostStacks {
 public:
  HostStackId capture();
  /// From the CUDA function that the program called, if it did, up to `main`.
  std::vector<StackFrame> frames(HostStackId id) const;

  /// In the handler of a signal, the stack from the instruction that has faulted; or 0 if that was
  /// running for Ocelot.
  HostStackId captureFault(const void* instruction);

 private:
  using Addresses = std::vector<void*>;

  HostStackId intern(Addresses addresses);

  std::map<Addresses, HostStackId> ids_;
  std::vector<const Addresses*> stacks_ = {nullptr};
};

}  // namespace ocelot::checkers
