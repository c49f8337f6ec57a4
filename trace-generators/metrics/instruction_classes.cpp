#include "trace-generators/metrics/instruction_classes.h"

#include "ocelot/semantics/matrix/fragment.h"
#include "ocelot/trace/geometry.h"

namespace ocelot::generators {
namespace {

using ir::Opcode;
using ir::Type;

bool isBetween(Opcode opcode, Opcode first, Opcode last) {
  return opcode >= first && opcode <= last;
}

std::string_view memoryClassOf(const ir::Instruction& instruction) {
  const std::vector<ir::Space>& spaces = instruction.mnemonic->spaces;
  // A copy counts as global memory if either end is there.
  for (const ir::Space space : spaces) {
    if (space == ir::Space::Global) return "global-memory";
  }
  switch (instruction.mnemonic->space()) {
    case ir::Space::Shared:
    case ir::Space::SharedCluster:
      return "shared-memory";
    case ir::Space::Local:
      return "local-memory";
    case ir::Space::Const:
    case ir::Space::Param:
      return "constant-memory";
    default:
      return "generic-memory";
  }
}

std::string_view arithmeticClassOf(Type type) {
  if (!ir::isFloat(type)) return "integer";
  return type == Type::F64 ? "float64" : type == Type::F32 ? "float32" : "float16";
}

uint64_t matrixFlopsOf(const ir::Instruction& instruction) {
  const auto shape = semantics::matrixShapeOf(*instruction.mnemonic);
  if (!shape || instruction.does(ir::ReadsMemory | ir::WritesMemory)) return 0;
  // With half-precision factors, each quarter of the warp makes a product of this shape.
  const bool isFourfold = shape->m == 8 && shape->k == 4 && instruction.type() != Type::F64;
  return uint64_t{2} * shape->m * shape->n * shape->k * (isFourfold ? 4 : 1) / trace::kWarpSize;
}

}  // namespace

std::string_view classOf(const ir::Instruction& instruction) {
  const Opcode opcode = instruction.opcode();
  if (isBetween(opcode, Opcode::Rcp, Opcode::Tanh)) return "special-function";
  if (isBetween(opcode, Opcode::Add, Opcode::Copysign))
    return arithmeticClassOf(instruction.type());
  if (isBetween(opcode, Opcode::Vadd, Opcode::Vset4)) return "integer";
  if (isBetween(opcode, Opcode::Popc, Opcode::Prmt)) return "logic";
  if (isBetween(opcode, Opcode::Set, Opcode::Slct)) return "comparison";
  if (isBetween(opcode, Opcode::Mov, Opcode::Getctarank)) return "move";
  if (isBetween(opcode, Opcode::Tex, Opcode::Suq)) return "texture";
  if (isBetween(opcode, Opcode::Bra, Opcode::Trap)) return "control";
  if (isBetween(opcode, Opcode::Bar, Opcode::Mbarrier)) return "synchronisation";
  if (isBetween(opcode, Opcode::Shfl, Opcode::Elect)) return "warp";
  if (instruction.does(ir::ReadsMemory | ir::WritesMemory)) return memoryClassOf(instruction);
  return isBetween(opcode, Opcode::Mma, Opcode::Movmatrix) ? "matrix" : "other";
}

uint64_t flopsOf(const ir::Instruction& instruction) {
  const Type type = instruction.type();
  if (!ir::isFloat(type)) return 0;
  const uint64_t elements = type == Type::F16x2 || type == Type::BF16x2 ? 2 : 1;
  switch (const Opcode opcode = instruction.opcode()) {
    case Opcode::Add:
    case Opcode::Sub:
    case Opcode::Mul:
    case Opcode::Div:
      return elements;
    case Opcode::Mad:
    case Opcode::Fma:
      return 2 * elements;
    case Opcode::Mma:
    case Opcode::Wmma:
      return matrixFlopsOf(instruction);
    default:
      return isBetween(opcode, Opcode::Rcp, Opcode::Tanh) ? elements : 0;
  }
}

}  // namespace ocelot::generators
