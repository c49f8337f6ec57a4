#include "ocelot/parser/instructions.h"

#include <algorithm>

#include "ocelot/ir/implied_flush.h"
#include "ocelot/parser/declarations.h"

namespace ocelot::parser {
namespace {

using ir::Instruction;
using ir::Opcode;
using ir::Operand;
using ir::Space;
using Kind = Operand::Kind;
using ir::kCallArguments, ir::kCallee, ir::kCallPrototype, ir::kCallResults;

/// Takes `.v2` or `.v4` out of the spelling of a `mov`, and returns its number; 0 if there is none.
unsigned removeVector(std::string& spelling) {
  for (const unsigned count : {2, 4}) {
    const size_t at = (spelling + ".").find(".v" + std::to_string(count) + ".");
    if (at == std::string::npos) continue;
    spelling.erase(at, 3);
    return count;
  }
  return 0;
}

bool reaches(Space access, Space variable) {
  return access == variable || (access == Space::SharedCluster && variable == Space::Shared);
}

}  // namespace

ir::Guard InstructionParser::parseGuard() {
  const bool negated = lexer_.accept("!");
  const Token name = lexer_.expectName();
  const Symbol symbol = context_.scopes.get(name);
  if (symbol.kind != Kind::Register || function_.registers[symbol.id].type != ir::Type::Pred) {
    lexer_.fail(name, "the guard " + quoted(name.text) + " is not a predicate");
  }
  return {symbol.id, negated};
}

const ir::Mnemonic& InstructionParser::lookUp(std::string_view text) {
  const auto known = context_.mnemonics.find(text);
  if (known != context_.mnemonics.end()) return *known->second;
  const ir::Mnemonic& mnemonic = ir::mnemonic(text);
  if (std::ranges::count(mnemonic.types, ir::Type::F64) != 0 &&
      std::ranges::count(context_.module.targets, "map_f64_to_f32") != 0) {
    throw hydrazine::Error("double precision is not supported with the target 'map_f64_to_f32'");
  }
  // Spelt out, the flush survives linking with a later target. PTX before 1.4 has no word for it.
  const ir::Module& module = context_.module;
  const bool canSayFlush = module.versionMajor > 1 || module.versionMinor >= 4;
  const ir::Mnemonic& meant = canSayFlush ? ir::withImpliedFlush(module, mnemonic) : mnemonic;
  context_.mnemonics.emplace(mnemonic.text, &meant);
  return meant;
}

void InstructionParser::parse(const Token& opcode, Instruction instruction,
                              std::vector<Instruction>& code) {
  std::string respelt;
  unsigned vectorMove = 0;
  if (lexer_.at(Token::Kind::Directive) || opcode.text.starts_with("mov.v")) {
    respelt = opcode.text;
    while (lexer_.at(Token::Kind::Directive)) respelt += lexer_.next().text;
    if (respelt.starts_with("mov.")) vectorMove = removeVector(respelt);
  }
  try {
    instruction.mnemonic = &lookUp(respelt.empty() ? opcode.text : respelt);
  } catch (const hydrazine::Error& error) {
    lexer_.fail(opcode, error.what());
  }
  instruction.line = opcode.line;

  operands_.clear();
  if (instruction.opcode() == Opcode::Call) {
    parseCall();
  } else if (instruction.opcode() == Opcode::Brx) {
    parseBranchTable();
  } else if (instruction.opcode() == Opcode::Bra) {
    const Token label = lexer_.expectName();
    operands_.add(Operand::label(context_.scopes.useLabel(label)), label);
  } else {
    operands_.parseAll();
  }
  lexer_.expect(";");
  instruction.operands = operands_.operands();

  try {
    const bool isExtremum =
        instruction.opcode() == Opcode::Min || instruction.opcode() == Opcode::Max;
    if (operands_.registerIndex() && vectorMove == 0) {
      emitIndexed(std::move(instruction), code);
    } else if (vectorMove != 0) {
      emitVectorMove(instruction, vectorMove, code);
    } else if (isExtremum && instruction.type() == ir::Type::F32 && !instruction.has("xorsign") &&
               instruction.operands.size() == 4) {
      emitInTwoSteps(std::move(instruction), code);
    } else {
      emit(std::move(instruction), code);
    }
  } catch (const ir::OperandError& error) {
    lexer_.fail(error.operand ? operands_.tokenOf(*error.operand) : opcode, error.what());
  }
}

void InstructionParser::bind(Instruction& instruction) {
  const Opcode opcode = instruction.opcode();
  if (opcode == Opcode::Call) return;
  for (Operand& operand : instruction.operands) {
    // As the source of a `mov` or `cvta`, `array[2]` is an address and not an access.
    if ((opcode == Opcode::Mov || opcode == Opcode::Cvta) &&
        (operand.kind == Kind::Global || operand.kind == Kind::Variable)) {
      operand.address = false;
    }
    // No form gives these constants a type, so all integers get the same.
    if (opcode == Opcode::Unsupported && operand.isImmediate() && !isFloat(operand.type)) {
      operand.type = ir::Type::S64;
    }
  }
  if (opcode == Opcode::Unsupported) return;
  binder_.bind(instruction);
  checkAddressSpaces(instruction);
}

void InstructionParser::emit(Instruction&& instruction, std::vector<Instruction>& code) {
  bind(instruction);
  code.push_back(std::move(instruction));
}

void InstructionParser::emitIndexed(Instruction instruction, std::vector<Instruction>& code) {
  bind(instruction);
  lowerIndex(function_, *operands_.registerIndex(), instruction, code);
  code.push_back(std::move(instruction));
}

/// `mov.v2` and `mov.v4` become scalar moves, through temporaries as the vectors may overlap.
void InstructionParser::emitVectorMove(const Instruction& move, unsigned count,
                                       std::vector<Instruction>& code) {
  if (move.at(0).size() != count || move.at(1).size() != count || !move.at(2).empty() ||
      operands_.registerIndex()) {
    throw ir::OperandError("expected two vectors of " + std::to_string(count), std::nullopt);
  }
  const auto emitMove = [&](Operand to, Operand from) {
    to.position = 0;
    from.position = 1;
    Instruction step = move;
    step.operands = {to, from};
    emit(std::move(step), code);
  };
  std::vector<Operand> temporaries;
  for (const Operand& source : move.at(1)) {
    emitMove(temporaries.emplace_back(Operand::reg(function_.addRegister(move.type()))), source);
  }
  for (unsigned i = 0; i < count; ++i) emitMove(move.operands[i], temporaries[i]);
}

/// `min` and `max` of three values are by definition two steps.
void InstructionParser::emitInTwoSteps(Instruction instruction, std::vector<Instruction>& code) {
  Operand partial = Operand::reg(function_.addRegister(instruction.type()));
  Instruction first = instruction;
  first.operands = {partial, instruction.operands[1], instruction.operands[2]};
  emit(std::move(first), code);
  partial.position = 1;
  --instruction.operands[3].position;
  instruction.operands = {instruction.operands[0], partial, instruction.operands[3]};
  emit(std::move(instruction), code);
}

void InstructionParser::checkAddressSpaces(const Instruction& instruction) const {
  const std::vector<Space>& spaces = instruction.mnemonic->spaces;
  if (spaces.empty()) return;
  for (size_t i = 0; i < instruction.operands.size(); ++i) {
    const Operand& operand = instruction.operands[i];
    if (operand.kind != Kind::Global && operand.kind != Kind::Variable) continue;
    const ir::Variable& variable = operand.kind == Kind::Global
                                       ? context_.module.variables[operand.id]
                                       : function_.variables[operand.id];
    // A function's parameter whose address is taken lives in local memory.
    const bool spilled = variable.space == Space::Param && spaces[0] == Space::Local;
    if (!spilled &&
        std::ranges::none_of(spaces, [&](Space space) { return reaches(space, variable.space); })) {
      throw ir::OperandError(parser::quoted(variable.name) + " is in ." +
                                 std::string(nameOf(variable.space)) + " memory, which '" +
                                 instruction.mnemonic->text + "' does not reach",
                             i);
    }
  }
}

void InstructionParser::parseBranchTargets(const Token& name) {
  const auto id = static_cast<uint32_t>(branchTables_.size());
  context_.scopes.declare(name, {.kind = Kind::Label, .id = id});
  std::vector<uint32_t>& table = branchTables_.emplace_back();
  do {
    for (const Token& label : parseNameRange(context_, lexer_.expectName())) {
      table.push_back(context_.scopes.useLabel(label));
    }
  } while (lexer_.accept(","));
}

void InstructionParser::parseBranchTable() {
  operands_.parseOperand(0);
  lexer_.expect(",");
  const Token name = lexer_.expectName();
  const Symbol table = context_.scopes.get(name);
  if (table.kind != Kind::Label) lexer_.fail(name, quoted(name.text) + " is not a list of labels");
  context_.expansion.charge(name, branchTables_[table.id].size() * sizeof(Operand));
  for (const uint32_t use : branchTables_[table.id]) {
    operands_.add({.kind = Kind::Label, .position = 1, .id = use}, name);
  }
}

void InstructionParser::parseCall() {
  if (lexer_.at("(")) {
    operands_.parseCallList(kCallResults);
    lexer_.expect(",");
  }
  const Token name = lexer_.expectName();
  const Symbol callee = context_.scopes.get(name);
  const bool direct = callee.kind == Kind::Function;
  const unsigned bits =
      callee.kind == Kind::Register ? bitsOf(function_.registers[callee.id].type) : 0;
  if (direct ? context_.module.functions[callee.id].isKernel : bits != 32 && bits != 64) {
    lexer_.fail(name, quoted(name.text) + " cannot be called");
  }
  const ir::Type type = bits == 32 ? ir::Type::U32 : ir::Type::U64;
  operands_.add({.kind = callee.kind, .type = type, .position = kCallee, .id = callee.id}, name);

  bool more = lexer_.accept(",");
  if (more && (direct || lexer_.at("("))) {
    operands_.parseCallList(kCallArguments);
    more = !direct && lexer_.accept(",");
  }
  if (!direct && !more) lexer_.failExpected("the prototype of an indirect call");
  if (!direct) {
    operands_.add({.kind = Kind::Prototype, .position = kCallPrototype, .id = parseCallPrototype()},
                  name);
  }
  const ir::Prototype& signature = direct ? context_.prototypes[callee.id]
                                          : function_.prototypes[operands_.operands().back().id];
  bindCallList(kCallResults, signature.results, name);
  bindCallList(kCallArguments, signature.parameters, name);
}

/// Reads the name of a prototype, or of an array of functions, which stands for theirs.
uint32_t InstructionParser::parseCallPrototype() {
  const Token name = lexer_.expectName();
  const Symbol symbol = context_.scopes.get(name);
  if (symbol.kind == Kind::Prototype) return symbol.id;
  if (symbol.kind == Kind::Global) {
    const std::vector<ir::Relocation>& entries = context_.module.variables[symbol.id].relocations;
    if (!entries.empty() && entries.front().target.kind == Kind::Function) {
      function_.prototypes.push_back(context_.prototypes[entries.front().target.id]);
      context_.expansion.charge(name, footprintOf(function_.prototypes.back()));
      return function_.prototypes.size() - 1;
    }
  }
  lexer_.fail(name, quoted(name.text) + " is neither a prototype nor a list of functions");
}

void InstructionParser::bindCallList(uint8_t position, const std::vector<ir::Variable>& formals,
                                     const Token& callee) {
  const auto fits = [&](Operand& actual, const ir::Variable& formal) {
    if (actual.address || actual.negated || actual.selector[0] != 0) return false;
    if (actual.kind == Kind::Variable) {
      const ir::Variable& variable = function_.variables[actual.id];
      actual.type = variable.type;
      return variable.space == Space::Param && actual.value == 0 &&
             (formal.count == 0 || variable.bytes() == formal.bytes());
    }
    if (actual.isRegister()) return bytesOf(actual.type) == formal.bytes();
    if (actual.isImmediate() && position == kCallArguments && !formal.isArray) {
      const auto bits = ir::convertConstant(actual.value, actual.type, formal.type);
      actual.type = formal.type;
      actual.value = static_cast<int64_t>(bits.value_or(0));
      return bits.has_value();
    }
    if (actual.kind == Kind::Sink) actual.type = formal.type;
    return actual.kind == Kind::Sink && position == kCallResults;
  };

  const std::string_view what = position == kCallResults ? "result" : "argument";
  std::vector<Operand>& operands = operands_.operands();
  const size_t given = std::ranges::count(operands, position, &Operand::position);
  // A last parameter without a size takes variable arguments, and may be left out.
  const bool omitsLast = given + 1 == formals.size() && formals.back().count == 0;
  if (given != formals.size() && !omitsLast) {
    lexer_.fail(callee,
                "wrong number of " + std::string(what) + "s in the call to " + quoted(callee.text));
  }
  for (size_t i = 0, formal = 0; i < operands.size(); ++i) {
    if (operands[i].position != position) continue;
    operands[i].written = position == kCallResults;
    if (!fits(operands[i], formals[formal++])) {
      lexer_.fail(operands_.tokenOf(i), std::string(what) + " " + std::to_string(formal) +
                                            " does not match the declaration of " +
                                            quoted(callee.text));
    }
  }
}

}  // namespace ocelot::parser
