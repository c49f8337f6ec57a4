#pragma once

#include <cstdint>
#include <string>

#include "hydrazine/bits.h"
#include "ocelot/executive/fault.h"
#include "ocelot/executive/service.h"

/// One lane's view of an invocation. `operand` is an index into `Instruction::operands`.
namespace ocelot::executive {

/// The value of an operand of up to 64 bits, zero-extended from its type.
uint64_t readLane(const Invocation& invocation, unsigned operand, unsigned lane);

/// Sets an operand of up to 64 bits. The caller has extended a signed value.
void writeLane(const Invocation& invocation, unsigned operand, unsigned lane, uint64_t value);

/// The address in an operand in brackets, with its displacement.
inline uint64_t addressOf(const Invocation& invocation, unsigned operand, unsigned lane) {
  const ir::Operand& address = invocation.instruction->operands[operand];
  if (address.isImmediate()) return address.value;
  const void* bases = invocation.operands[operand];
  if (address.type == ir::Type::U32) {
    return static_cast<uint32_t>(static_cast<const uint32_t*>(bases)[lane] + address.value);
  }
  return static_cast<const uint64_t*>(bases)[lane] + address.value;
}

/// `%tid`.
inline Dim3 threadIndex(const Group& group, unsigned lane) {
  return group.block->shape.at(group.firstThread + lane);
}

/// Throws a `Fault` whose text is "thread (x,y,z) " and then `text`.
[[noreturn]] void throwFault(FaultKind kind, const Group& group, unsigned lane,
                             const std::string& text);

/// Argument `index` of a call to a function that Ocelot provides, such as `malloc`, zero-extended.
/// Throws `Fault` if the call has no such argument of up to 8 bytes.
uint64_t callArgument(const Invocation& invocation, unsigned index, unsigned lane);

/// Sets the result of such a call, if it takes one.
void setCallResult(const Invocation& invocation, unsigned lane, uint64_t value);

}  // namespace ocelot::executive
