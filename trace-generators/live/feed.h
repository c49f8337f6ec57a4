#pragma once

#include <atomic>
#include <memory>

#include "ocelot/trace/follower.h"
#include "trace-generators/live/code_cache.h"
#include "trace-generators/pipeline.h"

namespace ocelot::generators {

/// Shows a pipeline the launches of the running program, and closes it when that exits. If results
/// have been lost, an exit status of 0 becomes 1.
class Feed : public trace::Follower {
 public:
  Feed(std::unique_ptr<Pipeline> pipeline, CodeCache& kernels, uint32_t process)
      : pipeline_(std::move(pipeline)), kernels_(kernels), process_(process) {}

  bool looksInside(const trace::LaunchEvent& launch) override;
  void launchBegin(const trace::LaunchEvent& launch) override;
  void launchEnd(const trace::LaunchEvent& launch) override;
  void blockEnd(const trace::BlockEvent& block) override;
  trace::InstructionSink& sink() override;
  int processExit(int status) override;

 private:
  /// Runs a step of a generator where no exception may get out.
  template <typename Step>
  void guard(Step step);

  std::unique_ptr<Pipeline> pipeline_;
  CodeCache& kernels_;
  uint32_t process_;
  std::atomic<bool> failed_ = false;
};

}  // namespace ocelot::generators
