#include "ocelot/devices/cpu/callout.h"

#include <bit>
#include <boost/container/small_vector.hpp>
#include <cstring>

#include "ocelot/executive/fault_position.h"
#include "ocelot/executive/services/lanes.h"
#include "ocelot/executive/time_limit.h"

namespace ocelot::cpu {
namespace {

using executive::Fault;
using executive::FaultKind;
using executive::kWarpSize;

template <typename Lane>
Lane load(const std::byte* from) {
  Lane value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <typename Lane>
void fillAffine(std::byte* slot, Lane base, Lane stride) {
  auto* lanes = reinterpret_cast<Lane*>(slot);
  for (unsigned lane = 0; lane < kWarpSize; ++lane, base += stride) lanes[lane] = base;
}

/// What a terminator does when compiled code finds that it may not go on.
void failTerminator(const executive::Invocation& invocation, uint64_t /*detail*/) {
  const unsigned lane = std::countr_zero(invocation.mask);
  if (invocation.instruction->opcode() == ir::Opcode::Bra) {
    return executive::TimeLimit::check(*invocation.group, lane);
  }
  if (invocation.instruction->opcode() == ir::Opcode::Trap) {
    executive::throwFault(FaultKind::Trap, *invocation.group, lane, "executed trap");
  }
  executive::throwFault(FaultKind::IllegalInstruction, *invocation.group, lane,
                        "gave brx.idx an index past its last target");
}

}  // namespace

bool isPassedCompactly(const ir::Operand& operand, const analysis::Shape& shape) {
  return (shape.isAffine() || shape.affineIndex) && ir::bitsOf(operand.type) <= 64;
}

Site::Site(const executive::Kernel& kernel, const ir::Instruction& instruction,
           const std::vector<analysis::Shape>& shapes)
    : kernel_(&kernel), instruction_(&instruction) {
  for (unsigned i = 0; i < shapes.size(); ++i) {
    const ir::Operand& operand = instruction.operands[i];
    const bool isValue = operand.isRegister() || operand.isImmediate();
    if (isValue && !operand.written && isPassedCompactly(operand, shapes[i])) {
      compact_.push_back({i, semantics::laneBytes(operand.type), shapes[i]});
    }
  }
  if (instruction.does(ir::Terminates)) {
    service_ = {failTerminator};
    return;
  }
  operation_ = semantics::findOperation(instruction);
  if (!operation_) service_ = executive::findService(kernel, instruction);
}

void Site::expand(const CompactOperand& compact, std::byte* slot) const {
  const analysis::Shape& shape = compact.shape;
  const uint64_t base = shape.constant ? *shape.constant : load<uint64_t>(slot);
  if (shape.isIndexed()) {
    auto index = load<uint32_t>(slot + kSlotIndexOffset);
    auto* lanes = reinterpret_cast<uint64_t*>(slot);
    for (unsigned lane = 0; lane < kWarpSize; ++lane, index += shape.stride) {
      const uint64_t wide =
          shape.signedIndex ? int64_t{static_cast<int32_t>(index)} : int64_t{index};
      lanes[lane] = base + wide * shape.scale;
    }
  } else if (compact.laneBytes == 8) {
    fillAffine<uint64_t>(slot, base, shape.stride);
  } else {
    fillAffine<uint32_t>(slot, base, shape.stride);
  }
}

void Site::execute(executive::Group& group, std::byte* scratch, executive::LaneMask mask,
                   uint32_t frameBase) const {
  const size_t count = instruction_->operands.size();
  boost::container::small_vector<void*, 48> operands(count, boost::container::default_init);
  void** slots = operands.data();
  for (size_t i = 0; i < count; ++i) slots[i] = scratch + i * kSlotBytes;
  for (const CompactOperand& compact : compact_) {
    expand(compact, scratch + compact.index * kSlotBytes);
  }
  if (operation_) return (*operation_)(operands.data(), mask);
  try {
    service_({instruction_, operands.data(), mask, frameBase, &group});
  } catch (const Fault& fault) {
    throw withPosition(fault, kernel_->module(), *instruction_);
  }
}

void Site::fail(executive::Group& group, std::byte* scratch, executive::LaneMask mask,
                uint32_t frameBase) const {
  execute(group, scratch, mask, frameBase);
  // The memory became valid while the kernel ran, or another block's address was used as its own.
  const Fault fault(FaultKind::IllegalAddress,
                    instruction_->mnemonic->text +
                        " used an address outside the memory that it could use at launch");
  throw withPosition(fault, kernel_->module(), *instruction_);
}

}  // namespace ocelot::cpu
