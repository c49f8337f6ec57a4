#include "ocelot/runtime/graph/capture.h"

#include <algorithm>
#include <atomic>
#include <thread>
#include <utility>

#include "ocelot/runtime/context.h"
#include "ocelot/runtime/event.h"
#include "ocelot/runtime/graph/graph_memory.h"
#include "ocelot/runtime/memory_pool.h"

namespace ocelot::runtime {
namespace {

/// A stream's part in a capture.
struct Member {
  /// The stream's context, if its legacy stream would wait for the stream.
  const Context* blocks = nullptr;
  const Context* context = nullptr;
  /// What the next node depends on.
  std::vector<Link> ends;
  /// The same, as `captureInfo` last gave them out.
  std::vector<Handle> lentNodes;
  std::vector<EdgeData> lentEdges;

  void follow(std::span<const Link> more) {
    for (const Link& link : more) {
      if (std::ranges::count(ends, link.node, &Link::node) == 0) {
        ends.push_back(link);
      }
    }
  }
};

struct Capture {
  std::shared_ptr<Graph> graph;
  bool ownsGraph = false;
  Handle origin = 0;
  CaptureMode mode = CaptureMode::Global;
  std::thread::id thread = std::this_thread::get_id();
  uint64_t id = newHandle();
  bool invalidated = false;
  /// By stream.
  std::map<Handle, Member> members;
  /// Ends that the program has dropped on purpose, and that need not be joined.
  std::vector<Link> dropped;

  Member& join(const Stream& stream) {
    Member& member = members[stream.handle()];
    member.context = &stream.context();
    member.blocks = stream.kind() == Stream::Kind::Blocking ? member.context : nullptr;
    return member;
  }

  bool hasMember(const Context* Member::* role, const Context& context) const {
    return std::ranges::any_of(members,
                               [&](const auto& entry) { return entry.second.*role == &context; });
  }

  [[noreturn]] void refuse(Status status, const std::string& text = {}) {
    invalidated = true;
    fail(status, text);
  }
};

}  // namespace

struct CapturedPoint {
  std::weak_ptr<Capture> capture;
  std::vector<Link> ends;
};

namespace {

std::vector<std::shared_ptr<Capture>> captures;
/// Read without the lock, so that programs that capture nothing never take it.
std::atomic<bool> anyCapture = false;
thread_local CaptureMode threadMode = CaptureMode::Global;

void finish(const std::shared_ptr<Capture>& capture, bool succeeded) {
  if (capture->ownsGraph && !succeeded) {
    capture->graph->destroy();
  }
  std::erase(captures, capture);
  anyCapture = !captures.empty();
}

/// Takes the lock, and first ends the captures whose stream or graph has been destroyed.
std::unique_lock<std::recursive_mutex> lockCaptures() {
  auto lock = lockGraphs();
  for (const auto& capture : std::vector(captures)) {
    if (!findObject(capture->origin)) {
      finish(capture, false);
    } else if (!findObject(capture->graph->handle())) {
      capture->invalidated = true;
    }
  }
  return lock;
}

std::shared_ptr<Capture> captureOf(const Stream& stream) {
  const auto found = std::ranges::find_if(
      captures, [&](const auto& capture) { return capture->members.contains(stream.handle()); });
  return found == captures.end() ? nullptr : *found;
}

template <typename Conflicts>
void refuseAll(const Conflicts& conflicts, Status status, const char* text) {
  bool any = false;
  for (const auto& capture : captures) {
    if (conflicts(*capture)) {
      any = capture->invalidated = true;
    }
  }
  if (any) {
    fail(status, text);
  }
}

bool holdsUp(const Capture& capture, const Stream& stream) {
  return stream.kind() == Stream::Kind::Legacy &&
         capture.hasMember(&Member::blocks, stream.context());
}

void checkLegacyUse(const Stream& stream) {
  refuseAll([&](const Capture& capture) { return holdsUp(capture, stream); },
            Status::CaptureImplicit,
            "the legacy stream is used while a blocking stream is being captured");
}

bool isJoined(const Capture& capture) {
  std::vector<Link> ends = capture.dropped;
  std::ranges::copy(capture.members.at(capture.origin).ends, std::back_inserter(ends));
  const auto joined = capture.graph->withAncestors(ends);
  return std::ranges::all_of(capture.members, [&](const auto& entry) {
    return std::ranges::all_of(entry.second.ends, [&](const Link& end) {
      return joined.contains(end.node) || !findObject(end.node);
    });
  });
}

/// Makes a stream follow an event that was recorded in a capture, which it thereby joins.
void followCapturedEvent(const Stream& stream, const CapturedPoint& point) {
  const auto source = point.capture.lock();
  require(source != nullptr);
  if (stream.kind() == Stream::Kind::Legacy) {
    source->refuse(Status::CaptureImplicit, "the legacy stream cannot join a capture");
  }
  if (const auto own = captureOf(stream); own && own != source) {
    own->invalidated = true;
    source->refuse(Status::CaptureMerge, "a stream waits for an event of another capture");
  }
  require(!source->invalidated, Status::CaptureInvalidated);
  source->join(stream).follow(point.ends);
}

/// Turns the operations of one stream into nodes.
struct Recorder {
  Stream& stream;
  const std::shared_ptr<Capture>& capture;
  Member& member;

  void add(Action action) const {
    member.ends = {{capture->graph->add(std::move(action), member.ends).handle()}};
  }

  void operator()(LaunchOperation& launch) const {
    add(KernelAction{std::move(launch), stream.context().shared_from_this(), stream.hints()});
  }
  void operator()(executive::CopyCommand& copy) const { add(CopyAction{std::move(copy)}); }
  void operator()(executive::FillCommand& fill) const {
    // Only a write of one word has elements this wide.
    add(fill.valueBytes == sizeof(uint64_t) ? WordsAction{{fill}} : Action(fill));
  }
  void operator()(executive::WaitValueCommand& wait) const { add(WordsAction{{wait}}); }
  void operator()(CallOperation& call) const { add(call); }
  void operator()(SignalOperation& signal) const { add(signal); }
  void operator()(AwaitOperation& await) const { add(await); }

  void operator()(RecordOperation& record) const {
    if (record.external) {
      return add(record);
    }
    record.event->setCapturedPoint(
        std::make_shared<CapturedPoint>(CapturedPoint{capture, member.ends}));
  }
  void operator()(WaitOperation& wait) const {
    if (wait.external) {
      add(wait);
    } else if (wait.event->marker()) {
      capture->refuse(Status::CaptureIsolation,
                      "a stream that is being captured waits for work outside the capture");
    }
  }

  void operator()(AllocateOperation& allocate) const {
    const auto context = stream.context().nearestOn(allocate.pool->device());
    const AllocateAction action =
        GraphMemory::makeAllocation(*capture->graph, member.ends, *context, allocate.bytes);
    add(action);
    *allocate.address = action.allocation->address();
  }
  void operator()(FreeOperation& free) const {
    add(GraphMemory::makeFree(*capture->graph, free.address));
  }

  void operator()(executive::HostCommand& /*callback*/) const {
    capture->refuse(Status::CaptureUnsupported,
                    "a stream callback cannot be captured: use cudaLaunchHostFunc");
  }
  void operator()(QueueOperation& /*launch*/) const {
    capture->refuse(Status::CaptureUnsupported, "the launch of a graph cannot be captured");
  }
};

}  // namespace

void beginCapture(Stream& stream, CaptureMode mode, std::shared_ptr<Graph> graph,
                  std::vector<Link> dependencies) {
  require(stream.kind() != Stream::Kind::Legacy, Status::CaptureUnsupported);
  const auto lock = lockCaptures();
  require(!captureOf(stream), Status::IllegalState);
  for (const Link& dependency : dependencies) {
    graph->node(dependency.node);
  }
  const auto capture = std::make_shared<Capture>();
  capture->ownsGraph = graph == nullptr;
  capture->graph = graph ? std::move(graph) : Graph::create();
  capture->origin = stream.handle();
  capture->mode = mode;
  capture->join(stream).follow(dependencies);
  captures.push_back(capture);
  anyCapture = true;
}

Handle endCapture(Stream& stream) {
  const auto lock = lockCaptures();
  const auto capture = captureOf(stream);
  require(capture != nullptr, Status::IllegalState);
  if (capture->origin != stream.handle()) {
    capture->refuse(Status::CaptureUnmatched);
  }
  Status status = Status::Success;
  if (capture->mode != CaptureMode::Relaxed && capture->thread != std::this_thread::get_id()) {
    status = Status::CaptureWrongThread;
  } else if (capture->invalidated) {
    status = Status::CaptureInvalidated;
  } else if (!isJoined(*capture)) {
    status = Status::CaptureUnjoined;
  }
  finish(capture, status == Status::Success);
  require(status == Status::Success, status);
  return capture->graph->handle();
}

bool isBeingCaptured(const Graph& graph) {
  const auto lock = lockCaptures();
  return std::ranges::any_of(captures, [&](const auto& c) { return c->graph.get() == &graph; });
}

CaptureMode exchangeCaptureMode(CaptureMode mode) { return std::exchange(threadMode, mode); }

CaptureInfo captureInfo(Stream& stream) {
  if (!anyCapture) {
    return {};
  }
  const auto lock = lockCaptures();
  require(std::ranges::none_of(captures, [&](const auto& c) { return holdsUp(*c, stream); }),
          Status::CaptureImplicit);
  const auto capture = captureOf(stream);
  if (!capture || capture->invalidated) {
    return {capture ? CaptureStatus::Invalidated : CaptureStatus::None};
  }
  Member& member = capture->members.at(stream.handle());
  member.lentNodes.resize(member.ends.size());
  member.lentEdges.resize(member.ends.size());
  std::ranges::transform(member.ends, member.lentNodes.begin(), &Link::node);
  std::ranges::transform(member.ends, member.lentEdges.begin(), &Link::data);
  return {CaptureStatus::Active, capture->id, capture->graph->handle(), member.lentNodes,
          member.lentEdges};
}

void updateCaptureDependencies(Stream& stream, std::span<const Link> dependencies, bool replace) {
  const auto lock = lockCaptures();
  const auto capture = captureOf(stream);
  require(capture != nullptr, Status::IllegalState);
  require(!capture->invalidated, Status::CaptureInvalidated);
  for (const Link& dependency : dependencies) {
    capture->graph->node(dependency.node);
  }
  Member& member = capture->members.at(stream.handle());
  if (replace) {
    std::ranges::copy(std::exchange(member.ends, {}), std::back_inserter(capture->dropped));
  }
  member.follow(dependencies);
}

bool captureOperation(Stream& stream, Operation& operation, Completion completion) {
  if (!anyCapture) {
    return false;
  }
  const auto lock = lockCaptures();
  checkLegacyUse(stream);
  if (const auto* wait = std::get_if<WaitOperation>(&operation); wait && !wait->external) {
    if (const auto point = wait->event->capturedPoint()) {
      followCapturedEvent(stream, *point);
      return true;
    }
  }
  const auto capture = captureOf(stream);
  if (!capture) {
    return false;
  }
  require(!capture->invalidated, Status::CaptureInvalidated);
  // Launches ask to be waited for only under CUDA_LAUNCH_BLOCKING.
  if (completion != Completion::Queued && !std::holds_alternative<LaunchOperation>(operation)) {
    capture->refuse(Status::CaptureUnsupported, "a synchronous copy or fill cannot be captured");
  }
  std::visit(Recorder{stream, capture, capture->members.at(stream.handle())}, operation);
  return true;
}

void invalidateCapture(Stream& stream) {
  const auto lock = lockCaptures();
  if (const auto capture = captureOf(stream)) {
    capture->invalidated = true;
  }
}

void checkWaitFor(Stream& stream) {
  if (!anyCapture) {
    return;
  }
  const auto lock = lockCaptures();
  checkLegacyUse(stream);
  if (const auto capture = captureOf(stream)) {
    capture->refuse(Status::CaptureUnsupported,
                    "a stream is synchronised or queried while it is being captured");
  }
  checkUnsafeCall();
}

void checkWaitFor(const Event& event) {
  if (const auto point = event.capturedPoint()) {
    const auto lock = lockCaptures();
    const auto capture = point->capture.lock();
    require(capture != nullptr);
    capture->refuse(Status::CapturedEvent,
                    "an event that was recorded in a capture is synchronised or queried");
  }
  checkUnsafeCall();
}

void checkWaitFor(const Context& context) {
  if (!anyCapture) {
    return;
  }
  const auto lock = lockCaptures();
  refuseAll([&](const Capture& capture) { return capture.hasMember(&Member::context, context); },
            Status::CaptureUnsupported,
            "a device is synchronised while one of its streams is being captured");
}

void checkUnsafeCall() {
  if (!anyCapture || threadMode == CaptureMode::Relaxed) {
    return;
  }
  const auto forbids = [](const Capture& capture) {
    return capture.thread == std::this_thread::get_id()
               ? capture.mode != CaptureMode::Relaxed
               : capture.mode == CaptureMode::Global && threadMode == CaptureMode::Global;
  };
  const auto lock = lockCaptures();
  refuseAll(forbids, Status::CaptureUnsupported,
            "a call that allocates, frees, synchronises or queries is made during a stream "
            "capture, which only cudaStreamCaptureModeRelaxed allows");
}

}  // namespace ocelot::runtime
