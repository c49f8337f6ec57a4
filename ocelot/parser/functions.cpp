#include "ocelot/parser/functions.h"

#include <algorithm>
#include <tuple>

#include "ocelot/ir/signature.h"
#include "ocelot/parser/body.h"
#include "ocelot/parser/declarations.h"
#include "ocelot/parser/expression.h"
#include "ocelot/parser/pragmas.h"

namespace ocelot::parser {
namespace {

using ir::Linkage;

class FunctionParser {
 public:
  explicit FunctionParser(Context& context)
      : context_(context), lexer_(context.lexer), module_(context.module) {}

  void parse(Linkage linkage) {
    const bool isNested = context_.scopes.inFunction();
    const Token keyword = lexer_.next();
    ir::Function function{.isKernel = keyword.text == ".entry", .linkage = linkage};
    function.line = keyword.line;
    context_.scopes.enter(function);
    if (!function.isKernel && lexer_.at("("))
      function.results = parseParameters(context_, function);
    const Token name = lexer_.expectName();
    checkModuleName(lexer_, name);
    function.name = name.text;
    if (lexer_.at("(")) function.parameters = parseParameters(context_, function);
    while (parseProperty(function)) {
    }

    if (isNested && !lexer_.at(";")) lexer_.failExpected("';' to end a declaration in a function");
    const bool defines = lexer_.at("{");
    const uint32_t id = declareFunction(name, function, defines);
    if (defines) {
      parseBody(context_, function);
      applyPragmas(std::move(pragmas_), function);
      module_.functions[id] = std::move(function);
    } else {
      context_.scopes.close();
      // Early compilers leave out the semicolon.
      if (!lexer_.accept(";") && !lexer_.at(Token::Kind::Directive))
        lexer_.failExpected("'{' or ';'");
    }
  }

 private:
  /// Makes the function known before its body is read, as it may call itself.
  uint32_t declareFunction(const Token& name, ir::Function& function, bool defines) {
    if (defines && function.linkage == Linkage::Extern) {
      lexer_.fail(name, "the '.extern' function " + quoted(name.text) + " cannot have a body");
    }
    const auto newId = static_cast<uint32_t>(module_.functions.size());
    const uint32_t id = context_.scopes.declareFunction(name, newId);
    ir::Prototype prototype = prototypeOf(function);
    if (id == newId) {
      context_.prototypes.push_back(std::move(prototype));
      module_.functions.push_back(function);
      return id;
    }
    const ir::Function& earlier = module_.functions[id];
    if (defines && earlier.isDefined()) {
      lexer_.fail(name, "duplicate definition of " + quoted(name.text));
    }
    // An early kernel's parameters are yet to come, in its body.
    const bool isEarly = function.isKernel && module_.versionMajor < 2;
    if (earlier.isKernel != function.isKernel ||
        (!isEarly && !sameTypes(context_.prototypes[id], prototype))) {
      lexer_.fail(name, quoted(name.text) + " does not match its earlier declaration");
    }
    if (function.linkage == Linkage::Internal && earlier.linkage != Linkage::Extern) {
      function.linkage = earlier.linkage;
    }
    return id;
  }

  ir::Tuning::Shape parseShape() {
    ir::Tuning::Shape shape = {1, 1, 1};
    size_t axis = 0;
    do {
      shape[axis++] = parseNumber(lexer_, "a size");
    } while (axis < shape.size() && lexer_.accept(","));
    return shape;
  }

  /// Reads one of the directives between a function's parameters and its body, if there is one.
  bool parseProperty(ir::Function& function) {
    ir::Tuning& tuning = function.tuning;
    if (lexer_.accept(".maxntid")) {
      tuning.maxThreads = parseShape();
    } else if (lexer_.accept(".reqntid")) {
      tuning.requiredThreads = parseShape();
    } else if (lexer_.accept(".reqnctapercluster")) {
      tuning.requiredCluster = parseShape();
    } else if (lexer_.accept(".minnctapersm") || lexer_.accept(".maxnctapersm")) {
      tuning.minBlocksPerSm = parseNumber(lexer_, "a number of blocks");
    } else if (lexer_.accept(".maxnreg")) {
      tuning.maxRegisters = parseNumber(lexer_, "a number of registers");
    } else if (lexer_.accept(".maxclusterrank")) {
      tuning.maxClusterRank = parseNumber(lexer_, "a number of blocks");
    } else if (lexer_.accept(".explicitcluster")) {
      tuning.explicitCluster = true;
    } else if (lexer_.accept(".noreturn")) {
      function.noReturn = true;
    } else if (lexer_.accept(".abi_preserve") || lexer_.accept(".abi_preserve_control")) {
      parseNumber(lexer_, "a number of registers");  // Concerns only the machine's registers.
    } else if (lexer_.accept(".pragma")) {
      std::ranges::move(parsePragmas(lexer_), std::back_inserter(pragmas_));
    } else {
      return false;
    }
    return true;
  }

  Context& context_;
  Lexer& lexer_;
  ir::Module& module_;
  std::vector<std::string> pragmas_;
};

}  // namespace

void parseFunction(Context& context, Linkage linkage) { FunctionParser(context).parse(linkage); }

bool sameTypes(const ir::Prototype& a, const ir::Prototype& b) {
  const auto typeOf = [](const ir::Variable& variable) {
    return std::tuple(variable.type, variable.vectorSize, variable.isArray, variable.count);
  };
  return std::ranges::equal(a.results, b.results, {}, typeOf, typeOf) &&
         std::ranges::equal(a.parameters, b.parameters, {}, typeOf, typeOf);
}

}  // namespace ocelot::parser
