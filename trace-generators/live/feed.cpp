#include "trace-generators/live/feed.h"

#include <utility>

#include "hydrazine/log.h"
#include "trace-generators/live/translator.h"

namespace ocelot::generators {
namespace {

using trace::KernelLaunch;

/// A launch that a thread is running, for one feed.
struct RunningLaunch {
  const Feed& feed;
  Translator translator;
  /// What the thread was running when this one began, for this feed or another.
  RunningLaunch* outer;
};

/// Owns the list. It is no smart pointer, since each use of that would test for its construction.
thread_local RunningLaunch* innermostLaunch = nullptr;

/// Where the list points to a feed's latest launch, or ends.
RunningLaunch*& linkTo(const Feed& feed) {
  RunningLaunch** link = &innermostLaunch;
  while (*link != nullptr && &(*link)->feed != &feed) link = &(*link)->outer;
  return *link;
}

KernelLaunch describeLaunch(const trace::LaunchEvent& launch, const MappedKernel& kernel,
                            uint32_t process) {
  return {.code = kernel.code(),
          .process = process,
          .number = launch.number,
          .child = launch.child,
          .device = launch.device,
          .stream = launch.order.point.stream,
          .grid = launch.grid,
          .block = launch.block,
          .cluster = launch.cluster,
          .dynamicSharedBytes = launch.dynamicSharedBytes};
}

}  // namespace

template <typename Step>
void Feed::guard(Step step) {
  try {
    step();
  } catch (const std::exception& error) {
    hydrazine::logErrorOnce(std::string("a trace generator has failed: ") + error.what());
    failed_ = true;
  }
}

bool Feed::looksInside(const trace::LaunchEvent& launch) {
  return pipeline_->needsEvents() && pipeline_->selects(launch.kernel->name, launch.number);
}

void Feed::launchBegin(const trace::LaunchEvent& launch) {
  if (!pipeline_->selects(launch.kernel->name, launch.number)) return;
  const auto kernel = kernels_.find(*launch.module, *launch.kernel);
  innermostLaunch = new RunningLaunch{
      *this, {kernel, describeLaunch(launch, *kernel, process_)}, innermostLaunch};
  guard([&] { innermostLaunch->translator.begin(*pipeline_); });
}

void Feed::launchEnd(const trace::LaunchEvent& launch) {
  if (!pipeline_->selects(launch.kernel->name, launch.number)) return;
  RunningLaunch*& link = linkTo(*this);
  const std::unique_ptr<RunningLaunch> ended(std::exchange(link, link->outer));
  guard([&] { ended->translator.end(launch.hasFailed); });
}

void Feed::blockEnd(const trace::BlockEvent& block) {
  linkTo(*this)->translator.endBlock(block.index);
}

trace::InstructionSink& Feed::sink() { return linkTo(*this)->translator; }

int Feed::processExit(int status) {
  const bool succeeded = pipeline_->close() && !failed_;
  return succeeded || status != 0 ? status : 1;
}

}  // namespace ocelot::generators
