#include "ocelot/ir/printer.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "ocelot/ir/annotations.h"
#include "ocelot/ir/names.h"
#include "ocelot/ir/print_declaration.h"
#include "ocelot/ir/print_variables.h"
#include "ocelot/ir/queries.h"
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

/// Whether the last instruction is a `ret` that nothing reaches, which the parser adds after the
/// labels at the end of a function. In a debug build it would become machine code.
bool endsInAddedReturn(const Function& function) {
  const std::vector<BasicBlock>& blocks = function.blocks;
  const std::vector<Instruction>& last = blocks.back().instructions;
  if (blocks.back().label.empty() || last.size() != 1 || last[0].mnemonic->text != "ret")
    return false;
  size_t first = blocks.size() - 1;
  while (first > 0 && blocks[first - 1].instructions.empty()) --first;
  if (first == 0) return false;
  const Instruction& before = blocks[first - 1].instructions.back();
  bool isReached = !before.does(Terminates) || before.guard;
  forEachOperand(function, [&](const Operand& operand) {
    isReached |= operand.kind == Kind::Label && operand.id >= first;
  });
  return !isReached;
}

class Printer {
 public:
  Printer(const Module& module, const Annotations& annotations)
      : module_(module), annotations_(annotations) {}

  std::string take() { return std::move(text_); }

  void printModule() {
    printHeader();
    const std::vector<bool> ahead = declaredAhead(module_);
    for (size_t i = 0; i < ahead.size(); ++i) {
      if (ahead[i]) printForwardDeclaration(module_.functions[i]);
    }
    if (!module_.variables.empty()) text_ += '\n' + printVariables(module_);
    // In the order in which a parser meets the names, so that printing again changes nothing.
    for (const bool declared : {true, false}) {
      for (size_t i = 0; i < ahead.size(); ++i) {
        if (ahead[i] != declared || !module_.functions[i].isDefined()) continue;
        text_ += '\n';
        printFunction(withPrintableNames(module_, module_.functions[i]));
      }
    }
    printSections();
    printInlinedNames();
  }

  /// Its names must be printable.
  void printFunction(const Function& function) {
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
    printBlocks(function);
    text_ += "}\n";
  }

 private:
  using Place = std::array<uint32_t, 3>;

  void printHeader() {
    text_ += fmt::format(".version {}.{}\n.target {}\n", module_.versionMajor, module_.versionMinor,
                         fmt::join(module_.targets, ", "));
    if (std::pair(module_.versionMajor, module_.versionMinor) >= std::pair(2U, 3U)) {
      text_ += fmt::format(".address_size {}\n", module_.addressSize);
    }
    for (size_t i = 0; i < module_.files.size(); ++i) {
      text_ += fmt::format(".file {} \"{}\"\n", i + 1, module_.files[i]);
    }
  }

  void printForwardDeclaration(const Function& function) {
    Function signature = withPrintableNames(module_, function);
    signature.blocks.clear();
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

  void printPragma(const std::string& pragma) { text_ += "  .pragma \"" + pragma + "\";\n"; }

  void printBlocks(const Function& function) {
    const auto hints = annotations_.pragmas.find(function.name);
    const bool omitsLast = endsInAddedReturn(function);
    for (BlockId id = 0; id < function.blocks.size(); ++id) {
      const BasicBlock& block = function.blocks[id];
      if (!block.label.empty()) text_ += block.label + ":\n";
      for (const std::string& pragma : block.pragmas) printPragma(pragma);
      if (omitsLast && id + 1 == function.blocks.size()) break;
      for (uint32_t i = 0; i < block.instructions.size(); ++i) {
        printLocation(block.instructions[i].location);
        if (hints != annotations_.pragmas.end()) {
          const auto [first, last] = hints->second.equal_range({id, i});
          std::for_each(first, last, [&](const auto& hint) { printPragma(hint.second); });
        }
        printInstruction(function, block.instructions[i]);
      }
    }
  }

  void printInstruction(const Function& function, const Instruction& instruction) {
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

  /// One id for all locations that print alike, which a parser could not tell apart.
  uint32_t firstLike(uint32_t id) {
    if (id == 0) return 0;
    if (firstLike_.empty()) firstLike_.resize(module_.locations.size());
    uint32_t& first = firstLike_[id - 1];
    if (first == 0) {
      const Location& location = module_.locations[id - 1];
      const uint32_t site = firstLike(location.inlinedAt);
      const std::string_view function = site == 0 ? std::string_view() : location.inlinedFunction;
      first = firstOf_.try_emplace({placeOf(id), site, function}, id).first->second;
    }
    return first;
  }

  /// `inlined_at` means the latest `.loc` of that place, so call sites may have to come first.
  void printLocation(uint32_t wanted) {
    const uint32_t id = firstLike(wanted);
    if (id == 0 || id == location_) return;
    location_ = id;
    std::vector<uint32_t> chain = {id};
    while (const uint32_t site = firstLike(module_.locations[chain.back() - 1].inlinedAt)) {
      if (latest_[placeOf(site)] == site) break;
      chain.push_back(site);
    }
    for (auto next = chain.rbegin(); next != chain.rend(); ++next) {
      const Location& location = module_.locations[*next - 1];
      text_ += fmt::format("  .loc {}", fmt::join(placeOf(*next), " "));
      if (location.inlinedAt != 0) {
        const auto name = inlinedNames_.try_emplace(location.inlinedFunction, inlinedNames_.size());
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

  void printSections() {
    const std::vector<Annotations::Section>& sections = annotations_.sections;
    const auto printSection = [&](std::string_view name, std::string_view contents) {
      text_ += fmt::format("\n.section {}\n{{\n{}}}\n", name, contents);
    };
    for (const auto& [name, contents] : sections) printSection(name, contents);
    // The target `debug` turns optimisation off, and so decides results; but it needs these two.
    if (!isDebugBuild(module_)) return;
    for (const std::string_view name : {".debug_abbrev", ".debug_info"}) {
      if (std::ranges::count(sections, name, &Annotations::Section::name) == 0)
        printSection(name, "");
    }
  }

  const Module& module_;
  const Annotations& annotations_;
  std::string text_;
  unsigned branchTables_ = 0;
  uint32_t location_ = 0;
  std::map<Place, uint32_t> latest_;
  std::vector<uint32_t> firstLike_;
  std::map<std::tuple<Place, uint32_t, std::string_view>, uint32_t> firstOf_;
  std::map<std::string_view, size_t> inlinedNames_;
};

}  // namespace

std::string print(const Module& module) { return print(module, Annotations()); }

std::string print(const Module& module, const Annotations& annotations) {
  Printer printer(module, annotations);
  printer.printModule();
  return printer.take();
}

std::string print(const Module& module, const Function& function) {
  const Annotations none;
  Printer printer(module, none);
  printer.printFunction(withPrintableNames(module, function));
  return printer.take();
}

}  // namespace ocelot::ir
