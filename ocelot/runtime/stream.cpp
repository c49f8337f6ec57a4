#include "ocelot/runtime/stream.h"

#include "ocelot/runtime/allocations.h"
#include "ocelot/runtime/context.h"
#include "ocelot/runtime/event.h"
#include "ocelot/runtime/memory_pool.h"
#include "ocelot/runtime/module.h"
#include "ocelot/runtime/thread_state.h"

namespace ocelot::runtime {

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
      queue_(context_->device().createQueue(priority)) {}

void Stream::enqueue(Operation operation, Completion completion) {
  for (auto& end : context_->implicitDependencies(*this)) {
    queue_->submit(executive::WaitCommand{std::move(end)}, Completion::Queued);
  }
  std::visit([&](auto& alternative) { start(alternative, completion); }, operation);
  if (completion == Completion::Ended) {
    context_->collect();
  }
}

void Stream::enqueueHostFunction(std::function<void(Status)> function) {
  enqueue(executive::HostCommand{[function = std::move(function)](Status status) {
    ThreadState::get().inHostFunction = true;
    function(status);
    ThreadState::get().inHostFunction = false;
  }});
}

void Stream::start(LaunchOperation& launch, Completion completion) {
  queue_->submit(
      executive::LaunchCommand{launch.function->code(), launch.shape, std::move(launch.parameters)},
      completion);
}

void Stream::start(RecordOperation& record, Completion /*completion*/) {
  record.event->setMarker(queue_->mark(record.event->isTimed()));
}

void Stream::start(WaitOperation& wait, Completion completion) {
  if (auto marker = wait.event->marker(); marker && !marker->reached()) {
    queue_->submit(executive::WaitCommand{std::move(marker)}, completion);
  }
}

void Stream::start(AllocateOperation& allocate, Completion /*completion*/) {
  *allocate.address = allocate.pool->allocate(*this, allocate.bytes);
}

void Stream::start(FreeOperation& free, Completion completion) {
  const auto allocation = Allocations::instance().remove(free.address, {MemoryKind::Device});
  queue_->submit(executive::ReleaseCommand{allocation->memory}, completion);
  if (allocation->pool) {
    allocation->pool->takeBack(*allocation, this);
  }
}

std::vector<std::shared_ptr<const executive::Marker>> Stream::unfinishedWork() {
  std::vector<std::shared_ptr<const executive::Marker>> ends;
  if (kind_ == Kind::Legacy) {
    ends = context_->implicitDependencies(*this);
  }
  if (!queue_->idle()) {
    ends.push_back(queue_->mark(false));
  }
  return ends;
}

bool Stream::query() {
  if (!unfinishedWork().empty()) {
    return false;
  }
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
