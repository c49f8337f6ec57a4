#include "ocelot/runtime/stream.h"

#include <algorithm>

#include "ocelot/executive/observation.h"
#include "ocelot/runtime/allocations.h"
#include "ocelot/runtime/capture/hooks.h"
#include "ocelot/runtime/context.h"
#include "ocelot/runtime/event.h"
#include "ocelot/runtime/graph/capture.h"
#include "ocelot/runtime/graph/graph_memory.h"
#include "ocelot/runtime/memory_pool.h"
#include "ocelot/runtime/module.h"
#include "ocelot/runtime/sharing/semaphore.h"
#include "ocelot/runtime/thread_state.h"

namespace ocelot::runtime {
namespace {

executive::HostCommand asHostFunction(std::function<void(Status)> function) {
  return {[function = std::move(function)](Status status) {
    executive::Turn::tellHost();
    ThreadState::get().inHostFunction = true;
    function(status);
    ThreadState::get().inHostFunction = false;
  }};
}

}  // namespace

executive::HostCommand commandFor(const CallOperation& call) {
  return asHostFunction([call](Status status) {
    if (status == Status::Success) {
      call.function(call.data);
    }
  });
}

std::shared_ptr<Stream> Stream::resolve(Handle handle) {
  const ThreadState& thread = ThreadState::get();
  if (handle == kPerThreadStream || (handle == 0 && thread.perThreadDefaultStream)) {
    return usableContext()->perThreadStream();
  }
  if (handle == 0 || handle == kLegacyStream) {
    return usableContext()->legacyStream();
  }
  std::shared_ptr<Stream> stream = find<Stream>(handle);
  stream->context().checkUsable();
  return stream;
}

Stream::Stream(std::shared_ptr<Context> context, Kind kind, int priority)
    : context_(std::move(context)),
      kind_(kind),
      priority_(priority),
      queue_(capture::openQueue(*context_, priority)) {}

void Stream::enqueue(Operation operation, Completion completion) {
  if (captureOperation(*this, operation, completion)) {
    return;
  }
  for (auto& end : context_->implicitDependencies(*this)) {
    queue_->submit(executive::WaitCommand{std::move(end)}, Completion::Queued);
  }
  std::visit([&](auto& alternative) { start(alternative, completion); }, operation);
  if (completion == Completion::Ended) {
    context_->collect();
  }
}

void Stream::enqueueHostFunction(std::function<void(Status)> function) {
  enqueue(asHostFunction(std::move(function)));
}

void Stream::start(LaunchOperation& launch, Completion completion) {
  queue_->submit(
      executive::LaunchCommand{launch.function->code(), launch.shape, std::move(launch.parameters)},
      completion);
}

void Stream::start(RecordOperation& record, Completion /*completion*/) {
  require(!record.external, Status::IllegalState);
  record.event->record(*queue_);
}

void Stream::start(WaitOperation& wait, Completion completion) {
  require(!wait.external, Status::IllegalState);
  require(!wait.event->capturedPoint());
  waitIn(*queue_, wait.event->marker(), completion);
}

void Stream::start(AllocateOperation& allocate, Completion /*completion*/) {
  *allocate.address = allocate.pool->allocate(*this, allocate.bytes);
  announceIn(*queue_, &trace::Observer::allocatedInStream, *allocate.address, allocate.bytes);
}

void Stream::start(FreeOperation& free, Completion completion) {
  if (const auto ofGraph = GraphAllocation::at(free.address)) {
    return ofGraph->free(queue_.get());
  }
  const auto allocation = Allocations::instance().remove(free.address, {MemoryKind::Device});
  announceIn(*queue_, &trace::Observer::freedInStream, free.address, allocation->bytes);
  queue_->submit(executive::ReleaseCommand{allocation->memory}, completion);
  if (allocation->pool) {
    allocation->pool->takeBack(*allocation, this);
  }
}

void Stream::start(CallOperation& call, Completion completion) {
  queue_->submit(commandFor(call), completion);
}

void Stream::start(SignalOperation& signal, Completion completion) {
  queue_->submit(commandFor(signal), completion);
}

void Stream::start(AwaitOperation& await, Completion completion) {
  queue_->submit(commandFor(await, *context_), completion);
}

void Stream::start(QueueOperation& work, Completion /*completion*/) { work.submit(*queue_); }

std::vector<std::shared_ptr<const executive::Marker>> Stream::unfinishedWork() {
  checkWaitFor(*this);
  std::vector<std::shared_ptr<const executive::Marker>> ends;
  if (kind_ == Kind::Legacy) {
    ends = context_->implicitDependencies(*this);
  }
  if (auto end = endOf(*queue_)) {
    ends.push_back(std::move(end));
  }
  return ends;
}

bool Stream::query() {
  const auto ends = unfinishedWork();
  if (!std::ranges::all_of(ends, &executive::Marker::reached)) {
    return false;
  }
  // Observers learn from this that the host knows. A GPU would write out its kernels' output.
  if (executive::Observers::exist()) std::ranges::for_each(ends, &executive::Marker::wait);
  context_->checkLaunches();
  return true;
}

void Stream::synchronize() {
  for (const auto& end : unfinishedWork()) {
    end->wait();
  }
  context_->collect();
}

Stream::Hints Stream::hints() const {
  const std::lock_guard lock(mutex_);
  return hints_;
}

void Stream::setHints(const Hints& changes) {
  const std::lock_guard lock(mutex_);
  for (const auto& [attribute, value] : changes) {
    hints_[attribute] = value;
  }
}

}  // namespace ocelot::runtime
