// Moves, selection, address conversion, and arithmetic on indexed addresses.

#include "ocelot/devices/cpu/codegen/families.h"
#include "ocelot/devices/cpu/codegen/special_registers.h"
#include "ocelot/executive/address_map.h"

namespace ocelot::cpu {
namespace {

using ir::Opcode;

/// `mov.b64 {lo, hi}, a` and the reverse.
void translatePacking(Step& step) {
  Builder& b = step.b;
  const size_t parts = step.operandCount() - 1;
  const unsigned bits = ir::bitsOf(step.type());
  const unsigned partBits = bits / parts;
  if (step.operand(0).listed) {
    Value* whole = b.asBits(step.source(parts));
    for (size_t i = 0; i < parts; ++i) {
      step.define(b.convert(b.CreateLShr(whole, i * partBits), b.getIntNTy(partBits)));
    }
    return;
  }
  Value* whole = nullptr;
  for (size_t i = 0; i < parts; ++i) {
    Value* part = b.convert(b.asBits(step.source(i + 1)), b.getIntNTy(bits));
    whole = whole ? b.CreateOr(whole, b.CreateShl(part, i * partBits)) : part;
  }
  step.define(whole);
}

/// What `cvta` adds to an address.
uint64_t windowOffset(const Step& step) {
  const uint64_t window = executive::windowOf(step.instruction.mnemonic->space());
  return step.has("to") ? -window : window;
}

}  // namespace

bool translateMove(Step& step) {
  Builder& b = step.b;
  switch (step.opcode()) {
    case Opcode::Mov: {
      if (isHostSpecial(step.e, step.operand(1))) return false;
      if (step.operandCount() == 2) {
        step.define(b.reshape(step.lanes(1), step.shape));
        return true;
      }
      if (step.instruction.mnemonic->vectorSize != 1 || ir::bitsOf(step.type()) > 64) return false;
      translatePacking(step);
      return true;
    }
    case Opcode::Selp: {
      const Lanes condition = step.lanes(3);
      step.define(b.CreateSelect(condition.value, step.source(1), step.source(2)));
      return true;
    }
    case Opcode::Cvta: {
      Value* address = step.source(1);
      step.define(b.CreateAdd(address, b.constantLike(address, windowOffset(step))));
      return true;
    }
    default:
      return false;
  }
}

void translateIndexed(Step& step) {
  Builder& b = step.b;
  const analysis::ShapeRules& rules = step.e.plan.divergence.rules();
  // These instructions are linear, so they can work on the offset alone and pass the index on.
  Value* index = nullptr;
  const auto term = [&](size_t number) -> Value* {
    const ir::Operand& operand = step.operand(number);
    const Lanes value = step.lanes(number);
    if (value.shape.isIndexed()) {
      index = value.extra;
    } else if (ir::bitsOf(operand.type) == 32 && rules.widened(operand, 64).isIndexed()) {
      index = step.shape.affineIndex ? value.value : b.toVector(value);
      return b.getInt64(0);
    }
    return b.convert(value.value, b.getInt64Ty(), ir::isSigned(operand.type));
  };

  Value* offset = term(1);
  switch (step.opcode()) {
    case Opcode::Add:
      offset = b.CreateAdd(offset, term(2));
      break;
    case Opcode::Sub:
      offset = b.CreateSub(offset, term(2));
      break;
    case Opcode::Neg:
      offset = b.CreateNeg(offset);
      break;
    case Opcode::Not:
      offset = b.CreateNot(offset);
      break;
    case Opcode::Shl:
      offset = b.CreateShl(offset, *step.lanes(2).shape.constant);
      break;
    case Opcode::Mul:
    case Opcode::Mad:
      offset = b.CreateMul(offset, term(2));
      if (step.opcode() == Opcode::Mad) offset = b.CreateAdd(offset, term(3));
      break;
    case Opcode::Cvta:
      offset = b.CreateAdd(offset, b.getInt64(windowOffset(step)));
      break;
    default:
      break;
  }
  step.define(Lanes{step.shape, offset, index});
}

}  // namespace ocelot::cpu
