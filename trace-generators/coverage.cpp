#include "trace-generators/coverage.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>
#include <unordered_map>

#include "hydrazine/log.h"
#include "hydrazine/quoting.h"
#include "trace-generators/metrics/counts.h"

namespace ocelot::generators {
namespace {

using ModuleCounts = std::unordered_map<const ir::Instruction*, Executions>;

struct FileCoverage {
  struct Function {
    uint32_t line = 0;
    uint64_t threads = 0;
  };

  /// By mangled name.
  std::map<std::string, Function> functions;
  std::map<uint32_t, uint64_t> lines;
  /// By line, and then by function and place in it, so that their order is that of neither the
  /// launches nor the module.
  std::map<uint32_t, std::map<std::pair<std::string, size_t>, Executions>> branches;
};

/// Adds up one function.
class FunctionWalk {
 public:
  FunctionWalk(const ir::Module& module, const ir::Function& function,
               std::map<std::string, FileCoverage>& files)
      : module_(module), function_(function), files_(files) {}

  void run(const ModuleCounts& counts) {
    for (const ir::BasicBlock& block : function_.blocks) {
      for (const ir::Instruction& instruction : block.instructions) {
        const auto found = counts.find(&instruction);
        add(instruction, found == counts.end() ? Executions() : found->second);
      }
    }
    for (const auto& [instance, threads] : instances_) {
      fileOf(std::get<0>(instance)).lines[std::get<1>(instance)] += threads;
    }
  }

 private:
  /// The file and line, and those of the calls by which they were inlined.
  using Instance = std::tuple<uint32_t, uint32_t, std::vector<std::array<uint32_t, 3>>>;

  FileCoverage& fileOf(uint32_t file) {
    return files_[std::filesystem::path(module_.files[file]).lexically_normal()];
  }

  void add(const ir::Instruction& instruction, const Executions& executions) {
    if (index_++ == 0) entered_ = executions.threads;
    std::vector<const ir::Location*> chain;
    for (uint32_t id = instruction.location; id != 0 && chain.size() < module_.locations.size();) {
      chain.push_back(&module_.locations[id - 1]);
      id = chain.back()->inlinedAt;
    }
    std::erase_if(chain, [&](const ir::Location* place) {
      return place->line == 0 || module_.files[place->file].empty();
    });
    if (chain.empty()) return;

    const bool chooses = instruction.does(ir::Terminates);
    std::vector<std::array<uint32_t, 3>> callers;
    for (auto place = chain.rbegin(); place != chain.rend(); ++place) {
      uint64_t& threads = instances_[{(*place)->file, (*place)->line, callers}];
      threads = std::max(threads, chooses ? executions.threads : executions.executing);
      callers.push_back({(*place)->file, (*place)->line, (*place)->column});
    }
    if (!std::exchange(isPlaced_, true)) {
      FileCoverage::Function& entry = fileOf(chain.back()->file).functions[function_.name];
      entry.line = chain.back()->line;
      entry.threads += entered_;
    }
    if (chooses && instruction.guard) {
      const ir::Location& place = *chain.front();
      fileOf(place.file).branches[place.line][{function_.name, index_}] += executions;
    }
  }

  const ir::Module& module_;
  const ir::Function& function_;
  std::map<std::string, FileCoverage>& files_;
  size_t index_ = 0;
  uint64_t entered_ = 0;
  bool isPlaced_ = false;
  /// The most threads that any instruction of each has seen.
  std::map<Instance, uint64_t> instances_;
};

std::string branchRecords(const FileCoverage& file) {
  std::string text;
  size_t found = 0;
  size_t hit = 0;
  for (const auto& [line, branches] : file.branches) {
    size_t way = 0;
    for (const auto& [place, executions] : branches) {
      for (const uint64_t threads :
           {executions.executing, executions.threads - executions.executing}) {
        text += fmt::format("BRDA:{},0,{},{}\n", line, way++,
                            executions.threads == 0 ? "-" : std::to_string(threads));
        ++found;
        hit += threads != 0;
      }
    }
  }
  return text + fmt::format("BRF:{}\nBRH:{}\n", found, hit);
}

std::string lcovRecord(const std::string& path, const FileCoverage& file) {
  std::string text = fmt::format("TN:\nSF:{}\n", hydrazine::printable(path));
  size_t functionsHit = 0;
  for (const auto& [name, function] : file.functions) {
    text += fmt::format("FN:{},{}\n", function.line, name);
  }
  for (const auto& [name, function] : file.functions) {
    text += fmt::format("FNDA:{},{}\n", function.threads, name);
    functionsHit += function.threads != 0;
  }
  text += fmt::format("FNF:{}\nFNH:{}\n", file.functions.size(), functionsHit);
  text += branchRecords(file);
  size_t linesHit = 0;
  for (const auto& [line, threads] : file.lines) {
    text += fmt::format("DA:{},{}\n", line, threads);
    linesHit += threads != 0;
  }
  return text + fmt::format("LF:{}\nLH:{}\nend_of_record\n", file.lines.size(), linesHit);
}

class Coverage final : public Consumer {
 public:
  explicit Coverage(OutputFile file) : file_(std::move(file)) {}

  std::unique_ptr<trace::TraceGenerator> generatorFor(const trace::KernelLaunch& launch) override {
    return std::make_unique<Counter>(*this, *launch.code);
  }

  void close() override {
    const std::lock_guard lock(mutex_);
    std::map<std::string, FileCoverage> files;
    for (const auto& [module, counts] : modules_) {
      for (const ir::Function& function : module->functions) {
        FunctionWalk(*module, function, files).run(counts);
      }
    }
    if (files.empty() && !modules_.empty()) {
      hydrazine::logWarning("coverage needs line information: compile with -G or -lineinfo");
    }
    std::string text;
    for (const auto& [path, file] : files) text += lcovRecord(path, file);
    file_.write(text);
  }

 private:
  class Counter final : public trace::TraceGenerator {
   public:
    Counter(Coverage& coverage, const trace::KernelCode& code)
        : coverage_(coverage), code_(code), executions_(code.instructions.size()) {}

    void event(const trace::TraceEvent& event) override { executions_[event.pc].add(event); }

    void finish() override {
      const std::lock_guard lock(coverage_.mutex_);
      ModuleCounts& counts = coverage_.modules_[code_.module];
      for (size_t pc = 0; pc < executions_.size(); ++pc) {
        if (executions_[pc].warps != 0) counts[code_.instructions[pc].ir] += executions_[pc];
      }
    }

   private:
    Coverage& coverage_;
    const trace::KernelCode& code_;
    std::vector<Executions> executions_;
  };

  OutputFile file_;
  std::mutex mutex_;
  std::map<std::shared_ptr<const ir::Module>, ModuleCounts> modules_;
};

}  // namespace

std::shared_ptr<Consumer> createCoverage(OutputFile file) {
  return std::make_shared<Coverage>(std::move(file));
}

}  // namespace ocelot::generators
