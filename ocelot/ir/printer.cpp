#include "ocelot/ir/printer.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "ocelot/ir/names.h"
#include "ocelot/ir/print_declaration.h"
#include "ocelot/ir/walk.h"

namespace ocelot::ir {
namespace {

using Kind = Operand::Kind;

constexpr size_t kLineWidth = 100;

/// A copy in which every name is an identifier of its own, and every branch target has one.
Function withPrintableNames(const Module& module, Function function) {
  for (Register& reg : function.registers) reg.name = identifier(std::move(reg.name));
  for (Variable& variable : function.variables)
    variable.name = identifier(std::move(variable.name));
  for (BasicBlock& block : function.blocks) block.label = identifier(std::move(block.label));
  forEachOperand(function, [&](const Operand& operand) {
    if (operand.kind == Kind::Label && function.blocks[operand.id].label.empty()) {
      function.blocks[operand.id].label = fmt::format("$block{}", operand.id);
    }
  });
  makeNamesUnique(module, function);
  return function;
}

/// The functions that must be declared ahead of the definitions.
std::vector<bool> declaredAhead(const Module& module) {
  std::vector<bool> ahead(module.functions.size());
  for (size_t i = 0; i < ahead.size(); ++i) ahead[i] = !module.functions[i].isDefined();
  forEachOperand(module, [&](const Operand& operand) {
    if (operand.kind == Kind::Function) ahead[operand.id] = true;
  });
  return ahead;
}

/// The module's variables, each after those that its initialiser names.
std::vector<uint32_t> declarationOrder(const Module& module) {
  std::vector<uint32_t> order;
  std::vector<bool> seen(module.variables.size());
  std::vector<std::pair<uint32_t, size_t>> stack;
  const auto enter = [&](uint32_t id) {
    if (!seen[id]) stack.emplace_back(id, 0);
    seen[id] = true;
  };
  for (uint32_t root = 0; root < seen.size(); ++root) {
    for (enter(root); !stack.empty();) {
      const auto [id, next] = stack.back();
      const std::vector<Relocation>& relocations = module.variables[id].relocations;
      if (next == relocations.size()) {
        order.push_back(id);
        stack.pop_back();
        continue;
      }
      ++stack.back().second;
      if (relocations[next].target.kind == Kind::Global) enter(relocations[next].target.id);
    }
  }
  return order;
}

class Printer {
 public:
  explicit Printer(const Module& module) : module_(module) {}

  std::string take() { return std::move(text_); }

  void printModule() {
    printHeader();
    const std::vector<bool> ahead = declaredAhead(module_);
    for (size_t i = 0; i < ahead.size(); ++i) {
      if (ahead[i]) printForwardDeclaration(module_.functions[i]);
    }
    if (!module_.variables.empty()) text_ += '\n';
    for (const uint32_t id : declarationOrder(module_)) {
      text_ += printDeclaration(module_, module_.variables[id]) + ";\n";
    }
    // In the order in which a parser meets the names, so that printing again changes nothing.
    for (const bool declared : {true, false}) {
      for (size_t i = 0; i < ahead.size(); ++i) {
        if (ahead[i] != declared || !module_.functions[i].isDefined()) continue;
        text_ += '\n';
        printFunction(module_.functions[i]);
      }
    }
    printInlinedNames();
  }

  void printFunction(const Function& original) {
    const Function function = withPrintableNames(module_, original);
    text_ += printSignature(module_, function);
    if (!function.isDefined()) {
      text_ += ";\n";
      return;
    }
    text_ += "\n{\n";
    printRegisters(function);
    printLocals(function);
    location_ = 0;
    latest_.clear();
    for (const BasicBlock& block : function.blocks) {
      if (!block.label.empty()) text_ += block.label + ":\n";
      for (const std::string& pragma : block.pragmas) text_ += "  .pragma \"" + pragma + "\";\n";
      for (const Instruction& instruction : block.instructions) {
        printInstruction(function, instruction);
      }
    }
    text_ += "}\n";
  }

 private:
  using Place = std::array<uint32_t, 3>;

  void printHeader() {
    // The DWARF sections that `debug` promises are not kept.
    std::vector<std::string> targets = module_.targets;
    std::erase(targets, "debug");
    text_ += fmt::format(".version {}.{}\n.target {}\n", module_.versionMajor, module_.versionMinor,
                         fmt::join(targets, ", "));
    if (std::pair(module_.versionMajor, module_.versionMinor) >= std::pair(2U, 3U)) {
      text_ += fmt::format(".address_size {}\n", module_.addressSize);
    }
    for (size_t i = 0; i < module_.files.size(); ++i) {
      text_ += fmt::format(".file {} \"{}\"\n", i + 1, module_.files[i]);
    }
  }

  void printForwardDeclaration(const Function& function) {
    const Function signature{.name = function.name,
                             .isKernel = function.isKernel,
                             .noReturn = function.noReturn,
                             .linkage = function.linkage,
                             .results = function.results,
                             .parameters = function.parameters,
                             .registers = function.registers,
                             .variables = function.variables};
    text_ += '\n';
    printFunction(signature);
  }

  /// Declares the registers that the text mentions, by type.
  void printRegisters(const Function& function) {
    std::vector<bool> needed(function.registers.size());
    forEachOperand(function, [&](const Operand& operand) {
      if (operand.isRegister() && !operand.implicit) needed[operand.id] = true;
    });
    for (const BasicBlock& block : function.blocks) {
      for (const Instruction& instruction : block.instructions) {
        if (instruction.guard) needed[instruction.guard->predicate] = true;
      }
    }
    for (const auto* list : {&function.results, &function.parameters}) {
      for (const Operand& operand : *list) {
        if (operand.isRegister()) needed[operand.id] = false;
      }
    }
    std::map<Type, std::vector<std::string>> lines;
    for (size_t i = 0; i < needed.size(); ++i) {
      if (!needed[i]) continue;
      const Register& reg = function.registers[i];
      std::vector<std::string>& ofType = lines[reg.type];
      if (ofType.empty() || ofType.back().size() + reg.name.size() + 3 > kLineWidth) {
        ofType.push_back(fmt::format("  .reg .{} {}", nameOf(reg.type), reg.name));
      } else {
        ofType.back() += ", " + reg.name;
      }
    }
    for (const auto& [type, ofType] : lines) {
      for (const std::string& line : ofType) text_ += line + ";\n";
    }
  }

  void printLocals(const Function& function) {
    std::vector<bool> inSignature(function.variables.size());
    for (const auto* list : {&function.results, &function.parameters}) {
      for (const Operand& operand : *list) {
        if (operand.isRegister()) continue;
        inSignature[operand.id] = !declaresParametersInBody(module_, function);
      }
    }
    for (size_t i = 0; i < inSignature.size(); ++i) {
      if (!inSignature[i]) text_ += "  " + printDeclaration(module_, function.variables[i]) + ";\n";
    }
    for (size_t i = 0; i < function.prototypes.size(); ++i) {
      text_ += fmt::format("  $prototype{}: .callprototype {};\n", i,
                           printPrototype(module_, function.prototypes[i]));
    }
  }

  void printInstruction(const Function& function, const Instruction& instruction) {
    printLocation(instruction.location);
    std::string line = print(module_, function, instruction);
    if (instruction.opcode() == Opcode::Brx) {
      // Alone, the instruction shows its targets in line; PTX wants them in a directive.
      const size_t comma = line.find(',');
      const std::string table = fmt::format("$targets{}", branchTables_++);
      text_ += fmt::format("  {}: .branchtargets{}\n", table, line.substr(comma + 1));
      line = fmt::format("{}, {};", line.substr(0, comma), table);
    }
    text_ += "  " + line + '\n';
  }

  Place placeOf(uint32_t id) const {
    const Location& location = module_.locations[id - 1];
    return {location.file + 1, location.line, location.column};
  }

  /// `inlined_at` means the latest `.loc` of that place, so call sites may have to come first.
  void printLocation(uint32_t id) {
    if (id == 0 || id == location_) return;
    location_ = id;
    std::vector<uint32_t> chain = {id};
    while (const uint32_t site = module_.locations[chain.back() - 1].inlinedAt) {
      if (latest_[placeOf(site)] == site) break;
      chain.push_back(site);
    }
    for (auto next = chain.rbegin(); next != chain.rend(); ++next) {
      const Location& location = module_.locations[*next - 1];
      text_ += fmt::format("  .loc {}", fmt::join(placeOf(*next), " "));
      if (location.inlinedAt != 0) {
        const auto name = inlinedNames_.emplace(location.inlinedFunction, inlinedNames_.size());
        text_ += fmt::format(", function_name $inlined{}, inlined_at {}", name.first->second,
                             fmt::join(placeOf(location.inlinedAt), " "));
      }
      text_ += '\n';
      latest_[placeOf(*next)] = *next;
    }
  }

  void printInlinedNames() {
    if (inlinedNames_.empty()) return;
    text_ += "\n.section .debug_str\n{\n";
    for (const auto& [name, number] : inlinedNames_) {
      text_ += fmt::format("$inlined{}:\n  .b8 ", number);
      for (const unsigned char byte : name) text_ += std::to_string(byte) + ',';
      text_ += "0\n";
    }
    text_ += "}\n";
  }

  const Module& module_;
  std::string text_;
  unsigned branchTables_ = 0;
  uint32_t location_ = 0;
  std::map<Place, uint32_t> latest_;
  std::map<std::string, size_t> inlinedNames_;
};

}  // namespace

std::string print(const Module& module) {
  Printer printer(module);
  printer.printModule();
  return printer.take();
}

std::string print(const Module& module, const Function& function) {
  Printer printer(module);
  printer.printFunction(function);
  return printer.take();
}

}  // namespace ocelot::ir
