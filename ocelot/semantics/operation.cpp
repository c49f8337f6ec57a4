#include "ocelot/semantics/operation.h"

#include "ocelot/semantics/families.h"

namespace ocelot::semantics {
namespace {

using Kind = ir::Operand::Kind;

/// Whether a `mov` or `cvt` reads a special register or takes an address.
bool readsContext(const ir::Instruction& instruction) {
  return std::ranges::any_of(instruction.operands, [](const ir::Operand& operand) {
    return operand.kind != Kind::Register && operand.kind != Kind::Immediate &&
           operand.kind != Kind::Sink;
  });
}

Found findArithmetic(const ir::Instruction& instruction) {
  const ir::Type type = instruction.type();
  if (!ir::isFloat(type)) {
    return instruction.has("cc") ? findCarry(instruction) : findInteger(instruction);
  }
  return type == ir::Type::F32 || type == ir::Type::F64 ? findFloat(instruction)
                                                        : findHalf(instruction);
}

}  // namespace

std::optional<Operation> findOperation(const ir::Instruction& instruction) {
  using enum ir::Opcode;
  // clang-format off
  switch (instruction.opcode()) {
    case Add: case Sub: case Mul: case Mad: case Fma: case Abs: case Neg: case Min: case Max:
    case Mul24: case Mad24: case Sad: case Rem: case Dp4a: case Dp2a: case Testp: case Copysign:
      return findArithmetic(instruction);
    case Div: case Rcp: case Sqrt:
      return instruction.has("approx") || instruction.has("full") ? findApproximate(instruction)
                                                                  : findArithmetic(instruction);
    case Rsqrt: case Sin: case Cos: case Lg2: case Ex2: case Tanh:
      return findApproximate(instruction);
    case Addc: case Subc: case Madc:
      return findCarry(instruction);
    case Popc: case Clz: case Bfind: case Fns: case Brev: case Bfe: case Bfi: case Szext:
    case Bmsk: case And: case Or: case Xor: case Not: case Cnot: case Lop3: case Shf: case Shl:
    case Shr: case Prmt:
      return findBits(instruction);
    case Set: case Setp:
      return findCompare(instruction);
    case Selp: case Slct:
      return findMove(instruction);
    case Mov:
      return readsContext(instruction) ? std::nullopt : findMove(instruction);
    case Cvt:
      if (readsContext(instruction)) {
        return std::nullopt;
      }
      return ir::isFloat(instruction.type()) ? findConvertToFloat(instruction)
                                             : findConvertToInteger(instruction);
    case Shfl: case Vote: case Match: case Activemask: case Redux: case Elect: case Bar:
    case Barrier:
      return findWarp(instruction);
    case Mma: case Wmma: case Movmatrix:
      return findMatrix(instruction);
    case Vadd: case Vsub: case Vabsdiff: case Vmin: case Vmax: case Vshl: case Vshr: case Vmad:
    case Vset: case Vadd2: case Vsub2: case Vavrg2: case Vabsdiff2: case Vmin2: case Vmax2:
    case Vset2: case Vadd4: case Vsub4: case Vavrg4: case Vabsdiff4: case Vmin4: case Vmax4:
    case Vset4:
      return findVideo(instruction);
    default:
      return std::nullopt;
  }
  // clang-format on
}

}  // namespace ocelot::semantics
