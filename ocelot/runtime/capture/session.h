#pragma once

#include "ocelot/runtime/capture/folder.h"
#include "ocelot/runtime/capture/kernel_facts.h"
#include "ocelot/runtime/capture/snapshot.h"
#include "ocelot/runtime/capture/traffic.h"
#include "ocelot/runtime/capture/verifier.h"

namespace ocelot::runtime::capture {

/// The exit status of a program that succeeds, but whose devices differ.
constexpr int kDifferenceStatus = 67;
/// The same if a capture could not be written or a launch not be verified.
constexpr int kIncompleteStatus = 68;

/// Runs each chosen launch alone, between two looks at memory. Thread-safe.
class Session {
 public:
  /// Throws `hydrazine::Error`.
  explicit Session(const Configuration& configuration);

  Traffic& traffic() { return traffic_; }

  void noteFunction(const std::shared_ptr<const executive::DeviceFunction>& function,
                    std::shared_ptr<const ir::Module> module,
                    const std::shared_ptr<executive::DeviceModule>& loaded);
  void noteCondition(const std::shared_ptr<const executive::Memory>& word);

  /// `Queue::submit`. Whatever goes wrong with the capture, the launch is made.
  void launch(Context& context, executive::Queue& queue, executive::LaunchCommand command,
              executive::Completion completion);

  int finish(int status);

 private:
  /// A module, printed when it is first captured.
  struct Code {
    std::shared_ptr<const ir::Module> module;
    std::optional<Packed> ptx;
  };

  /// What is known of a function.
  struct Origin {
    std::weak_ptr<const executive::DeviceFunction> function;
    std::shared_ptr<Code> code;
    std::weak_ptr<executive::DeviceModule> loaded;
    KernelFacts facts;
    /// One of its launches has outlasted the patience.
    bool hasWaited = false;
  };

  class ChosenLaunch;

  std::shared_ptr<Origin> originOf(const executive::DeviceFunction& function);
  std::vector<MemoryPort::MemoryHandle> conditions();

  Settings settings_;
  Traffic traffic_;
  std::optional<Folder> folder_;
  std::optional<Verifier> verifier_;

  std::mutex mutex_;
  std::map<const executive::DeviceFunction*, std::shared_ptr<Origin>> origins_;
  std::vector<std::weak_ptr<const executive::Memory>> conditions_;
  /// Used only while the traffic stands still.
  std::set<std::string> saidOmissions_;

  std::atomic<uint64_t> launches_ = 0;
  std::atomic<uint64_t> saved_ = 0;
  std::atomic<uint64_t> unsaved_ = 0;
  std::atomic<uint64_t> agreed_ = 0;
  std::atomic<uint64_t> unverified_ = 0;
  /// Each of these ends its part of the work.
  std::atomic<bool> cannotSave_ = false;
  std::atomic<bool> cannotVerify_ = false;
  std::atomic<bool> differs_ = false;
};

}  // namespace ocelot::runtime::capture
