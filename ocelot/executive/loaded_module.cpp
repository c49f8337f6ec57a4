#include "ocelot/executive/loaded_module.h"

#include <map>
#include <mutex>
#include <unordered_map>

#include "hydrazine/error.h"
#include "ocelot/executive/address_map.h"
#include "ocelot/executive/loader/loaded_kernel.h"

namespace ocelot::executive {
namespace {

/// A module's share of the function window, from when it is loaded until it is unloaded.
class FunctionRange {
 public:
  FunctionRange(const LoadedModule& owner, size_t functions) : base_(kFunctionWindow) {
    const uint64_t bytes = (functions + 1) * kFunctionStride;
    Registry& all = registry();
    const std::scoped_lock lock(all.mutex);
    for (const auto& [start, entry] : all.ranges) {
      if (base_ + bytes <= start) break;
      base_ = entry.end;
    }
    if (base_ + bytes > kFunctionWindow + kWindowBytes) {
      throw hydrazine::Error("too many device functions are loaded");
    }
    all.ranges[base_] = {base_ + bytes, &owner};
  }
  FunctionRange(const FunctionRange&) = delete;
  FunctionRange& operator=(const FunctionRange&) = delete;
  ~FunctionRange() {
    const std::scoped_lock lock(registry().mutex);
    registry().ranges.erase(base_);
  }

  uint64_t base() const { return base_; }

  static const LoadedModule* ownerOf(uint64_t address) {
    Registry& all = registry();
    const std::scoped_lock lock(all.mutex);
    const auto after = all.ranges.upper_bound(address);
    if (after == all.ranges.begin()) return nullptr;
    const Entry& entry = std::prev(after)->second;
    return address < entry.end ? entry.owner : nullptr;
  }

 private:
  struct Entry {
    uint64_t end = 0;
    const LoadedModule* owner = nullptr;
  };
  struct Registry {
    std::mutex mutex;
    std::map<uint64_t, Entry> ranges;
  };

  /// Never destroyed: programs unload modules from their static destructors.
  static Registry& registry() {
    static auto* const instance = new Registry;
    return *instance;
  }

  uint64_t base_;
};

std::shared_ptr<const ir::Module> checked(std::shared_ptr<const ir::Module> module) {
  if (module->addressSize != 64) {
    throw hydrazine::Error(module->name + ": '.address_size " +
                           std::to_string(module->addressSize) +
                           "' is not supported; build the module for 64-bit addresses");
  }
  return module;
}

}  // namespace

struct LoadedModule::State {
  State(const LoadedModule& owner, std::shared_ptr<const ir::Module> source,
        VariableAllocator& allocator, LoadOptions options)
      : module(checked(std::move(source))),
        functions(owner, module->functions.size()),
        variables(*module, allocator, functions.base()),
        preparer(*module, options.fuseMultiplyAdd) {
    for (uint32_t index = 0; index < module->variables.size(); ++index) {
      if (variables[index]) variableNamed.emplace(module->variables[index].name, index);
    }
    for (uint32_t index = 0; index < module->functions.size(); ++index) {
      if (isKernel(index)) kernelNamed.emplace(module->functions[index].name, index);
    }
  }

  bool isKernel(uint64_t index) const {
    return index < module->functions.size() && module->functions[index].isKernel &&
           module->functions[index].isDefined();
  }

  const Kernel* kernel(uint32_t index) {
    const std::scoped_lock lock(mutex);
    return &kernels.try_emplace(index, *module, index, variables, preparer, functions.base())
                .first->second;
  }

  std::shared_ptr<const ir::Module> module;
  FunctionRange functions;
  ModuleVariables variables;
  transforms::Preparer preparer;
  std::unordered_map<std::string_view, uint32_t> variableNamed;
  std::unordered_map<std::string_view, uint32_t> kernelNamed;
  std::mutex mutex;
  std::unordered_map<uint32_t, LoadedKernel> kernels;
};

LoadedModule::LoadedModule(std::shared_ptr<const ir::Module> module, VariableAllocator& allocator,
                           LoadOptions options)
    : state_(std::make_unique<State>(*this, std::move(module), allocator, options)) {}

LoadedModule::~LoadedModule() = default;

const ir::Module& LoadedModule::module() const { return *state_->module; }

std::optional<LoadedVariable> LoadedModule::findVariable(std::string_view name) const {
  const auto found = state_->variableNamed.find(name);
  if (found == state_->variableNamed.end()) return std::nullopt;
  return state_->variables[found->second];
}

const Kernel* LoadedModule::findKernel(std::string_view name) const {
  const auto found = state_->kernelNamed.find(name);
  return found == state_->kernelNamed.end() ? nullptr : state_->kernel(found->second);
}

std::vector<const Kernel*> LoadedModule::kernelsInUse() const {
  const std::scoped_lock lock(state_->mutex);
  std::vector<const Kernel*> kernels;
  kernels.reserve(state_->kernels.size());
  for (const auto& [index, kernel] : state_->kernels) kernels.push_back(&kernel);
  return kernels;
}

const Kernel* LoadedModule::kernelAt(uint64_t address) {
  const LoadedModule* owner = FunctionRange::ownerOf(address);
  if (owner == nullptr || !owner->state_) return nullptr;
  const uint64_t offset = address - owner->state_->functions.base();
  const uint64_t index = offset / kFunctionStride;
  if (offset % kFunctionStride != 0 || !owner->state_->isKernel(index)) return nullptr;
  return owner->state_->kernel(index);
}

KernelResources LoadedModule::resourcesOf(const Kernel& kernel) {
  return dynamic_cast<const LoadedKernel&>(kernel).resources();
}

}  // namespace ocelot::executive
