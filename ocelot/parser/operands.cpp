#include "ocelot/parser/operands.h"

#include <algorithm>

#include "ocelot/ir/names.h"
#include "ocelot/parser/expression.h"
#include "ocelot/parser/limits.h"

namespace ocelot::parser {
namespace {

using ir::Operand;
using Kind = Operand::Kind;

/// The index that `x` to `w`, or `r` to `a`, stand for.
std::optional<unsigned> componentNamed(std::string_view name) {
  const size_t index = name.size() == 1 ? std::string_view("xyzwrgba").find(name) : name.npos;
  return index == std::string_view::npos ? std::nullopt : std::optional<unsigned>(index % 4);
}

}  // namespace

void OperandParser::clear() {
  operands_.clear();
  tokens_.clear();
  registerIndex_.reset();
}

void OperandParser::add(const Operand& operand, const Token& token) {
  operands_.push_back(operand);
  tokens_.push_back(token);
}

void OperandParser::parseAll() {
  if (lexer_.at(";")) return;
  uint8_t position = 0;
  do {
    if (position == limits::kOperands) {
      lexer_.failLimit(lexer_.peek(), "too many operands", limits::kOperands);
    }
    parseOperand(position++);
  } while (lexer_.accept(","));
}

void OperandParser::parseOperand(uint8_t position) {
  if (lexer_.accept("[")) {
    do {
      parseGroup({.position = position, .address = true});
    } while (lexer_.accept(","));
    lexer_.expect("]");
    return;
  }
  parseGroup({.position = position});
  if (lexer_.at("|")) parsePaired(position);
}

void OperandParser::parsePaired(uint8_t position) {
  const Token bar = lexer_.next();
  const size_t first = operands_.size();
  parseScalar({.position = position, .paired = true});
  const auto isResult = [](const Operand& operand) {
    return operand.isRegister() || operand.kind == Kind::Sink;
  };
  const bool leftFits = std::ranges::all_of(
      std::span(operands_).first(first),
      [&](const Operand& operand) { return operand.position != position || isResult(operand); });
  if (!leftFits || operands_.size() != first + 1 || !isResult(operands_.back())) {
    lexer_.fail(bar, "'|' must stand between results, the second a scalar");
  }
}

void OperandParser::parseCallList(uint8_t position) {
  lexer_.expect("(");
  if (lexer_.accept(")")) return;
  do {
    parseGroup({.position = position, .listed = true});
  } while (lexer_.accept(","));
  lexer_.expect(")");
}

void OperandParser::parseGroup(Operand marks) {
  if (!lexer_.accept("{")) {
    parseScalar(marks);
    return;
  }
  marks.listed = true;
  do {
    parseScalar(marks);
  } while (lexer_.accept(","));
  lexer_.expect("}");
}

void OperandParser::parseScalar(Operand marks) {
  if (lexer_.at("!") || lexer_.at("-")) {
    Lexer ahead = lexer_;
    ahead.next();
    marks.negated = !startsConstant(ahead.peek());
    if (marks.negated) lexer_.next();
  }
  const Token start = lexer_.peek();
  if (startsConstant(start)) {
    const Constant constant = parseConstant(lexer_);
    marks.kind = Kind::Immediate;
    marks.type = constant.type;
    marks.value = static_cast<int64_t>(constant.bits);
    add(marks, start);
  } else if (lexer_.accept("_")) {
    add(marks, start);
  } else {
    parseName(marks);
  }
}

void OperandParser::parseName(Operand marks) {
  const Token token = lexer_.expect(Token::Kind::Word, "an operand");
  const std::string_view name(token.text.begin(), std::ranges::find(token.text, '.'));
  std::string_view suffix = token.text.substr(std::min(name.size() + 1, token.text.size()));
  if (suffix.empty() && lexer_.at(Token::Kind::Directive)) suffix = lexer_.next().text.substr(1);
  const auto symbol = context_.scopes.find(name);
  if (!symbol) {
    addSpecial(marks, token, name, suffix);
  } else if (symbol->kind == Kind::Register) {
    addRegister(marks, token, *symbol, suffix);
  } else if (symbol->kind == Kind::Label || symbol->kind == Kind::Prototype || !suffix.empty()) {
    lexer_.fail(token, quoted(token.text) + " cannot be an operand here");
  } else {
    marks.kind = symbol->kind;
    marks.id = symbol->id;
    addMemorySymbol(marks, token);
  }
}

void OperandParser::addRegister(Operand marks, const Token& token, Symbol symbol,
                                std::string_view suffix) {
  marks.kind = Kind::Register;
  marks.id = symbol.id;
  marks.type = function_.registers[symbol.id].type;
  if (symbol.components > 1 && suffix.empty()) {
    marks.listed = true;
    for (unsigned i = 0; i < symbol.components; ++i, ++marks.id) add(marks, token);
    return;
  }
  if (symbol.components > 1) {
    const auto component = componentNamed(suffix);
    if (!component || *component >= symbol.components) {
      lexer_.fail(token, "no such component: " + quoted(token.text));
    }
    marks.id += *component;
  } else if (suffix.size() < sizeof marks.selector) {
    suffix.copy(marks.selector, suffix.size());
  } else {
    lexer_.fail(token, "no such selector: " + quoted(token.text));
  }
  if (marks.address) marks.value = parseDisplacement(lexer_);
  add(marks, token);
}

void OperandParser::addMemorySymbol(Operand marks, const Token& token) {
  marks.type = ir::Type::U64;
  if (marks.kind == Kind::Function) {
    add(marks, token);
    return;
  }
  if (lexer_.accept("[")) {
    const ir::Variable& array = marks.kind == Kind::Global ? context_.module.variables[marks.id]
                                                           : function_.variables[marks.id];
    marks.value = parseIndex(array);
    lexer_.expect("]");
    marks.address = true;
  } else {
    marks.value = parseDisplacement(lexer_);
  }
  add(marks, token);
}

/// Returns the displacement that a constant index stands for.
int64_t OperandParser::parseIndex(const ir::Variable& array) {
  const uint64_t stride = uint64_t{bytesOf(array.type)} * array.vectorSize;
  if (startsConstant(lexer_.peek())) {
    return static_cast<int64_t>(parseCount(lexer_, "an index", UINT64_MAX) * stride);
  }
  const Token name = lexer_.expectName();
  const Symbol symbol = context_.scopes.get(name);
  const ir::Type type =
      symbol.kind == Kind::Register ? function_.registers[symbol.id].type : ir::Type::None;
  if (symbol.components != 1 || !canIndex(type)) {
    lexer_.fail(name, "the index " + quoted(name.text) + " is not an integer register");
  }
  if (registerIndex_) lexer_.fail(name, "only one operand can have a register for an index");
  registerIndex_ = {operands_.size(), symbol.id, parseDisplacement(lexer_), stride, array.space};
  return 0;
}

void OperandParser::addSpecial(Operand marks, const Token& token, std::string_view name,
                               std::string_view suffix) {
  marks.kind = Kind::Special;
  const bool whole = suffix.empty();
  if (const auto special = whole ? ir::specialNamed(name) : std::nullopt) {
    marks.id = static_cast<uint32_t>(*special);
    add(marks, token);
    return;
  }
  // What remains is a vector such as `%tid`, or a component of it. The fourth is zero.
  const auto first = ir::specialNamed(std::string(name) + ".x");
  const auto component = componentNamed(suffix);
  if (!first || (!whole && !component)) lexer_.fail(token, "undeclared name " + quoted(token.text));
  if (marks.negated) lexer_.fail(token, quoted(token.text) + " cannot be negated");
  marks.listed |= whole;
  for (unsigned i = component.value_or(0); i <= component.value_or(3); ++i) {
    marks.kind = i < 3 ? Kind::Special : Kind::Immediate;
    marks.id = i < 3 ? static_cast<uint32_t>(*first) + i : 0;
    add(marks, token);
  }
}

}  // namespace ocelot::parser
