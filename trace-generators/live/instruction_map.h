#pragma once

#include <cstdint>
#include <vector>

#include "ocelot/trace/events.h"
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
    /// A load, store or atomic in a space that it names. Its addresses follow from its operand.
    DirectAccess,
    /// Any other one. The emulator reports all its lanes at once, before it makes any access.
    Access,
    /// The emulator reports its accesses one by one.
    PiecewiseAccess,
  };

  uint32_t pc = 0;
  Kind kind = Kind::Added;
  /// These are of a `DirectAccess`.
  ir::Space space = ir::Space::Global;
  trace::AccessKind access = trace::AccessKind::Read;
  uint32_t bytes = 0;
  /// Its address, or the index of an `IndexedBranch`.
  ir::Operand operand;
};

/// By `InstructionEvent::index`.
std::vector<WrittenInstruction> mapInstructions(const trace::KernelCode& code,
                                                const ir::Function& running);

}  // namespace ocelot::generators
