#include "ocelot/runtime/context.h"

#include <algorithm>

#include "ocelot/executive/observation.h"
#include "ocelot/runtime/allocations.h"
#include "ocelot/runtime/block_counts.h"
#include "ocelot/runtime/graph/capture.h"
#include "ocelot/runtime/module.h"
#include "ocelot/runtime/platform.h"
#include "ocelot/runtime/program.h"
#include "ocelot/runtime/stream.h"
#include "ocelot/runtime/thread_state.h"

namespace ocelot::runtime {
namespace {

std::mutex openContextsMutex;
std::vector<std::shared_ptr<Context>> openContexts;
std::atomic<uint64_t> contextsMade = 0;

}  // namespace

std::shared_ptr<Context> Context::open(VisibleDevice& device, unsigned flags, Handle handle) {
  auto context = std::make_shared<Context>(device, handle);
  context->flags = flags;
  context->legacyStream_ =
      context->streams_.emplace_back(std::make_shared<Stream>(context, Stream::Kind::Legacy, 0));
  publish(context);
  const std::lock_guard lock(openContextsMutex);
  return openContexts.emplace_back(std::move(context));
}

std::vector<std::shared_ptr<Context>> Context::all() {
  const std::lock_guard lock(openContextsMutex);
  return openContexts;
}

void Context::drainAll() {
  for (const auto& context : all()) context->drain();
}

Context::Context(VisibleDevice& device, Handle handle)
    : Object(handle),
      id_(++contextsMade),
      visibleDevice_(device),
      device_(device.adapter().open()) {}

void Context::close() {
  collectBlockCounts(*this);
  device_->flushOutput();
  withdraw(*this);
  Allocations::instance().removeAllOf(handle());
  const std::scoped_lock lock(openContextsMutex, mutex_, moduleMutex_);
  std::erase(openContexts, shared_from_this());
  legacyStream_.reset();
  streams_.clear();
  retiredStreams_.clear();
  functions_.clear();
  modules_.clear();
}

std::shared_ptr<Context> Context::nearestOn(int device) {
  return visibleDevice_.ordinal() == device ? shared_from_this()
                                            : Platform::get().device(device).usePrimary();
}

void Context::checkUsable() const {
  const Status failure = device_->failure();
  if (failure != Status::Success) {
    device_->flushOutput();
    fail(failure);
  }
}

std::vector<std::shared_ptr<const executive::Marker>> Context::unfinishedWork() const {
  std::vector<std::shared_ptr<const executive::Marker>> ends;
  for (const auto& stream : streams()) {
    if (auto end = endOf(stream->queue())) {
      ends.push_back(std::move(end));
    }
  }
  return ends;
}

bool Context::isIdle() const {
  return std::ranges::all_of(streams(), [](const auto& stream) { return stream->queue().idle(); });
}

void Context::drain() {
  for (const auto& end : unfinishedWork()) {
    end->wait();
  }
}

void Context::synchronize() {
  checkWaitFor(*this);
  drain();
  collect();
}

void Context::collect() {
  visibleDevice_.trimPools();
  device_->flushOutput();
  checkLaunches();
}

void Context::checkLaunches() const {
  const Status status = device_->takeError();
  require(status == Status::Success, status);
}

std::shared_ptr<Stream> Context::createStream(bool blocking, int priority) {
  auto stream = std::make_shared<Stream>(
      shared_from_this(), blocking ? Stream::Kind::Blocking : Stream::Kind::NonBlocking,
      std::clamp(priority, Stream::kGreatestPriority, Stream::kLeastPriority));
  publish(stream, this);
  const std::lock_guard lock(mutex_);
  return streams_.emplace_back(std::move(stream));
}

void Context::destroyStream(Stream& stream) {
  withdraw(stream);
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find(streams_, &stream, &std::shared_ptr<Stream>::get);
  if (found != streams_.end()) {
    retiredStreams_.push_back(*found);
    streams_.erase(found);
  }
  std::erase_if(retiredStreams_, [](const auto& retired) {
    const bool idle = retired->queue().idle();
    // No later wait for the whole context will cover it, so for observers this counts as one.
    if (const auto end = idle ? endOf(retired->queue()) : nullptr) {
      end->wait();
    }
    return idle;
  });
}

std::shared_ptr<Stream> Context::legacyStream() const {
  const std::lock_guard lock(mutex_);
  require(legacyStream_ != nullptr, Status::ContextIsDestroyed);
  return legacyStream_;
}

std::shared_ptr<Stream> Context::perThreadStream() {
  Handle& handle = ThreadState::get().perThreadStreams[id_];
  if (handle == 0) {
    handle = createStream(true, 0)->handle();
  }
  return find<Stream>(handle);
}

std::vector<std::shared_ptr<const executive::Marker>> Context::implicitDependencies(
    const Stream& stream) {
  std::vector<std::shared_ptr<const executive::Marker>> ends;
  const auto follow = [&](const std::shared_ptr<Stream>& other, Stream::Kind kind) {
    if (auto end = other && other->kind() == kind ? endOf(other->queue()) : nullptr) {
      ends.push_back(std::move(end));
    }
  };
  const std::lock_guard lock(mutex_);
  if (stream.kind() == Stream::Kind::Blocking) {
    follow(legacyStream_, Stream::Kind::Legacy);
  } else if (stream.kind() == Stream::Kind::Legacy) {
    for (const auto* list : {&streams_, &retiredStreams_}) {
      for (const auto& other : *list) {
        follow(other, Stream::Kind::Blocking);
      }
    }
  }
  return ends;
}

std::vector<std::shared_ptr<Stream>> Context::streams() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<Stream>> all = streams_;
  all.insert(all.end(), retiredStreams_.begin(), retiredStreams_.end());
  return all;
}

std::shared_ptr<Module> Context::moduleOf(const std::shared_ptr<Program>& program) {
  const std::lock_guard lock(moduleMutex_);
  if (const auto found = modules_.find(program->handle()); found != modules_.end()) {
    return found->second;
  }
  return modules_[program->handle()] = Module::load(*this, program);
}

std::shared_ptr<Function> Context::functionOf(const KernelSymbol& kernel) {
  const std::lock_guard lock(moduleMutex_);
  if (const auto found = functions_.find(kernel.handle()); found != functions_.end()) {
    return found->second;
  }
  std::shared_ptr<Function> function =
      moduleOf(kernel.program())->findFunction(kernel.linkedName());
  if (!function) {
    fail(Status::NoKernelImage,
         "the program's PTX lacks the kernel " + kernel.name() +
             ": compile its source with -arch=sm_XX or -gencode arch=compute_XX,code=compute_XX");
  }
  return functions_[kernel.handle()] = function;
}

std::vector<std::shared_ptr<Module>> Context::modules() {
  std::vector<std::shared_ptr<Module>> list;
  const std::lock_guard lock(moduleMutex_);
  for (const auto& [program, module] : modules_) {
    list.push_back(module);
  }
  return list;
}

void Context::unload(const Program& program) {
  const std::lock_guard lock(moduleMutex_);
  if (const auto loaded = modules_.extract(program.handle())) {
    const Handle module = loaded.mapped()->handle();
    std::erase_if(functions_, [&](const auto& entry) { return entry.second->module() == module; });
    loaded.mapped()->unload();
  }
}

void Context::enablePeerAccess(Context& peer) {
  require(&peer.visibleDevice_ != &visibleDevice_ &&
              visibleDevice_.adapter().canAccess(peer.visibleDevice_.adapter()),
          Status::PeerAccessUnsupported);
  const std::lock_guard lock(mutex_);
  require(!peers_.contains(peer.id_), Status::PeerAccessAlreadyEnabled);
  device_->setPeerAccess(*peer.device_, true);
  peers_.insert(peer.id_);
  peer.hasBeenPeer_ = true;
}

void Context::disablePeerAccess(Context& peer) {
  const std::lock_guard lock(mutex_);
  require(peers_.erase(peer.id_) != 0, Status::PeerAccessNotEnabled);
  device_->setPeerAccess(*peer.device_, false);
}

}  // namespace ocelot::runtime
