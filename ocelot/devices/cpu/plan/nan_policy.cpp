#include "ocelot/devices/cpu/plan/nan_policy.h"

#include <bit>
#include <cmath>

namespace ocelot::cpu {
namespace {

using ir::Opcode;
using Edges = std::vector<std::vector<ir::RegisterId>>;

/// Extends a set of registers along edges.
void spread(std::vector<bool>& set, const Edges& edges) {
  std::vector<ir::RegisterId> worklist;
  for (ir::RegisterId id = 0; id < set.size(); ++id) {
    if (set[id]) worklist.push_back(id);
  }
  while (!worklist.empty()) {
    const ir::RegisterId id = worklist.back();
    worklist.pop_back();
    for (const ir::RegisterId next : edges[id]) {
      if (!set[next]) worklist.push_back(next);
      set[next] = true;
    }
  }
}

bool mayBeNan(const ir::Operand& operand) {
  return !operand.isImmediate() ||
         std::isnan(std::bit_cast<float>(static_cast<uint32_t>(operand.value)));
}

}  // namespace

bool makesCanonicalNan(const ir::Instruction& instruction) {
  if (instruction.type() != ir::Type::F32) return false;
  switch (instruction.opcode()) {
    case Opcode::Add:
    case Opcode::Sub:
    case Opcode::Mul:
    case Opcode::Mad:
    case Opcode::Fma:
    case Opcode::Div:
    case Opcode::Abs:
    case Opcode::Neg:
    case Opcode::Min:
    case Opcode::Max:
    case Opcode::Rcp:
    case Opcode::Sqrt:
    case Opcode::Rsqrt:
    case Opcode::Sin:
    case Opcode::Cos:
    case Opcode::Lg2:
    case Opcode::Ex2:
    case Opcode::Tanh:
      return true;
    default:
      return false;
  }
}

bool ignoresNanPayload(const ir::Instruction& instruction) {
  switch (instruction.opcode()) {
    case Opcode::Setp:
    case Opcode::Set:
      return true;
    case Opcode::Cvt:
      return instruction.type(1) == ir::Type::F32 &&
             (!ir::isFloat(instruction.type()) || instruction.has("sat"));
    default:
      // `.xorsign` reads the sign of a NaN.
      return makesCanonicalNan(instruction) && !instruction.has("xorsign");
  }
}

bool passesNanOn(const ir::Instruction& instruction) {
  const bool moves = instruction.opcode() == Opcode::Mov && instruction.operands.size() == 2;
  return (moves || instruction.opcode() == Opcode::Selp) && ir::bitsOf(instruction.type()) == 32 &&
         instruction.operands.front().isRegister();
}

std::vector<bool> findRawNanRegisters(const ir::Function& function) {
  const size_t count = function.registers.size();
  std::vector<bool> fromArithmetic(count);
  std::vector<bool> fromElsewhere(count);
  std::vector<bool> inspected(count);
  Edges forward(count);
  Edges backward(count);

  for (const ir::BasicBlock& block : function.blocks) {
    for (const ir::Instruction& instruction : block.instructions) {
      if (passesNanOn(instruction)) {
        const ir::RegisterId target = instruction.operands.front().id;
        for (const ir::Operand& source : instruction.operands) {
          if (source.written || source.type == ir::Type::Pred) continue;
          if (source.isRegister()) {
            forward[source.id].push_back(target);
            backward[target].push_back(source.id);
          } else if (mayBeNan(source)) {
            fromElsewhere[target] = true;
          }
        }
        continue;
      }
      for (const ir::Operand& operand : instruction.operands) {
        if (!operand.isRegister()) continue;
        if (operand.written) {
          (makesCanonicalNan(instruction) ? fromArithmetic : fromElsewhere)[operand.id] = true;
        } else if (operand.type != ir::Type::F32 || !ignoresNanPayload(instruction)) {
          inspected[operand.id] = true;
        }
      }
    }
  }
  spread(fromArithmetic, forward);
  spread(fromElsewhere, forward);
  spread(inspected, backward);

  std::vector<bool> raw(count);
  for (size_t id = 0; id < count; ++id) {
    raw[id] = fromArithmetic[id] && !(fromElsewhere[id] && inspected[id]);
  }
  return raw;
}

}  // namespace ocelot::cpu
