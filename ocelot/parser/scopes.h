#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "ocelot/ir/module.h"
#include "ocelot/ir/name_hash.h"
#include "ocelot/parser/lexer.h"

namespace ocelot::parser {

/// The keys point into the text that is being parsed.
template <typename T>
using NameMap = boost::unordered_flat_map<std::string_view, T, ir::NameHash>;

/// What a name stands for. The kind `Label` is a `.branchtargets` list.
struct Symbol {
  ir::Operand::Kind kind = ir::Operand::Kind::Register;
  /// The components of a vector register, which have consecutive ids.
  uint8_t components = 1;
  uint32_t id = 0;
};

/// The names in force: the module's scope, and within a function one for each open brace.
class Scopes {
 public:
  explicit Scopes(const Lexer& lexer) : lexer_(lexer), scopes_(1) {}

  /// Opens the outermost scope of `function`, which gets the registers that are declared. A mere
  /// declaration may stand inside another function.
  void enter(ir::Function& function);
  void open();
  /// Closing a function's outermost scope fails if a label that it used is still unknown.
  void close();
  bool inFunction() const { return scopes_.size() > 1; }

  void declare(const Token& name, Symbol symbol);
  /// Declares in the module's scope. Returns `id`, or the one that the function already has.
  uint32_t declareFunction(const Token& name, uint32_t id);
  Symbol declareRegister(const Token& name, ir::Type type, uint8_t components);
  /// Declares `prefix<count>`. Each of these registers is made when it is first used.
  void declareRegisters(const Token& prefix, uint32_t count, ir::Type type, uint8_t components);
  std::optional<Symbol> find(std::string_view name);
  /// Fails if `name` is not declared.
  Symbol get(const Token& name);

  void defineLabel(const Token& name, ir::BlockId block);
  /// Labels may be used before they are defined. Returns a number for `blockOf`.
  uint32_t useLabel(const Token& name);
  /// Valid from the end of a function to the start of the next.
  ir::BlockId blockOf(uint32_t use) const { return labelBlocks_[use]; }

 private:
  struct Range {
    uint32_t count;
    ir::Type type;
    uint8_t components;
  };
  struct LabelUse {
    Token name;
    uint32_t number;
  };
  struct Scope {
    ir::Function* function = nullptr;
    NameMap<Symbol> symbols;
    NameMap<Range> ranges;
    NameMap<ir::BlockId> labels;
    std::vector<LabelUse> unresolved;
  };

  static const Range* findRange(const Scope& scope, std::string_view name);
  Symbol makeRegister(Scope& scope, std::string_view name, ir::Type type, uint8_t components);
  [[noreturn]] void failDuplicate(const Token& name) const;

  const Lexer& lexer_;
  std::vector<Scope> scopes_;
  std::vector<ir::BlockId> labelBlocks_;
};

}  // namespace ocelot::parser
