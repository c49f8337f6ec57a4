#include "ocelot/parser/scopes.h"

#include <algorithm>

#include "ocelot/parser/limits.h"

namespace ocelot::parser {
namespace {

/// Those of the highest number in a range.
constexpr size_t kMaxIndexDigits = 8;
static_assert(limits::kRegisterRange <= 100'000'000);
/// A range may be far larger than the part of it that is used.
constexpr size_t kMaxReserved = 4096;

}  // namespace

void Scopes::enter(ir::Function& function) {
  if (!inFunction()) labelBlocks_.clear();
  open();
  scopes_.back().function = &function;
}

void Scopes::open() {
  // Neither the module's scope nor the function's own counts.
  if (scopes_.size() > limits::kScopeDepth + 1) {
    lexer_.failLimit(lexer_.peek(), "scopes are nested too deeply", limits::kScopeDepth);
  }
  ir::Function* function = scopes_.back().function;
  scopes_.emplace_back().function = function;
}

void Scopes::close() {
  const Scope scope = std::move(scopes_.back());
  scopes_.pop_back();
  for (const LabelUse& use : scope.unresolved) {
    if (const auto found = scope.labels.find(use.name.text); found != scope.labels.end()) {
      labelBlocks_[use.number] = found->second;
    } else if (inFunction()) {
      scopes_.back().unresolved.push_back(use);
    } else {
      lexer_.fail(use.name, "undefined label " + quoted(use.name.text));
    }
  }
}

void Scopes::declare(const Token& name, Symbol symbol) {
  if (!scopes_.back().symbols.emplace(name.text, symbol).second) failDuplicate(name);
}

uint32_t Scopes::declareFunction(const Token& name, uint32_t id) {
  const Symbol function{.kind = ir::Operand::Kind::Function, .id = id};
  const Symbol& symbol = scopes_.front().symbols.emplace(name.text, function).first->second;
  if (symbol.kind != function.kind) failDuplicate(name);
  return symbol.id;
}

Symbol Scopes::declareRegister(const Token& name, ir::Type type, uint8_t components) {
  const Symbol symbol = makeRegister(scopes_.back(), name.text, type, components);
  declare(name, symbol);
  return symbol;
}

void Scopes::declareRegisters(const Token& prefix, uint32_t count, ir::Type type,
                              uint8_t components) {
  if (!scopes_.back().ranges.emplace(prefix.text, Range{count, type, components}).second) {
    failDuplicate(prefix);
  }
  const bool isOutermost = scopes_.size() == 2;
  const size_t expected = std::min<size_t>(count, kMaxReserved);
  NameMap<Symbol>& symbols = scopes_.back().symbols;
  if (isOutermost && expected > symbols.max_load()) symbols.reserve(expected);
}

std::optional<Symbol> Scopes::find(std::string_view name) {
  for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
    if (const auto found = scope->symbols.find(name); found != scope->symbols.end()) {
      return found->second;
    }
    if (const Range* range = findRange(*scope, name)) {
      return scope->symbols[name] = makeRegister(*scope, name, range->type, range->components);
    }
  }
  return std::nullopt;
}

Symbol Scopes::get(const Token& name) {
  const auto symbol = find(name.text);
  if (!symbol) lexer_.fail(name, "undeclared name " + quoted(name.text));
  return *symbol;
}

const Scopes::Range* Scopes::findRange(const Scope& scope, std::string_view name) {
  if (scope.ranges.empty()) return nullptr;
  // The prefix may itself end in digits, so every split is tried.
  uint32_t index = 0;
  uint32_t weight = 1;
  for (size_t length = name.size() - 1; length > 0; --length, weight *= 10) {
    if (name[length] < '0' || name[length] > '9' || name.size() - length > kMaxIndexDigits) break;
    index += (name[length] - '0') * weight;
    if (name[length] == '0' && length + 1 < name.size()) continue;
    const auto found = scope.ranges.find(name.substr(0, length));
    if (found != scope.ranges.end() && index < found->second.count) return &found->second;
  }
  return nullptr;
}

Symbol Scopes::makeRegister(Scope& scope, std::string_view name, ir::Type type,
                            uint8_t components) {
  std::vector<ir::Register>& registers = scope.function->registers;
  if (registers.size() + components > limits::kRegisters) {
    lexer_.failLimit(lexer_.peek(), "too many registers in one function", limits::kRegisters);
  }
  const Symbol symbol{.components = components, .id = static_cast<uint32_t>(registers.size())};
  for (unsigned i = 0; i < components; ++i) {
    registers.push_back({std::string(name), type});
    if (components > 1) registers.back().name += "." + std::to_string(i);
  }
  return symbol;
}

void Scopes::defineLabel(const Token& name, ir::BlockId block) {
  if (!scopes_.back().labels.emplace(name.text, block).second) failDuplicate(name);
}

uint32_t Scopes::useLabel(const Token& name) {
  const auto number = static_cast<uint32_t>(labelBlocks_.size());
  labelBlocks_.push_back(0);
  scopes_.back().unresolved.push_back({name, number});
  return number;
}

void Scopes::failDuplicate(const Token& name) const {
  lexer_.fail(name, "duplicate definition of " + quoted(name.text));
}

}  // namespace ocelot::parser
