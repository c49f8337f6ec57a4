#include "ocelot/ir/form.h"

#include <algorithm>
#include <stdexcept>

#include "hydrazine/numbers.h"
#include "ocelot/ir/table/table.h"

namespace ocelot::ir {
namespace {

using hydrazine::leadingNumber;

constexpr unsigned kLanes = 32;

constexpr std::pair<std::string_view, Slot::Selector> kSelectors[] = {
    {"part", Slot::Selector::Part},     {"merge", Slot::Selector::Merge},
    {"halves", Slot::Selector::Halves}, {"halfmask", Slot::Selector::HalfMask},
    {"bytes", Slot::Selector::Bytes},   {"bytemask", Slot::Selector::ByteMask},
};

bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// Cuts `text` at `mark` and returns what followed it.
std::optional<std::string_view> cutAt(std::string_view& text, std::string_view mark) {
  const size_t at = text.find(mark);
  if (at == std::string_view::npos) return std::nullopt;
  const std::string_view rest = text.substr(at + mark.size());
  text = text.substr(0, at);
  return rest;
}

Type typeFor(std::string_view name, const Mnemonic& mnemonic) {
  const Type first = mnemonic.type();
  if (name.starts_with('T')) return mnemonic.type(leadingNumber<unsigned>(name.substr(1)));
  if (name == "H") return bitsType(bitsOf(first) / 2);
  if (name == "Q") return bitsType(bitsOf(first) / 4);
  if (name == "W") {
    if (bitsOf(first) == 16) return isSigned(first) ? Type::S32 : Type::U32;
    return isSigned(first) ? Type::S64 : Type::U64;
  }
  return typeNamed(name).value();
}

/// The extent `letter` of a shape such as m16n8k8.
unsigned extent(char letter, const Mnemonic& mnemonic) {
  for (const std::string_view word : mnemonic.words) {
    if (word.starts_with('m') && leadingNumber<unsigned>(word.substr(1)) != 0) {
      return leadingNumber<unsigned>(word.substr(word.find(letter) + 1));
    }
  }
  throw std::logic_error(mnemonic.text + " has no shape");
}

/// Applies what follows a `*`, and returns how often the slot repeats.
unsigned repeat(std::string_view count, Slot& slot, const Mnemonic& mnemonic) {
  if (count == "V") {
    slot.listed = mnemonic.vectorSize > 1;
    return mnemonic.vectorSize;
  }
  if (const unsigned number = leadingNumber<unsigned>(count)) return number;
  unsigned bits = extent(count[0], mnemonic) * extent(count[1], mnemonic) * bitsOf(slot.type);
  if (count.ends_with("/2")) bits /= 2;
  if (bitsOf(slot.type) < 32 || slot.type == Type::TF32) slot.type = Type::B32;
  return bits / kLanes / bitsOf(slot.type);
}

/// The slots of one element, such as `T+*V`. `slot` holds what its surroundings say.
std::vector<Slot> parseElement(std::string_view text, Slot slot, const Mnemonic& mnemonic) {
  slot.written |= consume(text, "=");
  slot.constant = consume(text, "#");
  slot.negatable = consume(text, "!") || consume(text, "-");
  slot.maySymbol = consume(text, "&");
  slot.maySpecial = consume(text, "%");
  const auto count = cutAt(text, "*");
  if (const auto selector = cutAt(text, ".")) {
    slot.selector = std::ranges::find_if(kSelectors, [&](const auto& entry) {
                      return entry.first == *selector;
                    })->second;
  }
  slot.mayBeWider = cutAt(text, "+").has_value();

  if (text == "ref") {
    slot.kind = Slot::Kind::Handle;
    slot.type = Type::U64;
  } else if (text == "carry") {
    slot.kind = Slot::Kind::Carry;
    slot.type = Type::Pred;
  } else if (text == "label" || text == "labels") {
    slot.kind = text == "label" ? Slot::Kind::Label : Slot::Kind::Labels;
  } else {
    slot.type = typeFor(text, mnemonic);
  }
  const unsigned times = count ? repeat(*count, slot, mnemonic) : 1;
  std::vector<Slot> slots(times, slot);
  return slots;
}

/// Every way to write one operand; the slots have no position yet.
std::vector<Form> parseOperand(std::string_view text, const Mnemonic& mnemonic) {
  if (text == "[]") {
    return {{{Slot{.kind = Slot::Kind::Address, .type = Type::U64, .bracketed = true}}}};
  }
  std::vector<Form> ways(1);
  Slot context{.written = consume(text, "=")};
  while (!text.empty()) {
    const size_t length = std::min(text.find_first_of("[]{}| "), text.size());
    if (length == 0) {
      context.bracketed |= text[0] == '[';
      context.paired |= text[0] == '|';
      context.listed = text[0] == '{' || (context.listed && text[0] != '}');
      text.remove_prefix(1);
      continue;
    }
    std::string_view element = text.substr(0, length);
    text.remove_prefix(length);
    const bool optional = cutAt(element, "?").has_value();
    const std::vector<Slot> slots = parseElement(element, context, mnemonic);
    const std::vector<Form> without = optional ? ways : std::vector<Form>();
    for (Form& way : ways) way.slots.insert(way.slots.end(), slots.begin(), slots.end());
    ways.insert(ways.begin(), without.begin(), without.end());
  }
  return ways;
}

Form concatenate(Form form, const Form& operand) {
  const uint8_t position = form.slots.empty() ? 0 : form.slots.back().position + 1;
  for (Slot slot : operand.slots) {
    slot.position = position;
    form.slots.push_back(slot);
  }
  return form;
}

}  // namespace

std::vector<Form> expandForms(std::string_view notation, const Mnemonic& mnemonic) {
  std::vector<Form> forms(1);
  for (std::string_view text : split(notation, ',')) {
    consume(text, " ");
    const auto condition = cutAt(text, " if ");
    if (condition && std::ranges::count(mnemonic.words, *condition) == 0) continue;
    const bool optional = consume(text, "(");
    if (optional) text.remove_suffix(1);

    std::vector<Form> longer = optional ? forms : std::vector<Form>();
    for (const Form& operand : parseOperand(text, mnemonic)) {
      for (const Form& form : forms) longer.push_back(concatenate(form, operand));
    }
    forms = std::move(longer);
  }
  return forms;
}

}  // namespace ocelot::ir
