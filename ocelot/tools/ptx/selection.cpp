#include "ocelot/tools/ptx/selection.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "hydrazine/log.h"
#include "ocelot/ir/verifier.h"
#include "ocelot/runtime/load_passes.h"
#include "ocelot/tools/ptx/prune.h"
#include "ocelot/trace/source.h"
#include "ocelot/transforms/link.h"

namespace ocelot::tools::ptx {
namespace {

using hydrazine::Error;

bool matches(const std::string& name, const std::string& pattern) {
  return name == pattern || fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

bool isModule(const Source& source, const std::string& choice) {
  const std::filesystem::path origin = source.origin.empty() ? source.file : source.origin;
  return choice == std::to_string(source.number) || matches(origin, choice) ||
         matches(origin.filename(), choice);
}

void keepModules(std::vector<Source>& sources, const std::vector<std::string>& choices) {
  for (const std::string& choice : choices) {
    if (std::ranges::none_of(sources, [&](const Source& s) { return isModule(s, choice); })) {
      throw Error(fmt::format("there is no module '{}'; `ocelot ptx extract --list` shows all {}",
                              choice, sources.back().number));
    }
  }
  std::erase_if(sources, [&](const Source& source) {
    return std::ranges::none_of(choices, [&](const auto& c) { return isModule(source, c); });
  });
}

void keepTarget(std::vector<Source>& sources, const std::string& target) {
  std::set<std::string> targets;
  std::set<unsigned> lacking;
  for (const Source& source : sources) {
    targets.insert(source.target);
    lacking.insert(source.number);
  }
  std::erase_if(sources, [&](const Source& source) { return source.target != target; });
  if (sources.empty()) {
    throw Error(
        fmt::format("there is no PTX for {}, only for {}", target, fmt::join(targets, ", ")));
  }
  for (const Source& source : sources) lacking.erase(source.number);
  for (const unsigned number : lacking) {
    hydrazine::logWarning(fmt::format("module {} has no PTX for {}", number, target));
  }
}

/// The rule of `parser::extractPtx`: the highest target not above the capability, else the lowest.
void keepRunnableTarget(std::vector<Source>& sources, unsigned capability) {
  std::ranges::stable_sort(sources, {}, [&](const Source& source) {
    const std::string digits = source.target.substr(source.target.find('_') + 1);
    const bool isSpecific = digits.ends_with('a') || digits.ends_with('f');
    return std::pair(source.number,
                     parser::rankTarget(std::atoi(digits.c_str()), isSpecific, capability));
  });
  sources.erase(std::ranges::unique(sources, {}, &Source::number).begin(), sources.end());
}

transforms::ModulePass passesOf(const Options& options) try {
  if (options.passes.empty()) return nullptr;
  return runtime::passesNamed(fmt::to_string(fmt::join(options.passes, ",")));
} catch (const Error& error) {
  throw UsageError(error.what());
}

}  // namespace

std::vector<Source> selectSources(const Options& options, unsigned capability) {
  std::vector<Source> sources = readSources(options.files);
  if (!options.modules.empty()) keepModules(sources, options.modules);
  if (options.target.empty()) {
    keepRunnableTarget(sources, capability);
  } else if (options.target != "all") {
    keepTarget(sources, options.target);
  }
  return sources;
}

bool isCalled(const ir::Function& function, const std::string& pattern) {
  return function.name == pattern ||
         std::ranges::any_of(trace::namesOf(std::string(transforms::originalName(function.name))),
                             [&](const std::string& name) { return matches(name, pattern); });
}

std::string shortName(const ir::Function& function) {
  return trace::withoutSignature(trace::demangle(function.name));
}

std::vector<const ir::Function*> kernelsOf(const ir::Module& module) {
  std::vector<const ir::Function*> kernels;
  for (const ir::Function& function : module.functions) {
    if (function.isKernel && function.isDefined()) kernels.push_back(&function);
  }
  return kernels;
}

bool KernelFilter::apply(ir::Module& module) {
  if (patterns_.empty()) return true;
  for (const ir::Function* kernel : kernelsOf(module)) seen_.push_back(shortName(*kernel));
  std::vector<uint32_t> chosen;
  for (uint32_t index = 0; index < module.functions.size(); ++index) {
    for (size_t i = 0; i < patterns_.size(); ++i) {
      if (module.functions[index].isDefined() && isCalled(module.functions[index], patterns_[i])) {
        matched_[i] = true;
        chosen.push_back(index);
      }
    }
  }
  prune(module, chosen);
  return !chosen.empty();
}

void KernelFilter::finish() const {
  for (size_t i = 0; i < patterns_.size(); ++i) {
    if (matched_[i]) continue;
    throw Error(
        fmt::format("no kernel is called '{}'; there are: {}", patterns_[i], someOf(seen_)));
  }
}

std::vector<Input> loadInputs(const Options& options) {
  const transforms::ModulePass passes = passesOf(options);
  KernelFilter filter(options.kernels);
  std::vector<Input> inputs;
  for (Source& source : selectSources(options)) {
    ir::Module module = source.parse();
    if (!filter.apply(module)) continue;
    if (passes) {
      passes(module);
      ir::verify(module);
    }
    inputs.push_back({std::move(source), std::move(module)});
  }
  filter.finish();
  return inputs;
}

std::string someOf(const std::vector<std::string>& names) {
  constexpr size_t kMost = 12;
  if (names.empty()) return "none";
  const size_t shown = std::min(names.size(), kMost);
  return fmt::format("{}{}", fmt::join(names.begin(), names.begin() + shown, ", "),
                     shown < names.size() ? fmt::format(" and {} more", names.size() - shown) : "");
}

}  // namespace ocelot::tools::ptx
