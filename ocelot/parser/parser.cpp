#include "ocelot/parser/parser.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <tuple>
#include <unordered_set>

#include "hydrazine/floating_point.h"
#include "ocelot/ir/walk.h"
#include "ocelot/parser/annotated.h"
#include "ocelot/parser/context.h"
#include "ocelot/parser/declarations.h"
#include "ocelot/parser/errors.h"
#include "ocelot/parser/expression.h"
#include "ocelot/parser/functions.h"
#include "ocelot/parser/pragmas.h"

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
  ModuleParser(std::string_view text, std::string name, ir::Annotations* annotations)
      : name_(std::move(name)),
        context_(text, name_),
        lexer_(context_.lexer),
        module_(context_.module) {
    module_.name = name_;
    context_.annotations = annotations;
  }

  ir::Module parse() {
    // Constants must not depend on how the program has told this thread to round.
    const hydrazine::DefaultFloatingPoint floatingPoint;
    parseVersion();
    lexer_.expect(".target");
    std::tie(module_.architecture, module_.targets) = parseTarget();
    while (!lexer_.at(Token::Kind::End)) parseDirective();
    context_.debugInfo.finish(context_.expansion);
    if (noUnrolling_) std::ranges::for_each(module_.functions, forbidUnrolling);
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

  /// Returns the architecture, and the words with that which names it first.
  std::pair<unsigned, std::vector<std::string>> parseTarget() {
    unsigned architecture = 0;
    std::vector<std::string> words(1);
    const Token first = lexer_.peek();
    do {
      const Token token = lexer_.expectName();
      if (token.text == "debug" || token.text == "texmode_unified" ||
          token.text == "texmode_independent" || token.text == "map_f64_to_f32") {
        if (std::ranges::count(words, token.text) == 0) words.emplace_back(token.text);
        continue;
      }
      std::string_view rest = token.text.substr(token.text.find('_') + 1);
      architecture = takeNumber(rest).value_or(0);
      if (!(token.text.starts_with("sm_") || token.text.starts_with("compute_")) ||
          architecture == 0 || !(rest.empty() || rest == "a" || rest == "f")) {
        lexer_.fail(token, "unsupported target " + quoted(token.text));
      }
      words.front() = token.text;
    } while (lexer_.accept(","));
    if (architecture == 0) lexer_.fail(first, "the target names no architecture");
    return {architecture, std::move(words)};
  }

  /// A module has one target, which must allow all of its code: the highest that it names.
  void raiseTarget() {
    const auto [architecture, words] = parseTarget();
    if (architecture <= module_.architecture) return;
    module_.architecture = architecture;
    module_.targets.front() = words.front();
    context_.mnemonics.clear();
  }

  void parseDirective() {
    if (lexer_.accept(".address_size")) {
      if (!lexer_.at("32") && !lexer_.at("64")) lexer_.failExpected("32 or 64");
      module_.addressSize = parseNumber(lexer_, "32 or 64");
    } else if (lexer_.accept(".target")) {
      raiseTarget();
    } else if (lexer_.accept(".file")) {
      context_.debugInfo.parseFile();
    } else if (lexer_.accept(".loc")) {
      context_.debugInfo.parseLocation();
    } else if (lexer_.accept(".section")) {
      context_.debugInfo.parseSection(context_.annotations);
    } else if (lexer_.accept(".pragma")) {
      noUnrolling_ |= std::ranges::count(parsePragmas(lexer_), ir::kNoUnroll) != 0;
    } else if (lexer_.accept(".alias")) {
      parseAlias();
    } else if (!lexer_.accept(";")) {
      const Linkage linkage = parseLinkage(lexer_);
      if (lexer_.at(".entry") || lexer_.at(".func")) {
        parseFunction(context_, linkage);
      } else if (atDeclaration(lexer_)) {
        parseDeclaration(context_, linkage, nullptr);
      } else {
        lexer_.failExpected("a function, a variable or a directive");
      }
    }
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
      const uint32_t aliasId = functionNamed(aliasName);
      const uint32_t targetId = functionNamed(targetName);
      ir::Function& alias = module_.functions[aliasId];
      ir::Function copy = module_.functions[targetId];
      context_.expansion.charge(aliasName, footprintOf(copy));
      if (alias.isDefined() || !copy.isDefined() ||
          !sameTypes(context_.prototypes[aliasId], context_.prototypes[targetId])) {
        lexer_.fail(aliasName,
                    "an alias needs no body, and a defined target of the same signature");
      }
      copy.name = alias.name;
      copy.linkage = alias.linkage == Linkage::Extern ? Linkage::Visible : alias.linkage;
      alias = std::move(copy);
      targets[aliasId] = targetId;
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

  std::string name_;
  Context context_;
  Lexer& lexer_;
  ir::Module& module_;
  std::vector<std::pair<Token, Token>> aliases_;
  bool noUnrolling_ = false;
};

}  // namespace

ir::Module parse(std::string_view text, std::string name) {
  return ModuleParser(text, std::move(name), nullptr).parse();
}

ir::Module parse(std::string_view text, std::string name, ir::Annotations& annotations) {
  annotations = {};
  ir::Module module = ModuleParser(text, std::move(name), &annotations).parse();
  // With no other section, the strings are those of `.loc`, which the module has.
  const auto holdsStrings = [](const auto& section) { return section.name == ".debug_str"; };
  if (std::ranges::all_of(annotations.sections, holdsStrings)) annotations.sections.clear();
  return module;
}

}  // namespace ocelot::parser
