#include "ocelot/runtime/capture/hooks.h"

#include <unistd.h>

#include <cstdlib>

#include "ocelot/runtime/capture/rewrites.h"
#include "ocelot/runtime/capture/session.h"
#include "ocelot/runtime/context.h"
#include "ocelot/runtime/program.h"

namespace ocelot::runtime::capture {
namespace {

using executive::Marker;

/// Never destroyed.
std::atomic<Session*> theSession = nullptr;
pid_t sessionProcess = 0;

class WatchedQueue final : public executive::Queue {
 public:
  WatchedQueue(Session& session, Context& context, std::unique_ptr<Queue> queue)
      : session_(session), context_(context.shared_from_this()), queue_(std::move(queue)) {
    session_.traffic().enrol(*queue_);
  }
  ~WatchedQueue() override { session_.traffic().retire(*queue_); }

  void submit(executive::Command command, executive::Completion completion) override {
    if (auto* launch = std::get_if<executive::LaunchCommand>(&command)) {
      return session_.launch(*context_, *queue_, std::move(*launch), completion);
    }
    const bool isOpenEnded = std::holds_alternative<executive::HostCommand>(command) ||
                             std::holds_alternative<executive::WaitValueCommand>(command);
    session_.traffic().submit(*queue_, std::move(command), completion, isOpenEnded);
  }
  std::shared_ptr<const Marker> mark(bool timed) override { return queue_->mark(timed); }
  bool idle() const override { return queue_->idle(); }
  std::shared_ptr<const Marker> end() override { return queue_->end(); }
  void prefetch(const executive::Region& start, uint64_t bytes,
                const executive::Adapter* place) override {
    queue_->prefetch(start, bytes, place);
  }

 private:
  Session& session_;
  std::shared_ptr<Context> context_;
  std::unique_ptr<Queue> queue_;
};

}  // namespace

void prepare(const Configuration& configuration) {
  const Settings& settings = configuration.capturing;
  if (settings.saved != generators::Selection() && settings.folder.empty()) {
    throw hydrazine::Error("launches are chosen for capture, but no folder; add --capture DIR");
  }
  if (settings.verified != generators::Selection() && !configuration.verifyOn) {
    throw hydrazine::Error("launches are chosen to verify, but no device; add --verify DEVICE");
  }
  if (!settings.folder.empty()) setenv("OCELOT_CAPTURE", Folder(settings).path().c_str(), 1);
}

void start(const Configuration& configuration) {
  if (configuration.capturing.folder.empty() && !configuration.verifyOn) return;
  sessionProcess = getpid();
  theSession = new Session(configuration);
}

int finish(int status) {
  return theSession && sessionProcess == getpid() ? theSession.load()->finish(status) : status;
}

std::unique_ptr<executive::Queue> openQueue(Context& context, int priority) {
  auto queue = context.device().createQueue(priority);
  Session* session = theSession;
  if (!session) return queue;
  return std::make_unique<WatchedQueue>(*session, context, std::move(queue));
}

void annotate(ir::Module& module) {
  if (theSession) addFunctionTable(module);
}

void noteFunction(const std::shared_ptr<const executive::DeviceFunction>& function,
                  Program& program, const std::shared_ptr<executive::DeviceModule>& loaded) {
  Session* session = theSession;
  if (!session) return;
  try {
    session->noteFunction(function, program.code(), loaded);
  } catch (const StatusError&) {
    // It has no PTX, which is said if it is launched.
  }
}

void noteCondition(const std::shared_ptr<const executive::Memory>& word) {
  if (Session* session = theSession) session->noteCondition(word);
}

}  // namespace ocelot::runtime::capture
