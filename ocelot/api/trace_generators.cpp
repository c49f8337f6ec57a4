#include <map>
#include <mutex>

#include "ocelot/api/boundary.h"
#include "ocelot/api/ocelot.h"
#include "ocelot/runtime/observers.h"
#include "ocelot/runtime/tracing.h"
#include "trace-generators/live/feed.h"
#include "trace-generators/user_generator.h"

namespace ocelot {
namespace {

class ProgramFeed final : public generators::Feed {
 public:
  ProgramFeed(std::shared_ptr<generators::Consumer> consumer, bool persistent)
      : Feed(pipelineOf(std::move(consumer)), runtime::launchedKernels(), 0),
        persistent_(persistent) {}

  /// The launch that is being submitted keeps its observers.
  void submitted(const trace::SubmissionEvent& submission) override {
    if (submission.isLaunch && !persistent_) runtime::removeObserver(*this);
  }

 private:
  static std::unique_ptr<generators::Pipeline> pipelineOf(
      std::shared_ptr<generators::Consumer> consumer) {
    auto pipeline = std::make_unique<generators::Pipeline>();
    pipeline->add(std::move(consumer));
    return pipeline;
  }

  bool persistent_;
};

/// Both last while the generator is added, or a launch that is to be shown to it has not ended.
struct Attachment {
  std::weak_ptr<generators::Consumer> consumer;
  std::weak_ptr<ProgramFeed> feed;

  void detach() const {
    if (const auto observer = feed.lock()) runtime::removeObserver(*observer);
  }
};

std::mutex attachmentMutex;

/// Never destroyed, since the program's own static destructors may remove generators.
std::map<trace::TraceGenerator*, Attachment>& attachments() {
  static auto& all = *new std::map<trace::TraceGenerator*, Attachment>;
  return all;
}

}  // namespace

void addTraceGenerator(trace::TraceGenerator& generator, bool persistent) {
  const std::lock_guard lock(attachmentMutex);
  std::erase_if(attachments(), [](const auto& entry) { return entry.second.consumer.expired(); });
  Attachment& attachment = attachments()[&generator];
  std::shared_ptr<generators::Consumer> consumer = attachment.consumer.lock();
  if (!consumer) consumer = generators::shareGenerator({std::shared_ptr<void>(), &generator});
  attachment.detach();
  const auto feed = std::make_shared<ProgramFeed>(consumer, persistent);
  attachment = {consumer, feed};
  runtime::addObserver(feed);
}

void removeTraceGenerator(trace::TraceGenerator& generator) {
  std::unique_lock lock(attachmentMutex);
  if (const auto found = attachments().find(&generator); found != attachments().end()) {
    found->second.detach();
  }
  lock.unlock();
  api::guarded(api::awaitLaunches);
}

void clearTraceGenerators() {
  std::unique_lock lock(attachmentMutex);
  for (const auto& [generator, attachment] : attachments()) attachment.detach();
  lock.unlock();
  api::guarded(api::awaitLaunches);
}

}  // namespace ocelot
