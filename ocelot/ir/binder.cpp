#include "ocelot/ir/binder.h"

#include <algorithm>
#include <bit>

#include "hydrazine/bits.h"
#include "ocelot/ir/builder.h"

namespace ocelot::ir {
namespace {

using Kind = Operand::Kind;

constexpr std::string_view kCarryName = "%cc.cf";

bool isInteger(Type type) { return type >= Type::U2 && type <= Type::S16x2; }

bool isWideFloat(Type type) { return type == Type::F32 || type == Type::F64; }

bool isSymbol(const Operand& operand) {
  return operand.kind == Kind::Variable || operand.kind == Kind::Global ||
         operand.kind == Kind::Function;
}

/// Whether `text` is `letter` and then `fewest` to `most` digits below `limit`.
bool isSelector(std::string_view text, char letter, size_t fewest, size_t most, int limit) {
  return text.starts_with(letter) && text.size() > fewest && text.size() <= most + 1 &&
         std::ranges::all_of(text.substr(1), [&](char c) { return c >= '0' && c < '0' + limit; });
}

bool selectorFits(std::string_view text, Slot::Selector wanted) {
  if (text.empty()) return wanted != Slot::Selector::Merge;
  const bool descends = std::ranges::adjacent_find(text, std::less_equal()) == text.end();
  switch (wanted) {
    case Slot::Selector::Part:
    case Slot::Selector::Merge:
      return isSelector(text, 'b', 1, 1, 4) || isSelector(text, 'h', 1, 1, 2);
    case Slot::Selector::Halves:
      return isSelector(text, 'h', 2, 2, 4);
    case Slot::Selector::HalfMask:
      return isSelector(text, 'h', 1, 2, 2) && descends;
    case Slot::Selector::Bytes:
      return isSelector(text, 'b', 4, 4, 8);
    case Slot::Selector::ByteMask:
      return isSelector(text, 'b', 1, 4, 4) && descends;
    default:
      return false;
  }
}

bool valueFits(const Function& function, const Operand& operand, const Slot& slot) {
  switch (operand.kind) {
    case Kind::Register:
      return !slot.constant &&
             registerFits(function.registers[operand.id].type, slot.type, slot.mayBeWider);
    case Kind::Immediate:
      return !slot.written && convertConstant(operand.value, operand.type, slot.type);
    case Kind::Special:
      return slot.maySpecial &&
             (slot.type == Type::Pred) == (operand.special() == Special::IsExplicitCluster);
    case Kind::Sink:
      return slot.written;
    default:
      return isSymbol(operand) && slot.maySymbol && bitsOf(slot.type) >= 32;
  }
}

bool addressFits(const Function& function, const Operand& operand) {
  if (operand.isRegister()) {
    const Type type = function.registers[operand.id].type;
    return registerFits(type, Type::U64) || registerFits(type, Type::U32);
  }
  if (operand.isImmediate()) return !isFloat(operand.type);
  return operand.kind == Kind::Variable || operand.kind == Kind::Global;
}

bool fits(const Function& function, const Operand& operand, const Slot& slot) {
  if (operand.address != slot.bracketed || (operand.negated && !slot.negatable)) return false;
  if (!selectorFits(operand.selector, slot.selector)) return false;
  switch (slot.kind) {
    case Slot::Kind::Address:
      return addressFits(function, operand);
    case Slot::Kind::Handle:
      return operand.value == 0 &&
             (operand.kind == Kind::Global || operand.kind == Kind::Variable ||
              (operand.isRegister() && valueFits(function, operand, slot)));
    case Slot::Kind::Label:
    case Slot::Kind::Labels:
      return operand.kind == Kind::Label;
    default:
      return valueFits(function, operand, slot) && (!operand.isRegister() || operand.value == 0);
  }
}

/// Whether the commas and bars fall where `form` has them.
bool sameShape(const Form& form, std::span<const Operand> operands) {
  size_t count = form.slots.size();
  while (count > 0 && form.slots[count - 1].kind == Slot::Kind::Carry) --count;
  const bool open = count > 0 && form.slots[count - 1].kind == Slot::Kind::Labels;
  if (open ? operands.size() < count : operands.size() != count) return false;
  for (size_t i = 0; i < operands.size(); ++i) {
    const Slot& slot = form.slotAt(i);
    if (operands[i].position != slot.position || operands[i].paired != slot.paired) return false;
  }
  return true;
}

std::string describe(const Slot& slot) {
  if (slot.kind == Slot::Kind::Address) return "an address in brackets";
  if (slot.kind == Slot::Kind::Handle) return "a texture, sampler or surface in brackets";
  if (slot.kind != Slot::Kind::Value) return "a label";
  const char* what = slot.written ? " register" : slot.constant ? " constant" : " value";
  return "a ." + std::string(nameOf(slot.type)) + what +
         (slot.selector == Slot::Selector::None ? "" : " with a fitting selector");
}

}  // namespace

bool registerFits(Type declared, Type wanted, bool mayBeWider) {
  if (declared == wanted) return true;
  if (declared == Type::Pred || wanted == Type::Pred) return false;
  if (isWideFloat(declared) && isInteger(wanted)) return false;
  if (isWideFloat(wanted) && isInteger(declared)) return false;
  if (isFloat(declared) && isFloat(wanted) && wanted != Type::TF32) return false;
  return bitsOf(declared) == bitsOf(wanted) || (mayBeWider && bitsOf(declared) > bitsOf(wanted));
}

std::optional<uint64_t> convertConstant(uint64_t bits, Type from, Type to) {
  if (!isWideFloat(from)) {
    if (to == Type::Pred) return bits != 0;
    if (from == Type::None || !isWideFloat(to)) return bits & hydrazine::lowBits(bitsOf(to));
    const double value = from == Type::S64 ? static_cast<double>(static_cast<int64_t>(bits))
                                           : static_cast<double>(bits);
    return convertConstant(std::bit_cast<uint64_t>(value), Type::F64, to);
  }
  if (to == Type::F32 || to == Type::B32 || to == Type::TF32) {
    if (from == Type::F32) return bits;
    return std::bit_cast<uint32_t>(static_cast<float>(std::bit_cast<double>(bits)));
  }
  if (to == Type::F64 || to == Type::B64) {
    if (from == Type::F64) return bits;
    return std::bit_cast<uint64_t>(double{std::bit_cast<float>(static_cast<uint32_t>(bits))});
  }
  return std::nullopt;
}

const Form& findForm(const Function& function, const Mnemonic& mnemonic,
                     std::span<const Operand> operands) {
  const Form* nearest = nullptr;
  size_t furthest = 0;
  for (const Form* form : mnemonic.forms) {
    if (!sameShape(*form, operands)) continue;
    size_t i = 0;
    while (i < operands.size() && fits(function, operands[i], form->slotAt(i))) ++i;
    if (i == operands.size()) return *form;
    if (nearest == nullptr || i > furthest) {
      nearest = form;
      furthest = i;
    }
  }
  if (nearest == nullptr) {
    throw OperandError("wrong number of operands for '" + mnemonic.text + "'", std::nullopt);
  }
  const Slot& slot = nearest->slotAt(furthest);
  throw OperandError("operand " + std::to_string(slot.position + 1) + " of '" + mnemonic.text +
                         "' must be " + describe(slot),
                     furthest);
}

void Binder::bind(Instruction& instruction) {
  std::vector<Operand>& operands = instruction.operands;
  const Form& form = findForm(function_, *instruction.mnemonic, operands);
  for (size_t i = 0; i < operands.size(); ++i) {
    Operand& operand = operands[i];
    const Slot& slot = form.slotAt(i);
    Type type = slot.type;
    if (operand.isImmediate()) {
      operand.value = static_cast<int64_t>(*convertConstant(operand.value, operand.type, type));
    } else if (slot.kind == Slot::Kind::Address && operand.isRegister() &&
               bitsOf(function_.registers[operand.id].type) == 32) {
      type = Type::U32;
    }
    operand.type = type;
    operand.written = slot.written;
    operand.listed = slot.listed;
  }
  for (size_t i = operands.size(); i < form.slots.size(); ++i) {
    operands.push_back({.kind = Kind::Register,
                        .type = Type::Pred,
                        .position = form.slots[i].position,
                        .written = form.slots[i].written,
                        .implicit = true,
                        .id = carryFlag()});
  }
}

RegisterId Binder::carryFlag() {
  if (!carry_) {
    std::vector<Register>& registers = function_.registers;
    carry_ = std::ranges::find(registers, kCarryName, &Register::name) - registers.begin();
    if (*carry_ == registers.size()) registers.push_back({std::string(kCarryName), Type::Pred});
  }
  return *carry_;
}

Instruction makeInstruction(Function& function, std::string_view mnemonic,
                            std::vector<Operand> operands) {
  Instruction instruction{.mnemonic = &ir::mnemonic(mnemonic), .operands = std::move(operands)};
  uint8_t position = 0;
  for (Operand& operand : instruction.operands) {
    operand.type = Type::None;
    operand.position = position++;
    operand.paired = false;
    operand.implicit = false;
  }
  Binder(function).bind(instruction);
  return instruction;
}

}  // namespace ocelot::ir
