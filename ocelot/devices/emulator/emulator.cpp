#include "ocelot/devices/emulator/emulator.h"

#include <map>
#include <mutex>
#include <unordered_map>

#include "ocelot/devices/emulator/decoder.h"
#include "ocelot/devices/emulator/interpreter.h"
#include "ocelot/executive/lane_copy.h"
#include "ocelot/trace/follower.h"

namespace ocelot::emulator {
namespace {

using executive::Frame;
using executive::Kernel;
using executive::Preparation;

using Loop = decltype(&interpret);

Loop loopFor(const executive::Launch& launch) {
  if (launch.observers.empty()) return interpret;
  const bool isFollowed =
      launch.observers.size() == 1 && dynamic_cast<trace::Follower*>(launch.observers.front());
  return isFollowed ? interpretFollowed : interpretObserved;
}

class Routine final : public executive::Routine {
 public:
  Routine(const Kernel& kernel, const executive::BoundFunction& bound, Loop loop)
      : program_(decode(kernel, bound.code,
                        loop == interpretObserved ? Sharing::None : Sharing::ByLiveness)),
        interpret_(loop) {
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
  Loop interpret_;
};

class Executable final : public executive::Executable {
 public:
  Executable(const Kernel& kernel, Preparation preparation, Loop loop)
      : kernel_(kernel),
        preparation_(preparation),
        loop_(loop),
        entry_(kernel, kernel.entry(preparation), loop) {}

  executive::Grouping grouping() const override { return {}; }
  const Routine& entry() override { return entry_; }

  const Routine& callee(uint32_t function) override {
    const executive::BoundFunction& bound = kernel_.function(function, preparation_);
    const std::lock_guard lock(mutex_);
    return callees_.try_emplace(function, kernel_, bound, loop_).first->second;
  }

 private:
  const Kernel& kernel_;
  Preparation preparation_;
  Loop loop_;
  Routine entry_;
  std::mutex mutex_;
  std::unordered_map<uint32_t, Routine> callees_;
};

class Engine final : public executive::Engine {
 public:
  explicit Engine(const Settings& settings) : settings_(settings) {}

  std::shared_ptr<executive::Executable> prepare(const executive::Launch& launch) override {
    const Loop loop = loopFor(launch);
    const Preparation preparation =
        settings_.optimise && loop == interpret ? Preparation::Optimised : Preparation::Faithful;
    const std::lock_guard lock(mutex_);
    std::shared_ptr<Executable>& executable = executables_[launch.kernel][loop];
    if (!executable) executable = std::make_shared<Executable>(*launch.kernel, preparation, loop);
    return executable;
  }

  void forget(const Kernel& kernel) override {
    const std::lock_guard lock(mutex_);
    executables_.erase(&kernel);
  }

 private:
  Settings settings_;
  std::mutex mutex_;
  std::map<const Kernel*, std::map<Loop, std::shared_ptr<Executable>>> executables_;
};

}  // namespace

std::unique_ptr<executive::Engine> createEngine(const Settings& settings) {
  return std::make_unique<Engine>(settings);
}

}  // namespace ocelot::emulator
