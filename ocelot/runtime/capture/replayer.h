#pragma once

#include "ocelot/runtime/capture/stage.h"
#include "ocelot/runtime/capture/verdict.h"

namespace ocelot::runtime {
class VisibleDevice;
}

namespace ocelot::runtime::capture {

/// Runs captured launches on one device, one after another.
class Replayer {
 public:
  Replayer(VisibleDevice& device, Tolerance tolerance) : device_(device), tolerance_(tolerance) {}
  Replayer(const Replayer&) = delete;
  ~Replayer() { closeContext(); }

  /// `claim` holds the capture's pages. Throws if the launch cannot be made.
  Verdict replay(const CaptureReader& capture, AddressClaim& claim);

 private:
  /// A module's code, and its loads by the addresses of its functions and variables.
  struct KnownModule {
    std::shared_ptr<const ir::Module> code;
    std::map<std::vector<uint64_t>, StagedModule> loads;
  };

  void openContext(const LaunchRecord& record);
  void closeContext();
  StagedModule moduleOf(const CaptureReader& capture, const AddressClaim& claim);
  executive::Status launch(const LaunchRecord& record, const StagedModule& module);
  Verdict judge(const CaptureReader& capture, executive::Status status, Stage& stage,
                const StagedModule& module) const;

  VisibleDevice& device_;
  Tolerance tolerance_;
  std::shared_ptr<Context> context_;
  std::optional<MemoryPort> port_;
  /// By stored PTX.
  std::map<std::string, KnownModule, std::less<>> modules_;
};

}  // namespace ocelot::runtime::capture
