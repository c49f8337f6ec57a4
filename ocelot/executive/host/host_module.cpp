#include "ocelot/executive/host/host_module.h"

#include <algorithm>
#include <cstring>
#include <set>

#include "ocelot/executive/observation.h"
#include "ocelot/executive/routine.h"

namespace ocelot::executive {
namespace {

/// PTX has no register count. This is the most that never limits occupancy.
constexpr uint32_t kReportedRegisters = 32;

class HostFunction final : public DeviceFunction {
 public:
  HostFunction(std::shared_ptr<const DeviceModule> module, const Kernel& kernel)
      : module_(std::move(module)), kernel_(kernel) {
    const ir::Tuning& tuning = kernel.source().tuning;
    info_ = {
        .name = kernel.source().name,
        .parameters = kernel.parameters(),
        .resources = LoadedModule::resourcesOf(kernel),
        .tuning = tuning,
        .registers = std::min(kReportedRegisters, tuning.maxRegisters.value_or(kReportedRegisters)),
        .architecture = kernel.module().architecture};
  }

  const FunctionInfo& info() const override { return info_; }
  const Kernel& kernel() const { return kernel_; }

 private:
  std::shared_ptr<const DeviceModule> module_;
  const Kernel& kernel_;
  FunctionInfo info_;
};

/// Owns the memory of one module's variables.
class ModuleMemory final : public VariableAllocator {
 public:
  ModuleMemory(HostAdapter& adapter, const Variables& managed) : adapter_(adapter) {
    for (const auto& [name, memory] : managed) {
      // Any other owner is the same module in another context.
      if (memory.use_count() > 1) inUse_.insert(name);
    }
    variables_ = managed;
  }

  uint64_t allocate(Kind kind, uint64_t bytes, uint32_t alignment, std::string_view name) override {
    std::shared_ptr<const Memory>& memory = variables_[std::string(name)];
    if (!memory) {
      memory = adapter_.allocate(
          {.kind = kind == Kind::Managed ? MemoryKind::Managed : MemoryKind::Variable,
           .bytes = bytes,
           .alignment = alignment,
           .constant = kind == Kind::Constant,
           .name = std::string(name)});
    }
    return memory->address();
  }

  /// The memory goes when its last owner does.
  void release(Kind /*kind*/, uint64_t /*address*/) noexcept override {}

  bool isInUse(std::string_view name) const override { return inUse_.contains(name); }

  const Variables& variables() const { return variables_; }

 private:
  HostAdapter& adapter_;
  std::set<std::string, std::less<>> inUse_;
  Variables variables_;
};

class HostModule final : public DeviceModule, public std::enable_shared_from_this<HostModule> {
 public:
  HostModule(std::shared_ptr<HostAdapter> adapter, std::shared_ptr<const ir::Module> module,
             const Variables& managed)
      : adapter_(std::move(adapter)),
        memory_(*adapter_, managed),
        source_(std::move(module)),
        loaded_(source_, memory_, adapter_->settings().load) {}

  ~HostModule() override {
    notifyAll(&trace::Observer::moduleUnloaded, source_);
    for (const Kernel* kernel : loaded_.kernelsInUse()) {
      adapter_->engine().forget(*kernel);
      adapter_->emulator().forget(*kernel);
    }
  }

  std::shared_ptr<const DeviceFunction> findFunction(std::string_view name) override {
    const Kernel* kernel = loaded_.findKernel(name);
    return kernel ? std::make_shared<HostFunction>(shared_from_this(), *kernel) : nullptr;
  }

  const Variables& variables() const override { return memory_.variables(); }

 private:
  std::shared_ptr<HostAdapter> adapter_;
  ModuleMemory memory_;
  std::shared_ptr<const ir::Module> source_;
  LoadedModule loaded_;
};

}  // namespace

std::shared_ptr<DeviceModule> loadHostModule(std::shared_ptr<HostAdapter> adapter,
                                             std::shared_ptr<const ir::Module> module,
                                             Variables& managed) {
  auto loaded = std::make_shared<HostModule>(std::move(adapter), std::move(module), managed);
  for (const auto& [name, memory] : loaded->variables()) {
    if (memory->kind() == MemoryKind::Managed) {
      managed.emplace(name, memory);
    }
  }
  return loaded;
}

std::shared_ptr<const DeviceFunction> borrowFunction(const Kernel& kernel) {
  return std::make_shared<HostFunction>(nullptr, kernel);
}

const Kernel& kernelOf(const DeviceFunction& function) {
  return static_cast<const HostFunction&>(function).kernel();
}

}  // namespace ocelot::executive
