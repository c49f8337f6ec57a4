#include "ocelot/semantics/evaluate.h"

#include <array>
#include <vector>

#include "hydrazine/bits.h"
#include "hydrazine/floating_point.h"
#include "ocelot/semantics/operation.h"

namespace ocelot::semantics {
namespace {

using ir::Opcode;
using ir::Type;

struct alignas(32) Lanes {
  std::array<uint64_t, kWarpSize> words = {};
};

bool isSameOnAllDevices(const ir::Instruction& instruction, std::span<const uint64_t> values) {
  if (!instruction.mnemonic->isPure() || instruction.has("approx") || instruction.has("full")) {
    return false;
  }
  const bool divides = instruction.opcode() == Opcode::Div || instruction.opcode() == Opcode::Rem;
  return !divides || ir::isFloat(instruction.type()) || values[2] != 0;
}

bool isNan(Type type, uint64_t bits) {
  return (type == Type::F32 && (bits & 0x7fff'ffff) > 0x7f80'0000) ||
         (type == Type::F64 && (bits << 1) > (uint64_t{0x7ff} << 53));
}

}  // namespace

bool evaluateConstants(const ir::Instruction& instruction, std::span<uint64_t> values) {
  const auto isWide = [](const ir::Operand& operand) { return ir::bitsOf(operand.type) > 64; };
  if (std::ranges::any_of(instruction.operands, isWide) ||
      !isSameOnAllDevices(instruction, values)) {
    return false;
  }
  const std::optional<Operation> operation = findOperation(instruction);
  if (!operation) return false;

  // Lane 0 starts its array whatever its width, and the host is little-endian.
  std::vector<Lanes> lanes(values.size());
  std::vector<void*> arrays;
  for (size_t i = 0; i < values.size(); ++i) {
    if (!instruction.operands[i].written) lanes[i].words[0] = values[i];
    arrays.push_back(lanes[i].words.data());
  }
  const hydrazine::DefaultFloatingPoint floatingPoint;
  (*operation)(arrays.data(), 1);

  for (size_t i = 0; i < values.size(); ++i) {
    const ir::Operand& operand = instruction.operands[i];
    if (!operand.written) continue;
    values[i] = lanes[i].words[0] & hydrazine::lowBits(ir::bitsOf(operand.type));
    const bool onlyMoves =
        instruction.opcode() == Opcode::Mov || instruction.opcode() == Opcode::Selp;
    if (!onlyMoves && isNan(operand.type, values[i])) return false;
  }
  return true;
}

}  // namespace ocelot::semantics
