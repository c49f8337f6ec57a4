// cvt between integers, floats and doubles, and between floats and halves.

#include <cmath>

#include "ocelot/devices/cpu/codegen/families.h"

namespace ocelot::cpu {
namespace {

using ir::Type;
namespace intrinsic = llvm::Intrinsic;

bool isReal(Type type) { return type == Type::F32 || type == Type::F64; }

bool isDirected(const Step& step) { return step.has("rz") || step.has("rm") || step.has("rp"); }

/// Applies `.rni` and its like, if there is one.
Value* roundToInteger(Step& step, Value* value) {
  constexpr std::array<std::pair<std::string_view, intrinsic::ID>, 4> kModes = {{
      {"rni", intrinsic::roundeven},
      {"rzi", intrinsic::trunc},
      {"rmi", intrinsic::floor},
      {"rpi", intrinsic::ceil},
  }};
  for (const auto& [word, function] : kModes) {
    if (step.has(word)) return step.b.CreateUnaryIntrinsic(function, value);
  }
  return value;
}

Value* realSource(Step& step) {
  Value* value = step.source(1);
  return step.type(1) == Type::F32 && step.has("ftz") ? flushSubnormals(step.b, value) : value;
}

/// Saturates. LLVM's saturating conversion would go lane by lane.
Value* realToInteger(Step& step) {
  Builder& b = step.b;
  const unsigned bits = ir::bitsOf(step.type());
  const bool isSigned = ir::isSigned(step.type());
  Value* real = step.has("rzi") ? realSource(step) : roundToInteger(step, realSource(step));
  llvm::Type* type = b.typeLike(real, b.getIntNTy(bits));
  const auto number = [&](double value) { return llvm::ConstantFP::get(real->getType(), value); };
  const auto integer = [&](uint64_t value) { return llvm::ConstantInt::get(type, value); };

  const uint64_t top = uint64_t{1} << (bits - 1);
  const double limit = std::ldexp(1, static_cast<int>(isSigned ? bits - 1 : bits));
  Value* result =
      b.CreateFreeze(isSigned ? b.CreateFPToSI(real, type) : b.CreateFPToUI(real, type));
  result = b.CreateSelect(b.CreateFCmpOGE(real, number(limit)), integer(isSigned ? top - 1 : ~0ULL),
                          result);
  result = b.CreateSelect(b.CreateFCmpOLE(real, number(isSigned ? -limit : 0)),
                          integer(isSigned ? top : 0), result);
  const bool nanIsZero = step.type(1) == Type::F32 && bits < 64;
  return b.CreateSelect(b.CreateFCmpUNO(real, real), integer(nanIsZero ? 0 : top), result);
}

Value* integerToReal(Step& step) {
  Builder& b = step.b;
  const bool isExact = ir::bitsOf(step.type(1)) <= (step.type() == Type::F64 ? 32 : 16);
  if (step.has("sat") || (isDirected(step) && !isExact)) return nullptr;
  Value* value = step.source(1);
  llvm::Type* type = b.typeLike(value, b.typeOf(step.type()));
  return ir::isSigned(step.type(1)) ? b.CreateSIToFP(value, type) : b.CreateUIToFP(value, type);
}

Value* realToReal(Step& step) {
  Builder& b = step.b;
  if (step.type() != step.type(1)) {
    if (isDirected(step) || step.has("ftz") || step.has("sat")) return nullptr;
    Value* value = step.source(1);
    return b.CreateFPCast(value, b.typeLike(value, b.typeOf(step.type())));
  }
  Value* source = realSource(step);
  Value* value = roundToInteger(step, source);
  if (step.has("sat")) return clampToUnit(b, value);
  if (value == source) return nullptr;
  return step.type() == Type::F32 ? b.canonicalNan(value) : value;
}

Value* convertHalf(Step& step) {
  Builder& b = step.b;
  const size_t modifiers = step.instruction.mnemonic->words.size() - 2;
  if (!b.features.halfConversion || modifiers != (step.has("rn") ? 1 : 0)) return nullptr;
  Value* value = step.source(1);
  if (step.type() == Type::F32) {
    Value* half = b.convert(value, b.getHalfTy());
    return b.canonicalNan(b.CreateFPExt(half, b.typeLike(value, b.getFloatTy())));
  }
  Value* bits = b.asBits(b.CreateFPTrunc(value, b.typeLike(value, b.getHalfTy())));
  return b.CreateSelect(b.CreateFCmpUNO(value, value), b.constantLike(bits, 0x7fff), bits);
}

Value* convert(Step& step) {
  const Type to = step.type();
  const Type from = step.type(1);
  if (isScalarInteger(to) && isScalarInteger(from)) {
    if (step.has("sat")) return nullptr;
    return step.b.convert(step.source(1), step.b.typeOf(to), ir::isSigned(from));
  }
  if (isScalarInteger(to) && isReal(from)) return realToInteger(step);
  if (isReal(to) && isScalarInteger(from)) return integerToReal(step);
  if (isReal(to) && isReal(from)) return realToReal(step);
  if ((to == Type::F16 && from == Type::F32) || (to == Type::F32 && from == Type::F16)) {
    return convertHalf(step);
  }
  return nullptr;
}

}  // namespace

bool translateConvert(Step& step) {
  if (step.opcode() != ir::Opcode::Cvt || step.operandCount() != 2) return false;
  const ir::Operand& source = step.operand(1);
  if (source.kind == ir::Operand::Kind::Special && !hasInlineCode(step.e, source.special())) {
    return false;
  }
  Value* result = convert(step);
  if (result) step.define(result);
  return result != nullptr;
}

}  // namespace ocelot::cpu
