#include "ocelot/parser/declarations.h"

#include <bit>
#include <utility>

#include "ocelot/ir/names.h"
#include "ocelot/parser/expression.h"
#include "ocelot/parser/initializer.h"
#include "ocelot/parser/limits.h"

namespace ocelot::parser {
namespace {

using ir::Linkage;
using ir::Space;
using ir::Type;
using Kind = ir::Operand::Kind;

std::optional<Space> spaceAt(const Lexer& lexer) {
  if (!lexer.at(Token::Kind::Directive)) return std::nullopt;
  return ir::spaceNamed(lexer.peek().text.substr(1));
}

uint32_t parseAlignment(Lexer& lexer) {
  const Token token = lexer.peek();
  const auto alignment = static_cast<uint32_t>(parseNumber(lexer, "an alignment"));
  if (!std::has_single_bit(alignment)) lexer.fail(token, "an alignment must be a power of two");
  return alignment;
}

/// Reads from an opening bracket through `closing`, and returns the tokens with spaces between.
std::string copyThrough(Lexer& lexer, std::string_view closing) {
  std::string text;
  while (!lexer.accept(closing)) {
    if (lexer.at(Token::Kind::End)) lexer.expect(closing);
    text += std::string(lexer.next().text) + " ";
  }
  return text + std::string(closing);
}

void parseAttributes(Lexer& lexer, ir::Variable& variable) {
  lexer.expect("(");
  if (!lexer.accept(".managed"))
    lexer.failExpected("'.managed', the only attribute that Ocelot has");
  variable.managed = true;
  lexer.expect(")");
}

/// What a kernel's parameter points to: `.ptr .global .align 16`.
std::string parsePointee(Lexer& lexer) {
  std::string text = ".ptr";
  if (spaceAt(lexer)) text += " " + std::string(lexer.next().text);
  if (lexer.accept(".align")) text += " .align " + std::to_string(parseAlignment(lexer));
  return text;
}

/// Reads all that comes before a declaration's names.
ir::Variable parseSpecifiers(Lexer& lexer) {
  const auto space = spaceAt(lexer);
  if (!space || *space == Space::SharedCluster) lexer.failExpected("a state space");
  lexer.next();
  ir::Variable variable{.space = *space, .type = Type::None, .alignment = 0};
  while (lexer.at(Token::Kind::Directive)) {
    const Token token = lexer.next();
    const auto type = ir::typeNamed(token.text.substr(1));
    if (type && variable.type == Type::None && (*type == Type::Pred || bitsOf(*type) >= 8)) {
      variable.type = *type;
    } else if (token.text == ".align") {
      variable.alignment = parseAlignment(lexer);
    } else if (token.text == ".v2" || token.text == ".v4" || token.text == ".v8") {
      variable.vectorSize = token.text[2] - '0';
    } else if (token.text == ".ptr") {
      variable.attributes = parsePointee(lexer);
    } else if (token.text == ".attribute") {
      parseAttributes(lexer, variable);
    } else {
      lexer.fail(token, "unexpected " + quoted(token.text) + " in a declaration");
    }
  }
  if (variable.type == Type::None) lexer.failExpected("a type");
  if (variable.type == Type::Pred && *space != Space::Reg) {
    lexer.fail(lexer.peek(), "only registers can be predicates");
  }
  if (*space == Space::Tex) variable.type = Type::TexRef;
  if (!variable.attributes.empty() && (*space != Space::Param || variable.type >= Type::TexRef)) {
    lexer.fail(lexer.peek(), "only a parameter that holds an address can have '.ptr'");
  }
  if (variable.alignment == 0) variable.alignment = bytesOf(variable.type) * variable.vectorSize;
  return variable;
}

/// Reads `[4][8]`. The first extent is 0 if it was left open.
std::vector<uint64_t> parseExtents(Lexer& lexer, ir::Variable& variable) {
  std::vector<uint64_t> extents;
  uint64_t bytes = variable.bytes();
  while (lexer.at("[")) {
    const Token bracket = lexer.next();
    if (variable.space == Space::Reg) lexer.fail(bracket, "registers cannot form an array");
    if (extents.size() == limits::kDimensions) {
      lexer.failLimit(bracket, "too many dimensions", limits::kDimensions);
    }
    const uint64_t extent =
        lexer.at("]") ? 0 : parseCount(lexer, "a size", limits::kVariableBytes / bytes);
    if (extent == 0 && !extents.empty())
      lexer.fail(bracket, "only the first size can be left open");
    lexer.expect("]");
    extents.push_back(extent);
    bytes *= std::max<uint64_t>(extent, 1);
    variable.count *= extent;
    variable.isArray = true;
  }
  return extents;
}

/// Calls `declare` with the name and variable of each parameter in parentheses.
template <typename Declare>
void parseParameterList(Lexer& lexer, Declare declare) {
  lexer.expect("(");
  if (lexer.accept(")")) return;
  uint64_t count = 0;
  do {
    if (!lexer.at(".param") && !lexer.at(".reg")) lexer.failExpected("'.param' or '.reg'");
    ir::Variable variable = parseSpecifiers(lexer);
    const Token name = lexer.expectName();
    count += variable.space == Space::Reg ? variable.vectorSize : 1;
    if (count > limits::kParameters) {
      lexer.failLimit(name, "too many parameters", limits::kParameters);
    }
    variable.name = name.text;
    parseExtents(lexer, variable);
    declare(name, std::move(variable));
  } while (lexer.accept(","));
  lexer.expect(")");
}

uint32_t declareLocal(Context& context, ir::Function& function, const Token& name,
                      ir::Variable variable) {
  const auto id = static_cast<uint32_t>(function.variables.size());
  context.scopes.declare(name, {.kind = Kind::Variable, .id = id});
  function.variables.push_back(std::move(variable));
  return id;
}

/// Returns where the variable is kept, or nothing if it only repeats what is already defined.
std::optional<uint32_t> declareGlobal(Context& context, const Token& name, ir::Variable variable) {
  std::vector<ir::Variable>& variables = context.module.variables;
  checkModuleName(context.lexer, name);
  const bool inFunction = context.scopes.inFunction();
  const auto earlier = inFunction ? std::nullopt : context.scopes.find(name.text);
  if (earlier && earlier->kind == Kind::Global && variables[earlier->id].space == variable.space) {
    if (variable.linkage == Linkage::Extern) return std::nullopt;
    if (variables[earlier->id].linkage == Linkage::Extern) {
      if (variable.linkage == Linkage::Internal) variable.linkage = Linkage::Visible;
      variables[earlier->id] = std::move(variable);
      return earlier->id;
    }
  }
  const auto id = static_cast<uint32_t>(variables.size());
  context.scopes.declare(name, {.kind = Kind::Global, .id = id});
  variables.push_back(std::move(variable));
  if (inFunction) context.hoisted.push_back(id);
  return id;
}

void parseRegisterName(Context& context, const ir::Variable& specifiers) {
  Lexer& lexer = context.lexer;
  const Token name = lexer.expectName();
  if (!context.scopes.inFunction()) lexer.fail(name, "registers must be declared in a function");
  if (!lexer.accept("<")) {
    context.scopes.declareRegister(name, specifiers.type, specifiers.vectorSize);
    return;
  }
  const uint64_t count = parseNumber(lexer, "a number of registers", limits::kRegisterRange);
  lexer.expect(">");
  context.scopes.declareRegisters(name, count, specifiers.type, specifiers.vectorSize);
}

/// Reads what follows the name of a variable.
void parseVariable(Context& context, const Token& name, ir::Variable variable,
                   ir::Function* function) {
  Lexer& lexer = context.lexer;
  variable.name = name.text;
  const std::vector<uint64_t> extents = parseExtents(lexer, variable);
  const Space space = variable.space;
  if (function != nullptr && (space == Space::Param || space == Space::Local)) {
    declareLocal(context, *function, name, std::move(variable));
    return;
  }
  if (space == Space::Param) lexer.fail(name, "parameters must be declared in a function");

  const bool external = variable.linkage == Linkage::Extern;
  const auto id = declareGlobal(context, name, std::move(variable));
  if (!lexer.at("=")) return;
  if (external || (space != Space::Global && space != Space::Const)) {
    lexer.fail(lexer.peek(), quoted(name.text) + " cannot have an initial value");
  }
  lexer.next();
  ir::Variable& declared = context.module.variables[*id];
  if (declared.type >= Type::TexRef) {
    declared.attributes = copyThrough(lexer, "}");
  } else {
    parseInitializer(context, declared, extents);
    if (declared.bytes() > limits::kVariableBytes) {
      lexer.failLimit(name, "too many bytes in " + quoted(name.text), limits::kVariableBytes);
    }
  }
}

void parseVariableName(Context& context, const ir::Variable& specifiers, ir::Function* function) {
  Lexer& lexer = context.lexer;
  const Token prefix = lexer.expectName();
  const bool isRange = lexer.at("<");
  const std::vector<Token> names = parseNameRange(context, prefix);
  if (isRange && (lexer.at("[") || lexer.at("="))) lexer.failExpected("',' or ';'");
  for (const Token& name : names) parseVariable(context, name, specifiers, function);
}

}  // namespace

void checkModuleName(const Lexer& lexer, const Token& name) {
  const bool isSpecial =
      name.text.starts_with('%') &&
      (ir::specialNamed(name.text) || ir::specialNamed(std::string(name.text) + ".x"));
  if (isSpecial || name.text == "_" || name.text == "WARP_SZ" || ir::isPrintersName(name.text)) {
    lexer.fail(name, "the name " + quoted(name.text) + " is reserved");
  }
}

std::vector<Token> parseNameRange(Context& context, const Token& prefix) {
  if (!context.lexer.accept("<")) return {prefix};
  const uint64_t count = parseNumber(context.lexer, "a number of names", limits::kNameRange);
  context.lexer.expect(">");
  context.expansion.charge(prefix, count * (sizeof(ir::Variable) + 2 * prefix.text.size()));
  std::vector<Token> names(count, prefix);
  for (uint64_t i = 0; i < count; ++i) {
    names[i].text = context.madeNames.emplace_back(std::string(prefix.text) + std::to_string(i));
  }
  return names;
}

Linkage parseLinkage(Lexer& lexer) {
  if (lexer.accept(".visible")) return Linkage::Visible;
  if (lexer.accept(".extern")) return Linkage::Extern;
  if (lexer.accept(".weak")) return Linkage::Weak;
  return lexer.accept(".common") ? Linkage::Common : Linkage::Internal;
}

bool atDeclaration(const Lexer& lexer) { return spaceAt(lexer).has_value(); }

void parseDeclaration(Context& context, Linkage linkage, ir::Function* function) {
  ir::Variable specifiers = parseSpecifiers(context.lexer);
  specifiers.linkage = linkage;
  do {
    if (specifiers.space == Space::Reg) {
      parseRegisterName(context, specifiers);
    } else {
      parseVariableName(context, specifiers, function);
    }
  } while (context.lexer.accept(","));
  context.lexer.expect(";");
}

std::vector<ir::Operand> parseParameters(Context& context, ir::Function& function) {
  std::vector<ir::Operand> operands;
  parseParameterList(context.lexer, [&](const Token& name, ir::Variable variable) {
    const Type type = variable.type;
    if (variable.space == Space::Param) {
      const uint32_t id = declareLocal(context, function, name, std::move(variable));
      operands.push_back({.kind = Kind::Variable, .type = type, .id = id});
      return;
    }
    if (function.isKernel) context.lexer.fail(name, "a kernel's parameters must be '.param'");
    const Symbol symbol = context.scopes.declareRegister(name, type, variable.vectorSize);
    for (unsigned i = 0; i < symbol.components; ++i) {
      operands.push_back({.kind = Kind::Register, .type = type, .id = symbol.id + i});
    }
  });
  return operands;
}

ir::Prototype parsePrototype(Lexer& lexer) {
  const auto parseList = [&](std::vector<ir::Variable>& list) {
    if (!lexer.at("(")) return;
    parseParameterList(lexer, [&](const Token&, ir::Variable variable) {
      const bool isRegister = variable.space == Space::Reg;
      const unsigned copies = isRegister ? std::exchange(variable.vectorSize, 1) : 1;
      list.insert(list.end(), copies, variable);
    });
  };
  ir::Prototype prototype;
  parseList(prototype.results);
  lexer.expect("_");
  parseList(prototype.parameters);
  prototype.noReturn = lexer.accept(".noreturn");
  while (lexer.accept(".abi_preserve") || lexer.accept(".abi_preserve_control")) {
    parseNumber(lexer, "a number of registers");
  }
  return prototype;
}

}  // namespace ocelot::parser
