#include "ocelot/devices/nvidia/gpu_device.h"

#include <algorithm>
#include <thread>

#include "hydrazine/log.h"

namespace ocelot::nvidia {
namespace {

/// After one of these the driver refuses all further work in the process.
constexpr CUresult kFaults[] = {
    CUDA_ERROR_ECC_UNCORRECTABLE,
    CUDA_ERROR_NVLINK_UNCORRECTABLE,
    CUDA_ERROR_ILLEGAL_ADDRESS,
    CUDA_ERROR_LAUNCH_TIMEOUT,
    CUDA_ERROR_ASSERT,
    CUDA_ERROR_HARDWARE_STACK_ERROR,
    CUDA_ERROR_ILLEGAL_INSTRUCTION,
    CUDA_ERROR_MISALIGNED_ADDRESS,
    CUDA_ERROR_INVALID_ADDRESS_SPACE,
    CUDA_ERROR_INVALID_PC,
    CUDA_ERROR_LAUNCH_FAILED,
};

void noteEnded(Track& track, uint64_t count) {
  for (uint64_t seen = track.ended;
       seen < count && !track.ended.compare_exchange_weak(seen, count);) {
  }
}

}  // namespace

thread_local bool GpuDevice::inCallback = false;

GpuDevice::GpuDevice(std::shared_ptr<const GpuAdapter> adapter) : adapter_(std::move(adapter)) {
  checkResult(driver.CtxCreate(&context_, CU_CTX_MAP_HOST, adapter_->handle()), "open the GPU");
}

GpuDevice::~GpuDevice() {
  auto close = [context = context_, retired = std::move(retired_)] {
    driver.CtxSetCurrent(context);
    driver.CtxSynchronize();
    for (const auto& release : retired) release();
    driver.CtxDestroy(context);
  };
  if (inCallback) {
    std::thread(std::move(close)).detach();
  } else {
    close();
  }
}

bool GpuDevice::noteFault(CUresult result) const {
  if (result == CUDA_SUCCESS || std::ranges::count(kFaults, result) == 0) return false;
  Status before = Status::Success;
  if (failure_.compare_exchange_strong(before, static_cast<Status>(result))) {
    hydrazine::logError("a kernel has failed on the GPU: " + describe(result) +
                        ". --device emulator says where");
  }
  return true;
}

void GpuDevice::check(CUresult result, const char* action) const {
  checkResult(result, noteFault(result) ? nullptr : action);
}

void GpuDevice::checkWait(CUresult result, const char* action) const {
  if (!noteFault(result)) checkResult(result, action);
}

void GpuDevice::checkAllocation(const std::function<CUresult()>& attempt, const char* action) {
  enter();
  sweep();
  CUresult result = attempt();
  if (result == CUDA_ERROR_OUT_OF_MEMORY && anyRetired_) {
    check(driver.CtxSynchronize());
    sweep();
    result = attempt();
  }
  check(result, action);
}

void GpuDevice::setPeerAccess(Device& peer, bool allowed) {
  CUcontext other = dynamic_cast<GpuDevice&>(peer).context_;
  enter();
  check(allowed ? driver.CtxEnablePeerAccess(other, 0) : driver.CtxDisablePeerAccess(other));
}

uint64_t GpuDevice::limit(executive::Limit limit) const {
  size_t value = 0;
  enter();
  check(driver.CtxGetLimit(&value, static_cast<CUlimit>(limit)));
  return value;
}

void GpuDevice::setLimit(executive::Limit limit, uint64_t value) {
  enter();
  check(driver.CtxSetLimit(static_cast<CUlimit>(limit), value));
}

std::shared_ptr<Track> GpuDevice::openTrack(int priority) {
  auto track = std::make_shared<Track>();
  enter();
  // The runtime itself orders streams against the legacy one.
  check(driver.StreamCreateWithPriority(&track->stream, CU_STREAM_NON_BLOCKING, priority),
        "create a stream");
  const std::lock_guard lock(mutex_);
  std::erase_if(tracks_, [this](const std::shared_ptr<Track>& other) {
    const bool unused = other.use_count() == 1 && isIdle(*other);
    if (unused) driver.StreamDestroy(other->stream);
    return unused;
  });
  return tracks_.emplace_back(std::move(track));
}

bool GpuDevice::isIdle(Track& track) const {
  const uint64_t submitted = track.submitted;
  if (track.ended >= submitted) return true;
  enter();
  const CUresult result = driver.StreamQuery(track.stream);
  if (result == CUDA_ERROR_NOT_READY) return false;
  noteFault(result);
  if (!prints_) noteEnded(track, submitted);
  return true;
}

void GpuDevice::waitFor(Track& track) const {
  const uint64_t submitted = track.submitted;
  enter();
  checkWait(driver.StreamSynchronize(track.stream), "wait for a stream");
  noteEnded(track, submitted);
}

CUevent GpuDevice::takeEvent(bool timed) {
  CUevent event = nullptr;
  const std::lock_guard lock(mutex_);
  if (std::vector<CUevent>& spare = spareEvents_[timed]; !spare.empty()) {
    event = spare.back();
    spare.pop_back();
  } else {
    check(driver.EventCreate(&event, timed ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING),
          "create an event");
  }
  return event;
}

void GpuDevice::returnEvent(CUevent event, bool timed) {
  const std::lock_guard lock(mutex_);
  spareEvents_[timed].push_back(event);
}

void GpuDevice::retire(std::function<void()> release) noexcept {
  {
    const std::lock_guard lock(mutex_);
    retired_.push_back(std::move(release));
    anyRetired_ = true;
  }
  sweep();
}

void GpuDevice::sweep() {
  if (!anyRetired_ || inCallback) return;
  std::vector<std::function<void()>> retired;
  {
    const std::lock_guard lock(mutex_);
    if (!std::ranges::all_of(tracks_, [this](const auto& track) { return isIdle(*track); })) return;
    retired.swap(retired_);
    anyRetired_ = false;
  }
  enter();
  for (const auto& release : retired) release();
}

}  // namespace ocelot::nvidia
