#pragma once

#include <cstdint>
#include <vector>

#include "ocelot/trace/kernel_code.h"

namespace ocelot::generators {

/// What an instruction of a running function is in the PTX as written. To order its blocks, the
/// loader adds jumps and turns branches round; it also adds moves for calls and fused operations.
struct WrittenInstruction {
  enum class Kind : uint8_t {
    /// It is not in the PTX.
    Added,
    Plain,
    /// A `bra` that is taken by the lanes that fall through as it is written.
    InvertedBranch,
    IndexedBranch,
    /// Reports the accesses of all its lanes at once, before it makes any.
    Access,
    /// The same, and they are all in one space.
    UniformAccess,
    /// Reports its accesses one by one.
    PiecewiseAccess,
  };

  uint32_t pc = 0;
  Kind kind = Kind::Added;
};

/// By `InstructionEvent::index`.
std::vector<WrittenInstruction> mapInstructions(const trace::KernelCode& code,
                                                const ir::Function& running);

}  // namespace ocelot::generators
