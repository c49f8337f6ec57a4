#include "ocelot/devices/emulator/emulator.h"

#include <map>
#include <mutex>
#include <shared_mutex>
#include <unordered_map>

#include "ocelot/devices/emulator/decoder.h"
#include "ocelot/devices/emulator/interpreter.h"
#include "ocelot/executive/lane_copy.h"

namespace ocelot::emulator {
namespace {

using executive::Frame;
using executive::Kernel;
using executive::Preparation;

class Routine final : public executive::Routine {
 public:
  Routine(const Kernel& kernel, const executive::BoundFunction& bound, bool observed)
      : program_(decode(kernel, bound.code, observed ? Sharing::None : Sharing::ByLiveness)),
        interpret_(observed ? interpretObserved : interpret) {
    function = &bound;
    program_.symbols = &bound.symbols;
    frameBytes = program_.frameBytes;
    mailboxOffset = program_.mailboxOffset;
    points = program_.points;
  }

  void resume(executive::Group& group, Frame& frame) const override {
    interpret_(program_, group, frame);
  }

  /// Every register has room for each lane's own value, so any two frames can be merged.
  bool merge(Frame& into, const Frame& from, bool commit) const override {
    if (!commit) return true;
    for (const RegisterLayout::Bank& bank : program_.registers.banks) {
      for (size_t array = 0; array < bank.arrays; ++array) {
        const size_t offset = bank.offset + array * bank.laneBytes * kWarpSize;
        executive::copyLanes(reinterpret_cast<std::byte*>(&into) + offset,
                             reinterpret_cast<const std::byte*>(&from) + offset, bank.laneBytes,
                             from.active);
      }
    }
    return true;
  }

 private:
  Program program_;
  decltype(&interpret) interpret_;
};

class Executable final : public executive::Executable {
 public:
  Executable(const Kernel& kernel, Preparation preparation, bool observed)
      : kernel_(kernel),
        preparation_(preparation),
        observed_(observed),
        entry_(kernel, kernel.entry(preparation), observed) {}

  executive::Grouping grouping() const override { return {}; }
  const Routine& entry() override { return entry_; }

  const Routine& callee(uint32_t function) override {
    {
      const std::shared_lock lock(mutex_);
      if (const auto found = callees_.find(function); found != callees_.end()) return found->second;
    }
    const executive::BoundFunction& bound = kernel_.function(function, preparation_);
    const std::lock_guard lock(mutex_);
    return callees_.try_emplace(function, kernel_, bound, observed_).first->second;
  }

 private:
  const Kernel& kernel_;
  Preparation preparation_;
  bool observed_;
  Routine entry_;
  std::shared_mutex mutex_;
  std::unordered_map<uint32_t, Routine> callees_;
};

class Engine final : public executive::Engine {
 public:
  explicit Engine(const Settings& settings) : settings_(settings) {}

  std::shared_ptr<executive::Executable> prepare(const executive::Launch& launch) override {
    const bool observed = !launch.observers.empty();
    const Preparation preparation =
        settings_.optimise && !observed ? Preparation::Optimised : Preparation::Faithful;
    const std::lock_guard lock(mutex_);
    std::shared_ptr<Executable>& executable = executables_[{launch.kernel, observed}];
    if (!executable)
      executable = std::make_shared<Executable>(*launch.kernel, preparation, observed);
    return executable;
  }

  void forget(const Kernel& kernel) override {
    const std::lock_guard lock(mutex_);
    for (const bool observed : {false, true}) executables_.erase({&kernel, observed});
  }

 private:
  Settings settings_;
  std::mutex mutex_;
  /// By kernel, and whether it is observed.
  std::map<std::pair<const Kernel*, bool>, std::shared_ptr<Executable>> executables_;
};

}  // namespace

std::unique_ptr<executive::Engine> createEngine(const Settings& settings) {
  return std::make_unique<Engine>(settings);
}

}  // namespace ocelot::emulator
