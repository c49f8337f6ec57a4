// The description of an array of counters is text, with a line for each function and each block:
//
//     ocelot blocks 1
//     function<TAB>NAME
//     file<TAB>PATH                                    for the blocks from here on
//     block<TAB>LABEL<TAB>LINE<TAB>PTX LINE<TAB>INSTRUCTIONS

#include "ocelot/transforms/count_blocks.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "hydrazine/error.h"
#include "hydrazine/numbers.h"
#include "hydrazine/quoting.h"
#include "hydrazine/text.h"
#include "ocelot/ir/walk.h"
#include "ocelot/transforms/emitter.h"
#include "ocelot/transforms/link.h"

namespace ocelot::transforms {
namespace {

using ir::Operand;

constexpr std::string_view kDescription = "__ocelot_block_names";
constexpr std::string_view kFirstLine = "ocelot blocks 1";

bool counts(const ir::Module& module, const ir::Function& function) {
  bool found = false;
  ir::forEachOperand(function, [&](const Operand& operand) {
    found |= operand.kind == Operand::Kind::Global &&
             module.variables[operand.id].name.starts_with(kBlockCounters);
  });
  return found;
}

std::string freeSuffix(const ir::Module& module) {
  for (unsigned number = 0;; ++number) {
    std::string suffix = number == 0 ? "" : std::to_string(number);
    const auto isTaken = [&](const ir::Variable& variable) {
      return originalName(variable.name) == std::string(kBlockCounters) + suffix;
    };
    if (std::ranges::none_of(module.variables, isTaken)) return suffix;
  }
}

/// Atomics on 64 bits came with `sm_12` and PTX 1.2.
void allowWideAtomics(ir::Module& module) {
  if (module.architecture >= 12) return;
  module.architecture = 12;
  for (std::string& target : module.targets) {
    if (target.starts_with("sm_") || target.starts_with("compute_")) target = "sm_12";
  }
  if (module.versionMajor == 1) module.versionMinor = std::max(module.versionMinor, 2U);
}

class Instrumenter {
 public:
  explicit Instrumenter(ir::Module& module) : module_(module) {}

  void run() {
    for (ir::Function& function : module_.functions) {
      if (!function.isDefined() || counts(module_, function)) continue;
      text_ += fmt::format("function\t{}\n", function.name);
      for (ir::BasicBlock& block : function.blocks) instrument(function, block);
    }
    if (counters_ == 0) return;
    allowWideAtomics(module_);
    const std::string suffix = freeSuffix(module_);
    module_.variables.push_back({.name = std::string(kBlockCounters) + suffix,
                                 .type = ir::Type::U64,
                                 .isArray = true,
                                 .count = counters_,
                                 .alignment = sizeof(uint64_t)});
    module_.variables.push_back({.name = std::string(kDescription) + suffix,
                                 .isArray = true,
                                 .count = text_.size(),
                                 .initializer = {text_.begin(), text_.end()}});
  }

 private:
  void instrument(ir::Function& function, ir::BasicBlock& block) {
    std::vector<ir::Instruction>& code = block.instructions;
    const ir::Instruction first = code.empty() ? ir::Instruction{} : code.front();
    const ir::Location place = placeOf(block);
    const std::string file = place.line == 0 ? "" : module_.files[place.file];
    if (std::exchange(file_, file) != file) {
      text_ += fmt::format("file\t{}\n", hydrazine::printable(file));
    }
    text_ +=
        fmt::format("block\t{}\t{}\t{}\t{}\n", block.label, place.line, first.line, code.size());

    const Operand counter{.kind = Operand::Kind::Global,
                          .address = true,
                          .id = static_cast<uint32_t>(module_.variables.size()),
                          .value = static_cast<int64_t>(counters_++ * sizeof(uint64_t))};
    Emitter(function, code, first).emit("red.global.add.u64", {counter, Operand::immediate(1)});
    std::rotate(code.begin(), code.end() - 1, code.end());
  }

  ir::Location placeOf(const ir::BasicBlock& block) const {
    for (const ir::Instruction& instruction : block.instructions) {
      if (instruction.location == 0) continue;
      const ir::Location& location = module_.locations[instruction.location - 1];
      if (location.line != 0) return location;
    }
    return {};
  }

  ir::Module& module_;
  std::string text_ = std::string(kFirstLine) + '\n';
  std::string file_;
  uint64_t counters_ = 0;
};

std::vector<CountedFunction> readDescription(const ir::Variable& description,
                                             const ir::Variable& counters) {
  const auto require = [&](bool condition) {
    if (condition) return;
    throw hydrazine::Error(
        fmt::format("{} is damaged, or was made by a later Ocelot", description.name));
  };
  const auto numberIn = [&](std::string_view text) {
    const auto number = hydrazine::wholeNumber<uint32_t>(text);
    require(number.has_value());
    return number.value_or(0);
  };
  const std::string text(description.initializer.begin(), description.initializer.end());
  const std::vector<std::string_view> lines = hydrazine::split(text, '\n');
  require(lines.front() == kFirstLine && lines.back().empty());

  std::vector<CountedFunction> functions;
  std::string file;
  uint64_t bytes = 0;
  for (size_t i = 1; i + 1 < lines.size(); ++i) {
    const std::vector<std::string_view> fields = hydrazine::split(lines[i], '\t');
    if (fields.size() == 2 && fields[0] == "function") {
      functions.push_back({.name = std::string(fields[1])});
    } else if (fields.size() == 2 && fields[0] == "file") {
      file = fields[1];
    } else {
      require(fields.size() == 5 && fields[0] == "block" && !functions.empty());
      std::vector<CountedBlock>& blocks = functions.back().blocks;
      blocks.push_back({static_cast<uint32_t>(blocks.size()), std::string(fields[1]), file,
                        numberIn(fields[2]), numberIn(fields[3]), numberIn(fields[4])});
      bytes += sizeof(uint64_t);
    }
  }
  require(bytes == counters.bytes());
  return functions;
}

}  // namespace

void countBlocks(ir::Module& module) { Instrumenter(module).run(); }

std::vector<BlockCounters> findBlockCounters(const ir::Module& module) {
  // Linking may rename the variables, but keeps their order.
  std::vector<BlockCounters> found;
  const ir::Variable* counters = nullptr;
  for (const ir::Variable& variable : module.variables) {
    if (variable.name.starts_with(kBlockCounters)) {
      counters = &variable;
    } else if (counters != nullptr && variable.name.starts_with(kDescription)) {
      found.push_back({counters->name, readDescription(variable, *counters)});
      counters = nullptr;
    }
  }
  return found;
}

}  // namespace ocelot::transforms
