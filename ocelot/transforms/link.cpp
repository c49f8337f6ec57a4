#include "ocelot/transforms/link.h"

#include <algorithm>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "hydrazine/error.h"
#include "ocelot/ir/queries.h"
#include "ocelot/ir/signature.h"
#include "ocelot/ir/walk.h"
#include "ocelot/transforms/module_pass.h"
#include "ocelot/transforms/pin_arithmetic.h"

namespace ocelot::transforms {
namespace {

using ir::Linkage;
using Kind = ir::Operand::Kind;

constexpr std::string_view kRenameMark = "$link$";

enum class Strength : uint8_t { Declaration, Weak, Common, Strong };

Strength strengthOf(Linkage linkage) {
  if (linkage == Linkage::Extern) return Strength::Declaration;
  if (linkage == Linkage::Weak) return Strength::Weak;
  return linkage == Linkage::Common ? Strength::Common : Strength::Strong;
}

Strength strengthOf(const ir::Variable& variable) { return strengthOf(variable.linkage); }

Strength strengthOf(const ir::Function& function) {
  return function.isDefined() ? strengthOf(function.linkage) : Strength::Declaration;
}

bool isPrivate(const ir::Variable& variable) {
  // An open `.extern .shared` array is the launch's dynamic memory, not another module's symbol.
  return variable.linkage == Linkage::Internal ||
         (variable.space == ir::Space::Shared && variable.count == 0);
}

bool isPrivate(const ir::Function& function) {
  return function.linkage == Linkage::Internal && function.isDefined();
}

bool agree(const ir::Variable& a, const ir::Variable& b) {
  const bool sizesMayDiffer =
      a.count == 0 || b.count == 0 || a.linkage == Linkage::Common || b.linkage == Linkage::Common;
  return a.space == b.space && (sizesMayDiffer || a.bytes() == b.bytes());
}

bool agree(const ir::Function& a, const ir::Function& b) {
  return a.isKernel == b.isKernel && sameSignature(a, b);
}

bool beats(const ir::Function& next, const ir::Function& held) {
  return strengthOf(next) > strengthOf(held);
}

bool beats(const ir::Variable& next, const ir::Variable& held) {
  if (strengthOf(next) != strengthOf(held)) return strengthOf(next) > strengthOf(held);
  return next.linkage == Linkage::Common && next.bytes() > held.bytes();
}

/// Merges the variables, or the functions, of all modules.
template <typename Symbol>
class SymbolTable {
 public:
  /// The id in the linked module of each of a module's symbols. They must stay in place until
  /// `take`, which lets the caller renumber their operands in between.
  std::vector<uint32_t> add(std::vector<Symbol>& symbols, const std::string& module) {
    std::vector<uint32_t> ids;
    for (Symbol& symbol : symbols) {
      uint32_t id = chosen_.size();
      if (!isPrivate(symbol)) id = public_.emplace(symbol.name, id).first->second;
      if (id == chosen_.size()) {
        chosen_.push_back({&symbol, module});
      } else {
        resolve(chosen_[id], {&symbol, module});
      }
      ids.push_back(id);
    }
    return ids;
  }

  std::vector<Symbol> take() {
    std::vector<Symbol> symbols;
    symbols.reserve(chosen_.size());
    for (const Candidate& candidate : chosen_) symbols.push_back(std::move(*candidate.symbol));
    return symbols;
  }

 private:
  struct Candidate {
    Symbol* symbol;
    std::string_view module;
  };

  static void resolve(Candidate& held, const Candidate& next) {
    const auto fail = [&](const std::string& what) {
      throw hydrazine::Error("'" + held.symbol->name + "' is " + what + " in " +
                             std::string(held.module) + " and " + std::string(next.module));
    };
    if (std::min(strengthOf(*held.symbol), strengthOf(*next.symbol)) == Strength::Strong) {
      fail("defined twice,");
    }
    if (!agree(*held.symbol, *next.symbol)) fail("declared differently");
    if constexpr (std::is_same_v<Symbol, ir::Variable>) {
      held.symbol->alignment = next.symbol->alignment =
          std::max(held.symbol->alignment, next.symbol->alignment);
    }
    if (beats(*next.symbol, *held.symbol)) held = next;
  }

  std::vector<Candidate> chosen_;
  std::unordered_map<std::string_view, uint32_t> public_;
};

void mergeHeader(ir::Module& linked, const ir::Module& module) {
  if (module.addressSize != linked.addressSize) {
    throw hydrazine::Error(module.name + " has another address size than " + linked.name);
  }
  if (std::pair(module.versionMajor, module.versionMinor) >
      std::pair(linked.versionMajor, linked.versionMinor)) {
    linked.versionMajor = module.versionMajor;
    linked.versionMinor = module.versionMinor;
  }
  // Of `sm_90` and `sm_90a`, the longer allows all that the other does.
  const auto reach = [](const ir::Module& each) {
    return std::pair(each.architecture, each.targets.empty() ? 0 : each.targets.front().size());
  };
  if (reach(module) > reach(linked)) {
    linked.architecture = module.architecture;
    linked.targets = module.targets;
  }
}

/// Products are never fused in a module built with `-G`. Linked with others it is no longer marked
/// as one, so its instructions have to say so.
void dropDebugTarget(ir::Module& module) {
  if (std::erase(module.targets, "debug") != 0) onEachFunction(roundProducts)(module);
}

void moveLineInformation(ir::Module& linked, ir::Module& module) {
  const auto firstFile = static_cast<uint32_t>(linked.files.size());
  const auto shift = [first = static_cast<uint32_t>(linked.locations.size())](uint32_t& location) {
    if (location != 0) location += first;
  };
  std::ranges::move(module.files, std::back_inserter(linked.files));
  for (ir::Location& location : module.locations) {
    location.file += firstFile;
    shift(location.inlinedAt);
    linked.locations.push_back(std::move(location));
  }
  for (ir::Function& function : module.functions) {
    for (ir::BasicBlock& block : function.blocks) {
      for (ir::Instruction& instruction : block.instructions) shift(instruction.location);
    }
  }
}

void renamePrivateSymbols(ir::Module& module) {
  const auto forEachSymbol = [&](const auto& visit) {
    std::ranges::for_each(module.variables, visit);
    std::ranges::for_each(module.functions, visit);
  };
  std::unordered_set<std::string> taken;
  forEachSymbol([&](const auto& symbol) {
    if (!isPrivate(symbol) && !taken.insert(symbol.name).second) {
      throw hydrazine::Error("'" + symbol.name + "' is both a variable and a function");
    }
  });
  unsigned serial = 0;
  forEachSymbol([&](auto& symbol) {
    while (isPrivate(symbol) && !taken.insert(symbol.name).second) {
      symbol.name.resize(originalName(symbol.name).size());
      symbol.name.append(kRenameMark).append(std::to_string(++serial));
    }
  });
}

}  // namespace

ir::Module link(std::vector<ir::Module> modules) {
  if (modules.empty()) throw hydrazine::Error("there is nothing to link");
  ir::Module linked{.name = modules.front().name, .addressSize = modules.front().addressSize};
  SymbolTable<ir::Variable> variables;
  SymbolTable<ir::Function> functions;
  if (!std::ranges::all_of(modules, ir::isDebugBuild))
    std::ranges::for_each(modules, dropDebugTarget);
  for (ir::Module& module : modules) {
    mergeHeader(linked, module);
    moveLineInformation(linked, module);
    const std::vector<uint32_t> variableIds = variables.add(module.variables, module.name);
    const std::vector<uint32_t> functionIds = functions.add(module.functions, module.name);
    ir::forEachOperand(module, [&](ir::Operand& operand) {
      if (operand.kind == Kind::Global) operand.id = variableIds[operand.id];
      if (operand.kind == Kind::Function) operand.id = functionIds[operand.id];
    });
  }
  linked.variables = variables.take();
  linked.functions = functions.take();
  renamePrivateSymbols(linked);
  return linked;
}

std::string_view originalName(std::string_view name) {
  return name.substr(0, name.rfind(kRenameMark));
}

}  // namespace ocelot::transforms
