// Queues are the driver's streams, and markers its events.

#include "ocelot/devices/nvidia/queue.h"

#include "hydrazine/log.h"
#include "ocelot/devices/nvidia/function.h"
#include "ocelot/devices/nvidia/memory.h"
#include "ocelot/devices/nvidia/transfers.h"
#include "ocelot/executive/host/transfer.h"
#include "ocelot/executive/observation.h"

namespace ocelot::nvidia {
namespace {

using executive::Completion;
using executive::Marker;

class EventMarker final : public Marker {
 public:
  /// Records it. After a fault it counts as reached.
  EventMarker(std::shared_ptr<GpuDevice> device, CUstream stream, bool timed)
      : device_(std::move(device)), timed_(timed) {
    device_->enter();
    event_ = device_->takeEvent(timed);
    device_->checkWait(driver.EventRecord(event_, stream), "record an event");
  }
  EventMarker(const EventMarker&) = delete;
  ~EventMarker() override { device_->returnEvent(event_, timed_); }

  CUevent event() const { return event_; }

  bool reached() const override {
    if (reached_) return true;
    device_->enter();
    const CUresult result = driver.EventQuery(event_);
    device_->noteFault(result);
    return reached_ = result != CUDA_ERROR_NOT_READY;
  }

  void wait() const override {
    device_->enter();
    device_->checkWait(driver.EventSynchronize(event_), "wait for an event");
    reached_ = true;
  }

  double millisecondsSince(const Marker& start) const override {
    float milliseconds = 0;
    device_->enter();
    device_->check(driver.EventElapsedTime(&milliseconds,
                                           dynamic_cast<const EventMarker&>(start).event_, event_));
    return milliseconds;
  }

 private:
  std::shared_ptr<GpuDevice> device_;
  bool timed_;
  CUevent event_ = nullptr;
  mutable std::atomic<bool> reached_ = false;
};

/// The end of a stream, without the cost of an event.
struct EndMarker final : Marker {
  EndMarker(std::shared_ptr<GpuDevice> device, std::shared_ptr<Track> track)
      : device(std::move(device)), track(std::move(track)), count(this->track->submitted) {}

  bool reached() const override { return track->ended >= count || device->isIdle(*track); }
  void wait() const override {
    if (track->ended < count) device->waitFor(*track);
  }
  double millisecondsSince(const Marker& /*start*/) const override { fail(Status::InvalidHandle); }

  std::shared_ptr<GpuDevice> device;
  std::shared_ptr<Track> track;
  uint64_t count;
};

struct Callback {
  std::shared_ptr<GpuDevice> device;
  std::function<void(Status)> function;

  static void CUDA_CB run(CUstream /*stream*/, CUresult result, void* self) {
    GpuDevice::inCallback = true;
    try {
      const std::unique_ptr<Callback> callback(static_cast<Callback*>(self));
      callback->device->noteFault(result);
      callback->function(static_cast<Status>(result));
    } catch (const std::exception& error) {
      hydrazine::logError(std::string("a stream's host function has failed: ") + error.what());
    }
    GpuDevice::inCallback = false;
  }
};

class GpuQueue final : public executive::Queue {
 public:
  GpuQueue(std::shared_ptr<GpuDevice> device, int priority)
      : device_(std::move(device)), track_(device_->openTrack(priority)) {}

  QueueParts parts() const { return {device_, track_}; }

  void submit(executive::Command command, Completion completion) override {
    device_->enter();
    std::visit([this](auto& alternative) { this->start(alternative); }, command);
    if (completion == Completion::Ended && track_->ended < track_->submitted)
      device_->waitFor(*track_);
  }

  std::shared_ptr<const Marker> mark(bool timed) override {
    auto marker = std::make_shared<EventMarker>(device_, track_->stream, timed);
    // Whoever waits for the stream expects its events to have been reached.
    ++track_->submitted;
    return marker;
  }

  bool idle() const override { return device_->isIdle(*track_); }

  std::shared_ptr<const Marker> end() override {
    if (track_->ended >= track_->submitted) return nullptr;
    return std::make_shared<EndMarker>(device_, track_);
  }

  void prefetch(const executive::Region& start, uint64_t bytes,
                const executive::Adapter* place) override {
    if (!isKnownToDriver(start)) return;
    device_->enter();
    queued(driver.MemPrefetchAsync(start.address, bytes, locationOf(place), 0, track_->stream),
           "prefetch memory");
  }

 private:
  void queued(CUresult result, const char* action) {
    device_->check(result, action);
    ++track_->submitted;
  }

  void start(executive::LaunchCommand& launch) {
    if (executive::Observers::exist()) {
      static std::once_flag warning;
      std::call_once(warning, hydrazine::logWarning,
                     "trace generators and other observers do not see kernels that run on a GPU");
    }
    dynamic_cast<const GpuFunction&>(*launch.function).launch(launch, track_->stream);
    ++track_->submitted;
  }

  void start(const executive::CopyCommand& copy) {
    // The driver reads what it takes for pageable memory at once. But a CPU device's memory, and
    // a graph's pageable memory, are to be read in stream order.
    const bool readsInOrder = copy.source.memory && !isKnownToDriver(copy.source);
    if (readsInOrder) device_->waitFor(*track_);
    enqueueCopy(*device_, copy, track_->stream);
    ++track_->submitted;
    if (readsInOrder || !isKnownToDriver(copy.destination)) device_->waitFor(*track_);
  }

  void start(const executive::FillCommand& fill) {
    if (!isKnownToDriver(fill.destination)) {
      device_->waitFor(*track_);
      return executive::fillBytes(fill);
    }
    enqueueFill(*device_, fill, track_->stream);
    ++track_->submitted;
  }

  void start(executive::HostCommand& host) { call(std::move(host.function)); }

  void start(const executive::WaitCommand& wait) {
    if (const auto* event = dynamic_cast<const EventMarker*>(wait.marker.get())) {
      waitFor(*event);
    } else if (const auto* end = dynamic_cast<const EndMarker*>(wait.marker.get())) {
      follow(*end);
    } else {
      call([marker = wait.marker](Status /*status*/) { marker->wait(); });
    }
  }

  void start(const executive::WaitValueCommand& wait) {
    const auto test = static_cast<unsigned>(wait.test);
    CUstream stream = track_->stream;
    queued(wait.valueBytes == 4
               ? driver.StreamWaitValue32(stream, wait.word.address, wait.value, test)
               : driver.StreamWaitValue64(stream, wait.word.address, wait.value, test),
           "wait for a value");
  }

  void start(executive::ReleaseCommand& release) {
    // This device's own memory is freed only when it is idle.
    if (release.memory->remoteDevice() != device_) {
      call([memory = std::move(release.memory)](Status /*status*/) {});
    }
  }

  void call(std::function<void(Status)> function) {
    auto* callback = new Callback{device_, std::move(function)};
    const CUresult result = driver.StreamAddCallback(track_->stream, Callback::run, callback, 0);
    if (device_->noteFault(result)) return Callback::run(nullptr, result, callback);
    if (result != CUDA_SUCCESS) delete callback;
    queued(result, "queue a host function");
  }

  void waitFor(const EventMarker& marker) {
    device_->enter();
    queued(driver.StreamWaitEvent(track_->stream, marker.event(), 0), "wait for an event");
  }

  /// Every launch in a blocking stream follows the legacy stream, which has mostly not moved.
  void follow(const EndMarker& end) {
    const std::lock_guard lock(mutex_);
    uint64_t& count = followed_[end.track];
    if (count >= end.count) return;
    waitFor(EventMarker(end.device, end.track->stream, false));
    count = end.count;
    std::erase_if(followed_, [](const auto& entry) { return entry.first.expired(); });
  }

  std::shared_ptr<GpuDevice> device_;
  std::shared_ptr<Track> track_;
  std::mutex mutex_;
  /// How many commands of other streams it has been made to wait for.
  std::map<std::weak_ptr<Track>, uint64_t, std::owner_less<>> followed_;
};

}  // namespace

QueueParts partsOf(const executive::Queue& queue) {
  const auto* own = dynamic_cast<const GpuQueue*>(&queue);
  return own ? own->parts() : QueueParts{};
}

std::unique_ptr<executive::Queue> GpuDevice::createQueue(int priority) {
  return std::make_unique<GpuQueue>(shared_from_this(), priority);
}

}  // namespace ocelot::nvidia
