#include "ocelot/parser/parser.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <unordered_set>

#include "ocelot/ir/signature.h"
#include "ocelot/ir/walk.h"
#include "ocelot/parser/body.h"
#include "ocelot/parser/context.h"
#include "ocelot/parser/declarations.h"
#include "ocelot/parser/errors.h"
#include "ocelot/parser/expression.h"

namespace ocelot::parser {
namespace {

using ir::Linkage;
using Kind = ir::Operand::Kind;

constexpr unsigned kNewestMajorVersion = 9;

/// Reads the number at the start of `text`, and takes it off.
std::optional<unsigned> takeNumber(std::string_view& text) {
  unsigned number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  text = {end, text.end()};
  return error == std::errc() ? std::optional(number) : std::nullopt;
}

class ModuleParser {
 public:
  ModuleParser(std::string_view text, std::string_view name)
      : context_(text, name), lexer_(context_.lexer), module_(context_.module) {}

  ir::Module parse() {
    parseVersion();
    lexer_.expect(".target");
    parseTarget();
    while (!lexer_.at(Token::Kind::End)) parseDirective();
    context_.debugInfo.finish();
    resolveAliases();
    renameHoistedVariables();
    return std::move(module_);
  }

 private:
  void parseVersion() {
    if (!lexer_.accept(".version")) {
      throw NotPtxError(lexer_.locate(lexer_.peek(), "not PTX, which begins with '.version'"));
    }
    const Token token = lexer_.expect(Token::Kind::Number, "a version");
    std::string_view rest = token.text;
    const auto major = takeNumber(rest);
    const bool dotted = rest.starts_with('.');
    rest.remove_prefix(dotted);
    const auto minor = takeNumber(rest);
    if (!major || !dotted || !minor || !rest.empty()) lexer_.fail(token, "malformed version");
    if (*major == 0 || *major > kNewestMajorVersion) {
      throw VersionError(lexer_.locate(token, "unsupported PTX version " + quoted(token.text)));
    }
    module_.versionMajor = *major;
    module_.versionMinor = *minor;
  }

  void parseTarget() {
    module_.targets.clear();
    const Token first = lexer_.peek();
    do {
      const Token token = lexer_.expectName();
      module_.targets.emplace_back(token.text);
      if (token.text == "debug" || token.text == "texmode_unified" ||
          token.text == "texmode_independent" || token.text == "map_f64_to_f32") {
        continue;
      }
      std::string_view rest = token.text.substr(token.text.find('_') + 1);
      const auto architecture = takeNumber(rest);
      if (!(token.text.starts_with("sm_") || token.text.starts_with("compute_")) || !architecture ||
          !(rest.empty() || rest == "a" || rest == "f")) {
        lexer_.fail(token, "unsupported target " + quoted(token.text));
      }
      module_.architecture = *architecture;
    } while (lexer_.accept(","));
    if (module_.architecture == 0) lexer_.fail(first, "the target names no architecture");
  }

  void parseDirective() {
    if (lexer_.accept(".address_size")) {
      if (!lexer_.at("32") && !lexer_.at("64")) lexer_.failExpected("32 or 64");
      module_.addressSize = parseNumber(lexer_, "32 or 64");
    } else if (lexer_.accept(".target")) {
      parseTarget();
    } else if (lexer_.accept(".file")) {
      context_.debugInfo.parseFile();
    } else if (lexer_.accept(".loc")) {
      context_.debugInfo.parseLocation();
    } else if (lexer_.accept(".section")) {
      context_.debugInfo.parseSection();
    } else if (lexer_.accept(".pragma")) {
      parsePragmas(lexer_);
    } else if (lexer_.accept(".alias")) {
      parseAlias();
    } else if (!lexer_.accept(";")) {
      const Linkage linkage = parseLinkage(lexer_);
      if (lexer_.at(".entry") || lexer_.at(".func")) {
        parseFunction(linkage);
      } else if (atDeclaration(lexer_)) {
        parseDeclaration(context_, linkage, nullptr);
      } else {
        lexer_.failExpected("a function, a variable or a directive");
      }
    }
  }

  void parseFunction(Linkage linkage) {
    const Token keyword = lexer_.next();
    ir::Function function{.isKernel = keyword.text == ".entry", .linkage = linkage};
    function.line = keyword.line;
    context_.scopes.enter(function);
    if (!function.isKernel && lexer_.at("("))
      function.results = parseParameters(context_, function);
    const Token name = lexer_.expectName();
    function.name = name.text;
    if (lexer_.at("(")) function.parameters = parseParameters(context_, function);
    while (parseProperty(function)) {
    }

    const bool defines = lexer_.at("{");
    const uint32_t id = declareFunction(name, function, defines);
    if (defines) {
      parseBody(context_, function);
      module_.functions[id] = std::move(function);
    } else {
      context_.scopes.close();
      // Early compilers leave out the semicolon.
      if (!lexer_.accept(";") && !lexer_.at(Token::Kind::Directive))
        lexer_.failExpected("'{' or ';'");
    }
  }

  /// Makes the function known before its body is read, as it may call itself.
  uint32_t declareFunction(const Token& name, ir::Function& function, bool defines) {
    if (defines && function.linkage == Linkage::Extern) {
      lexer_.fail(name, "the '.extern' function " + quoted(name.text) + " cannot have a body");
    }
    const auto newId = static_cast<uint32_t>(module_.functions.size());
    const uint32_t id = context_.scopes.declareFunction(name, newId);
    if (id == newId) {
      module_.functions.push_back(function);
      return id;
    }
    const ir::Function& earlier = module_.functions[id];
    if (defines && earlier.isDefined()) {
      lexer_.fail(name, "duplicate definition of " + quoted(name.text));
    }
    // An early kernel's parameters are yet to come, in its body.
    if (earlier.isKernel != function.isKernel ||
        (module_.versionMajor > 1 && !sameSignature(earlier, function))) {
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
      parsePragmas(lexer_);
    } else {
      return false;
    }
    return true;
  }

  uint32_t functionNamed(const Token& name) {
    const Symbol symbol = context_.scopes.get(name);
    if (symbol.kind != Kind::Function || module_.functions[symbol.id].isKernel) {
      lexer_.fail(name, quoted(name.text) + " is not a function");
    }
    return symbol.id;
  }

  void parseAlias() {
    const Token alias = lexer_.expectName();
    lexer_.expect(",");
    aliases_.emplace_back(alias, lexer_.expectName());
    lexer_.expect(";");
  }

  /// Uses of an alias become uses of its target. It also gets a copy of the body, for the sake of
  /// other modules.
  void resolveAliases() {
    if (aliases_.empty()) return;
    std::map<uint32_t, uint32_t> targets;
    for (const auto& [aliasName, targetName] : aliases_) {
      ir::Function& alias = module_.functions[functionNamed(aliasName)];
      ir::Function copy = module_.functions[functionNamed(targetName)];
      if (alias.isDefined() || !copy.isDefined() || !sameSignature(alias, copy)) {
        lexer_.fail(aliasName,
                    "an alias needs no body, and a defined target of the same signature");
      }
      copy.name = alias.name;
      copy.linkage = alias.linkage == Linkage::Extern ? Linkage::Visible : alias.linkage;
      alias = std::move(copy);
      targets[functionNamed(aliasName)] = functionNamed(targetName);
    }
    ir::forEachOperand(module_, [&](ir::Operand& operand) {
      const auto found = targets.find(operand.id);
      if (operand.kind == Kind::Function && found != targets.end()) operand.id = found->second;
    });
  }

  /// A variable that was declared inside a function gives way to any other of the same name.
  void renameHoistedVariables() {
    std::unordered_set<std::string> taken;
    unsigned serial = 0;
    for (const uint32_t id : context_.hoisted) {
      std::string& name = module_.variables[id].name;
      const std::string declared = name;
      while (context_.scopes.find(name) || !taken.insert(name).second) {
        name = declared + '$' + std::to_string(++serial);
      }
    }
  }

  Context context_;
  Lexer& lexer_;
  ir::Module& module_;
  std::vector<std::pair<Token, Token>> aliases_;
};

}  // namespace

ir::Module parse(std::string_view text, std::string name) {
  ir::Module module = ModuleParser(text, name).parse();
  module.name = std::move(name);
  return module;
}

}  // namespace ocelot::parser
