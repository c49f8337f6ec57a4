#include "ocelot/executive/services/lanes.h"

#include <fmt/core.h>

#include "hydrazine/bits.h"
#include "ocelot/analysis/call_graph.h"
#include "ocelot/executive/services/accessor.h"

namespace ocelot::executive {
namespace {

bool isWide(ir::Type type) { return semantics::laneBytes(type) > sizeof(uint32_t); }

/// An argument or result in the caller's frame. Passing it is not an access that observers see.
Place callSlot(const Invocation& invocation, const ir::Operand& slot, unsigned lane) {
  if (slot.id > sizeof(uint64_t)) {
    throwFault(FaultKind::IllegalInstruction, *invocation.group, lane,
               fmt::format("passes {} bytes where a system call has a scalar", slot.id));
  }
  return Accessor(invocation.unwatched(), ir::Space::Local, AccessKind::Write)
      .locate(lane, invocation.frameBase + slot.value, slot.id, 1);
}

}  // namespace

uint64_t readLane(const Invocation& invocation, unsigned operand, unsigned lane) {
  const ir::Type type = invocation.instruction->operands[operand].type;
  const void* values = invocation.operands[operand];
  if (isWide(type)) {
    return static_cast<const uint64_t*>(values)[lane];
  }
  return static_cast<const uint32_t*>(values)[lane] & hydrazine::lowBits(ir::bitsOf(type));
}

void writeLane(const Invocation& invocation, unsigned operand, unsigned lane, uint64_t value) {
  void* values = invocation.operands[operand];
  if (isWide(invocation.instruction->operands[operand].type)) {
    static_cast<uint64_t*>(values)[lane] = value;
  } else {
    static_cast<uint32_t*>(values)[lane] = static_cast<uint32_t>(value);
  }
}

void throwFault(FaultKind kind, const Group& group, unsigned lane, const std::string& text) {
  const Dim3 thread = threadIndex(group, lane);
  throw Fault(kind, fmt::format("thread ({},{},{}) {}", thread.x, thread.y, thread.z, text));
}

uint64_t callArgument(const Invocation& invocation, unsigned index, unsigned lane) {
  const auto arguments = invocation.instruction->at(analysis::kCallArguments);
  if (index >= arguments.size()) {
    throwFault(FaultKind::IllegalInstruction, *invocation.group, lane,
               fmt::format("makes a system call with only {} arguments", arguments.size()));
  }
  uint64_t value = 0;
  callSlot(invocation, arguments[index], lane).read(&value, arguments[index].id);
  return value;
}

void setCallResult(const Invocation& invocation, unsigned lane, uint64_t value) {
  for (const ir::Operand& result : invocation.instruction->at(analysis::kCallResults)) {
    callSlot(invocation, result, lane).write(&value, result.id);
  }
}

}  // namespace ocelot::executive
