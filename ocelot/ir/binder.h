#pragma once

#include <optional>
#include <string>

#include "hydrazine/error.h"
#include "ocelot/ir/form.h"
#include "ocelot/ir/module.h"

namespace ocelot::ir {

/// An instruction's operands fit none of its forms.
class OperandError : public hydrazine::Error {
 public:
  OperandError(const std::string& message, std::optional<size_t> operand)
      : Error(message), operand(operand) {}

  /// The index of the operand at fault, if it is just one.
  std::optional<size_t> operand;
};

/// Whether a register of type `declared` can be an operand of type `wanted`.
bool registerFits(Type declared, Type wanted, bool mayBeWider = false);

/// The bits of a constant as a value of type `to`; none if it cannot be one. `from` is `S64`,
/// `U64`, `F32` or `F64` for a literal, and `None` for bits that need only be cut to size.
std::optional<uint64_t> convertConstant(uint64_t bits, Type from, Type to);

/// Checks the instructions of one function against the table, and completes their operands.
class Binder {
 public:
  explicit Binder(Function& function) : function_(function) {}

  /// The operands come with their kinds, positions and the marks of their text, and immediates
  /// with a type as for `convertConstant`. This sets types and `written`, and adds the carry flag.
  /// Not for `call`, nor for unsupported instructions. Throws `OperandError`.
  void bind(Instruction& instruction);

 private:
  RegisterId carryFlag();

  Function& function_;
  std::optional<RegisterId> carry_;
};

/// The form that operands have. Implicit ones must have been left out. Throws `OperandError`.
const Form& findForm(const Function& function, const Mnemonic& mnemonic,
                     std::span<const Operand> operands);

}  // namespace ocelot::ir
