#include <algorithm>
#include <mutex>
#include <unordered_map>

#include "ocelot/devices/cpu/compiler.h"
#include "ocelot/devices/cpu/trap.h"
#include "ocelot/executive/device_services.h"

namespace ocelot::cpu {
namespace {

using executive::Kernel;
using executive::Preparation;
using executive::Routine;

/// One variant of a kernel. Each function is compiled when it first runs.
class CompiledKernel final : public executive::Executable {
 public:
  CompiledKernel(Compiler& compiler, const Kernel& kernel, const PointerParameters& pointers,
                 const Variant& variant)
      : compiler_(compiler),
        kernel_(kernel),
        pointers_(pointers),
        variant_(variant),
        entry_(compile(kernel.entry(Preparation::Optimised))) {}

  executive::Grouping grouping() const override { return variant_.grouping; }
  const Routine& entry() override { return *entry_; }

  const Routine& callee(uint32_t function) override {
    const std::lock_guard lock(mutex_);
    std::unique_ptr<Routine>& routine = callees_[function];
    if (!routine) routine = compile(kernel_.function(function, Preparation::Optimised));
    return *routine;
  }

  const Variant& variant() const { return variant_; }

 private:
  std::unique_ptr<Routine> compile(const executive::BoundFunction& function) {
    const Plan plan(kernel_, function, variant_, pointers_, compiler_.settings().watchesTime);
    return std::make_unique<CompiledRoutine>(function, plan, compiler_.compile(plan));
  }

  Compiler& compiler_;
  const Kernel& kernel_;
  const PointerParameters& pointers_;
  Variant variant_;
  std::unique_ptr<Routine> entry_;
  std::mutex mutex_;
  std::unordered_map<uint32_t, std::unique_ptr<Routine>> callees_;
};

/// The variants of one kernel.
class Variants {
 public:
  std::shared_ptr<CompiledKernel> prepare(Compiler& compiler, const executive::Launch& launch,
                                          GlobalMemory memory) {
    const std::lock_guard lock(mutex_);
    if (!chooser_) chooser_.emplace(*launch.kernel, compiler.vectorUnit());
    Variant variant = chooser_->choose(launch, memory, true);
    if (auto known = find(variant)) return known;
    if (compiled_.size() >= kMostShapes) {
      variant = chooser_->choose(launch, memory, false);
      if (auto known = find(variant)) return known;
    }
    return compiled_.emplace_back(
        std::make_shared<CompiledKernel>(compiler, *launch.kernel, chooser_->pointers(), variant));
  }

 private:
  std::shared_ptr<CompiledKernel> find(const Variant& variant) const {
    const auto found = std::ranges::find(compiled_, variant, &CompiledKernel::variant);
    return found == compiled_.end() ? nullptr : *found;
  }

  std::mutex mutex_;
  std::optional<VariantChooser> chooser_;
  std::vector<std::shared_ptr<CompiledKernel>> compiled_;
};

class CpuEngine final : public executive::Engine {
 public:
  explicit CpuEngine(const Settings& settings) : compiler_(settings) { Trap::install(); }

  std::shared_ptr<executive::Executable> prepare(const executive::Launch& launch) override {
    const GlobalMemory memory = compiler_.settings().hostPointers       ? GlobalMemory::Unchecked
                                : launch.services->hasScatteredMemory() ? GlobalMemory::Scattered
                                                                        : GlobalMemory::DeviceRange;
    std::unique_lock lock(mutex_);
    Variants& variants = kernels_[launch.kernel];
    lock.unlock();
    return variants.prepare(compiler_, launch, memory);
  }

  void forget(const Kernel& kernel) override {
    const std::lock_guard lock(mutex_);
    kernels_.erase(&kernel);
  }

 private:
  Compiler compiler_;
  std::mutex mutex_;
  std::unordered_map<const Kernel*, Variants> kernels_;
};

}  // namespace
}  // namespace ocelot::cpu

extern "C" [[gnu::visibility("default")]] ocelot::executive::Engine* ocelotCreateCpuEngine(
    const ocelot::cpu::Settings& settings) {
  return new ocelot::cpu::CpuEngine(settings);
}
