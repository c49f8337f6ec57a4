#include "ocelot/parser/indexing.h"

#include <algorithm>
#include <string>

#include "ocelot/ir/binder.h"
#include "ocelot/ir/builder.h"
#include "ocelot/ir/queries.h"

namespace ocelot::parser {
namespace {

using ir::Opcode;
using ir::Operand;
using ir::Space;
using ir::Type;

/// Whether the array's address can stand in for it. That of another parameter means something else.
bool hasAddress(const ir::Function& function, const Operand& array, Space space, Space access) {
  if (space == Space::Param)
    return ir::namesKernelParameter(function, array) && access != Space::Local;
  return space != Space::Tex;
}

}  // namespace

bool canIndex(Type type) {
  constexpr Type kIntegers[] = {Type::B8,  Type::B16, Type::B32, Type::B64, Type::U8,  Type::U16,
                                Type::U32, Type::U64, Type::S8,  Type::S16, Type::S32, Type::S64};
  return std::ranges::count(kIntegers, type) != 0;
}

void lowerIndex(ir::Function& function, const RegisterIndex& element, ir::Instruction& user,
                std::vector<ir::Instruction>& code) {
  Operand& array = user.operands[element.operand];
  const Opcode opcode = user.opcode();
  const bool accesses = opcode == Opcode::Ld || opcode == Opcode::Ldu || opcode == Opcode::St;
  if ((!accesses && opcode != Opcode::Mov && opcode != Opcode::Cvta) ||
      !hasAddress(function, array, element.space, user.mnemonic->space())) {
    throw ir::OperandError("an index must be a constant here", element.operand);
  }
  const auto step = [&](const std::string& mnemonic, Type result, std::vector<Operand> operands) {
    const Operand value = Operand::reg(function.addRegister(result));
    operands.insert(operands.begin(), value);
    ir::Instruction& made = code.emplace_back(makeInstruction(function, mnemonic, operands));
    made.line = user.line;
    made.location = user.location;
    return value;
  };

  // As in ptxas, the offset wraps at 32 bits and is never negative, unless the index has 64.
  const Type declared = function.registers[element.index].type;
  const Type type = bitsOf(declared) == 64 ? Type::U64 : Type::U32;
  const std::string suffix = "." + std::string(nameOf(type));
  Operand offset = Operand::reg(element.index);
  if (bitsOf(declared) < 32) {
    const std::string from = (isSigned(declared) ? "s" : "u") + std::to_string(bitsOf(declared));
    offset = step("cvt.u32." + from, type, {offset});
  }
  if (element.addend != 0) {
    offset = step("add" + suffix, type, {offset, Operand::immediate(element.addend)});
  }
  offset = step("mul.lo" + suffix, type,
                {offset, Operand::immediate(static_cast<int64_t>(element.stride))});
  if (type == Type::U32) offset = step("cvt.u64.u32", Type::U64, {offset});

  const bool isGeneric = accesses && user.mnemonic->space() == Space::Generic;
  const std::string take = isGeneric ? "cvta." + std::string(nameOf(element.space)) : "mov";
  const Operand base = step(take + ".u64", Type::U64, {{.kind = array.kind, .id = array.id}});
  Operand address = step("add.u64", Type::U64, {base, offset});
  if (bitsOf(array.type) == 32) address = step("cvt.u32.u64", Type::U32, {address});
  array.kind = Operand::Kind::Register;
  array.id = address.id;
}

}  // namespace ocelot::parser
