#include "ocelot/parser/body.h"

#include "ocelot/ir/names.h"
#include "ocelot/parser/declarations.h"
#include "ocelot/parser/functions.h"
#include "ocelot/parser/instructions.h"
#include "ocelot/parser/limits.h"
#include "ocelot/parser/pragmas.h"

namespace ocelot::parser {
namespace {

using Kind = ir::Operand::Kind;

bool endsInTerminator(const ir::BasicBlock& block) {
  return !block.instructions.empty() && block.instructions.back().does(ir::Terminates);
}

class BodyParser {
 public:
  BodyParser(Context& context, ir::Function& function)
      : context_(context), lexer_(context.lexer), function_(function), code_(context, function) {}

  void parse() {
    lexer_.expect("{");
    function_.blocks.emplace_back();
    while (depth_ > 0 || !lexer_.at("}")) parseStatement();
    endWithReturn(lexer_.next().line);
    context_.scopes.close();
    const size_t blocks = function_.blocks.size();
    resolveLabels();
    keepHints(function_.blocks.size() - blocks);
    if (mayClash_) ir::makeNamesUnique(context_.module, function_);
  }

 private:
  void parseStatement() {
    if (lexer_.at(Token::Kind::Word)) {
      const Token word = lexer_.next();
      if (lexer_.accept(":")) {
        parseLabelled(word);
      } else {
        code_.parse(word, {.location = location_}, openBlock().instructions);
      }
    } else if (lexer_.accept("@")) {
      const ir::Guard guard = code_.parseGuard();
      code_.parse(lexer_.expect(Token::Kind::Word, "an instruction"),
                  {.guard = guard, .location = location_}, openBlock().instructions);
    } else if (lexer_.accept("{")) {
      context_.scopes.open();
      ++depth_;
      mayClash_ = true;
    } else if (lexer_.accept("}")) {
      context_.scopes.close();
      --depth_;
    } else if (!lexer_.accept(";")) {
      parseDirective();
    }
  }

  void parseDirective() {
    if (lexer_.accept(".loc")) {
      location_ = context_.debugInfo.parseLocation();
    } else if (lexer_.accept(".file")) {
      context_.debugInfo.parseFile();
    } else if (lexer_.accept(".pragma")) {
      for (std::string& pragma : parsePragmas(lexer_)) addPragma(std::move(pragma));
    } else {
      parseDeclared(parseLinkage(lexer_));
    }
  }

  void addPragma(std::string pragma) {
    ir::BasicBlock& block = openBlock();
    if (concernsOneInstruction(pragma)) {
      hints_.emplace(std::pair(function_.blocks.size() - 1, block.instructions.size()),
                     std::move(pragma));
    } else {
      block.pragmas.push_back(std::move(pragma));
    }
  }

  /// `added` blocks have been put in front since the hints were noted.
  void keepHints(ir::BlockId added) {
    if (context_.annotations == nullptr || hints_.empty()) return;
    ir::Annotations::Pragmas& kept = context_.annotations->pragmas[function_.name];
    for (const auto& [place, hint] : hints_) {
      kept.emplace(std::pair(place.first + added, place.second), hint);
    }
  }

  void parseDeclared(ir::Linkage linkage) {
    if (lexer_.at(".func")) {
      parseFunction(context_, linkage);
      return;
    }
    if (!atDeclaration(lexer_)) lexer_.failExpected("an instruction, a declaration or '}'");
    // Before PTX 1.4 a kernel declared its parameters here, and nothing else was a `.param`.
    const bool inSignature =
        function_.isKernel && context_.module.versionMajor < 2 && lexer_.at(".param");
    const size_t first = function_.variables.size();
    parseDeclaration(context_, linkage, &function_);
    if (!inSignature) return;
    for (auto id = static_cast<uint32_t>(first); id < function_.variables.size(); ++id) {
      function_.parameters.push_back(
          {.kind = Kind::Variable, .type = function_.variables[id].type, .id = id});
    }
    if (function_.parameters.size() > limits::kParameters) {
      lexer_.failLimit(lexer_.peek(), "too many parameters", limits::kParameters);
    }
  }

  void parseLabelled(const Token& name) {
    if (name.text.find_first_of(".:") != std::string_view::npos)
      lexer_.fail(name, "malformed label");
    if (lexer_.accept(".branchtargets")) {
      code_.parseBranchTargets(name);
    } else if (lexer_.accept(".callprototype")) {
      declarePrototype(name, parsePrototype(lexer_));
    } else if (lexer_.accept(".calltargets")) {
      declarePrototype(name, parseCallTargets());
    } else {
      startBlock(name);
      return;
    }
    lexer_.expect(";");
  }

  ir::Prototype parseCallTargets() {
    Symbol target;
    do {
      const Token name = lexer_.expectName();
      target = context_.scopes.get(name);
      if (target.kind != Kind::Function)
        lexer_.fail(name, quoted(name.text) + " is not a function");
    } while (lexer_.accept(","));
    context_.expansion.charge(lexer_.peek(), footprintOf(context_.prototypes[target.id]));
    return context_.prototypes[target.id];
  }

  void declarePrototype(const Token& name, ir::Prototype prototype) {
    const auto id = static_cast<uint32_t>(function_.prototypes.size());
    context_.scopes.declare(name, {.kind = Kind::Prototype, .id = id});
    function_.prototypes.push_back(std::move(prototype));
  }

  void startBlock(const Token& label) {
    std::vector<ir::BasicBlock>& blocks = function_.blocks;
    const ir::BasicBlock& last = blocks.back();
    if (!last.label.empty() || !last.instructions.empty() || !last.pragmas.empty()) {
      blocks.emplace_back();
    }
    blocks.back().label = label.text;
    context_.scopes.defineLabel(label, blocks.size() - 1);
  }

  /// The block that the next instruction belongs to.
  ir::BasicBlock& openBlock() {
    if (endsInTerminator(function_.blocks.back())) function_.blocks.emplace_back();
    return function_.blocks.back();
  }

  void endWithReturn(uint32_t line) {
    const ir::BasicBlock& last = function_.blocks.back();
    if (endsInTerminator(last) && !last.instructions.back().guard) return;
    openBlock().instructions.push_back(
        {.mnemonic = &ir::mnemonic("ret"), .line = line, .location = location_});
  }

  /// Also sees to it that nothing branches to the first block.
  void resolveLabels() {
    std::vector<ir::Operand*> targets;
    bool entryIsTarget = false;
    for (ir::BasicBlock& block : function_.blocks) {
      if (!endsInTerminator(block)) continue;
      for (ir::Operand& operand : block.instructions.back().operands) {
        if (operand.kind != Kind::Label) continue;
        operand.id = context_.scopes.blockOf(operand.id);
        entryIsTarget |= operand.id == 0;
        targets.push_back(&operand);
      }
    }
    if (!entryIsTarget) return;
    for (ir::Operand* target : targets) ++target->id;
    function_.blocks.emplace(function_.blocks.begin());
  }

  Context& context_;
  Lexer& lexer_;
  ir::Function& function_;
  InstructionParser code_;
  ir::Annotations::Pragmas hints_;
  unsigned depth_ = 0;
  uint32_t location_ = 0;
  bool mayClash_ = false;
};

}  // namespace

void parseBody(Context& context, ir::Function& function) { BodyParser(context, function).parse(); }

}  // namespace ocelot::parser
