#pragma once

#include <cstdint>
#include <string>

#include "hydrazine/error.h"

namespace ocelot::executive {

/// Each kind is one CUDA error code.
enum class FaultKind : uint8_t {
  IllegalAddress,
  MisalignedAddress,
  InvalidAddressSpace,
  IllegalInstruction,
  InvalidFunction,
  StackOverflow,
  Assert,
  Trap,
  Deadlock,
  Unsupported,
  OutOfMemory,
  OutOfTime,
};

/// Ends a launch. Whoever throws it names the cause; the layers that it passes through add the
/// instruction, the thread and the kernel.
class Fault : public hydrazine::Error {
 public:
  Fault(FaultKind kind, const std::string& text) : Error(text), kind_(kind) {}

  FaultKind kind() const { return kind_; }

 private:
  FaultKind kind_;
};

}  // namespace ocelot::executive
