#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "ocelot/trace/observer.h"
#include "trace-generators/live/instruction_map.h"

namespace ocelot::generators {

/// A kernel's code, and how the functions that run relate to it. Thread-safe.
class MappedKernel {
 public:
  MappedKernel(std::shared_ptr<const ir::Module> module, const ir::Function& kernel)
      : code_(std::make_shared<trace::KernelCode>(std::move(module), kernel)) {}

  const std::shared_ptr<const trace::KernelCode>& code() const { return code_; }
  const WrittenInstruction* mapOf(const ir::Function& running);

 private:
  std::shared_ptr<const trace::KernelCode> code_;
  std::mutex mutex_;
  /// By name, since a function is prepared in the same way wherever it is loaded.
  std::map<std::string, std::vector<WrittenInstruction>> maps_;
};

/// The kernels that have been launched, for as long as their modules are loaded. It must stay among
/// the observers, to learn when that ends. Thread-safe.
class CodeCache final : public trace::Observer {
 public:
  std::shared_ptr<MappedKernel> find(const ir::Module& module, const ir::Function& kernel);

  bool looksInside(const trace::LaunchEvent& /*launch*/) override { return false; }
  /// From now on, any `KernelCode` that a generator has kept keeps the module alive.
  void moduleUnloaded(const std::shared_ptr<const ir::Module>& module) override;

 private:
  struct Entry {
    /// Empty while the module is loaded, as only then are we given a share in it.
    std::shared_ptr<std::shared_ptr<const ir::Module>> owner =
        std::make_shared<std::shared_ptr<const ir::Module>>();
    std::map<const ir::Function*, std::shared_ptr<MappedKernel>> kernels;
  };

  std::mutex mutex_;
  std::map<const ir::Module*, Entry> modules_;
};

}  // namespace ocelot::generators
