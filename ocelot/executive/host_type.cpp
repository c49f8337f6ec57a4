#include "ocelot/executive/host_type.h"

namespace ocelot::executive {
namespace {

using Kind = HostType::Kind;

Kind kindOf(ir::Type type) {
  if (type == ir::Type::F32 || type == ir::Type::F64) return Kind::Float;
  if (type >= ir::Type::U8 && type <= ir::Type::U64) return Kind::Unsigned;
  if (type >= ir::Type::S8 && type <= ir::Type::S64) return Kind::Signed;
  return Kind::Other;
}

}  // namespace

HostType HostType::declared(const ir::Function& function, const ir::Operand& formal) {
  if (formal.isRegister()) {
    const ir::Type type = function.registers[formal.id].type;
    return {kindOf(type), ir::bytesOf(type)};
  }
  const ir::Variable& variable = function.variables[formal.id];
  const bool isScalar = variable.bytes() == ir::bytesOf(variable.type);
  return {isScalar ? kindOf(variable.type) : Kind::Other, static_cast<uint32_t>(variable.bytes())};
}

bool HostType::fits(HostType other) const {
  if (bytes != other.bytes) return false;
  if (kind == Kind::Other || other.kind == Kind::Other) return true;
  return (kind == Kind::Float) == (other.kind == Kind::Float);
}

std::string HostType::text() const {
  if (kind == Kind::Pointer) return "a pointer";
  const char* what = isInteger() ? "an integer" : kind == Kind::Float ? "a float" : "a value";
  return std::string(what) + " of " + std::to_string(bytes) + (bytes == 1 ? " byte" : " bytes");
}

}  // namespace ocelot::executive
