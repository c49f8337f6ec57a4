#include "ocelot/runtime/visible_device.h"

#include "ocelot/runtime/context.h"
#include "ocelot/runtime/memory_pool.h"

namespace ocelot::runtime {

VisibleDevice::VisibleDevice(int ordinal, std::shared_ptr<executive::Adapter> adapter)
    : ordinal_(ordinal), adapter_(std::move(adapter)) {
  currentPool_ = defaultPool_ = createPool(0);
}

std::shared_ptr<Context> VisibleDevice::openPrimary() {
  if (!primary_) {
    primary_ = Context::open(*this, primaryFlags_, primaryHandle_);
  }
  return primary_;
}

std::shared_ptr<Context> VisibleDevice::usePrimary() {
  const std::lock_guard lock(mutex_);
  usedByRuntime_ = true;
  return openPrimary();
}

std::shared_ptr<Context> VisibleDevice::retainPrimary() {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<Context> context = openPrimary();
  ++retained_;
  return context;
}

void VisibleDevice::releasePrimary() {
  {
    const std::lock_guard lock(mutex_);
    require(retained_ > 0, Status::InvalidContext);
    if (--retained_ > 0 || usedByRuntime_) {
      return;
    }
  }
  resetPrimary();
}

void VisibleDevice::resetPrimary() {
  std::unique_lock lock(mutex_);
  // Its kernels may be waiting for what other threads do on the device.
  if (const std::shared_ptr<Context> context = primary_) {
    lock.unlock();
    context->drain();
    lock.lock();
  }
  if (primary_) {
    primary_->close();
    primary_.reset();
  }
  primaryFlags_ = 0;
  usedByRuntime_ = false;
}

bool VisibleDevice::isPrimaryActive() const {
  const std::lock_guard lock(mutex_);
  return primary_ != nullptr;
}

unsigned VisibleDevice::primaryFlags() const {
  const std::lock_guard lock(mutex_);
  return primary_ ? primary_->flags.load() : primaryFlags_;
}

void VisibleDevice::setPrimaryFlags(unsigned flags) {
  const std::lock_guard lock(mutex_);
  primaryFlags_ = flags;
  if (primary_) {
    primary_->flags = flags;
  }
}

std::shared_ptr<MemoryPool> VisibleDevice::currentPool() const {
  const std::lock_guard lock(mutex_);
  return currentPool_;
}

void VisibleDevice::setCurrentPool(std::shared_ptr<MemoryPool> pool) {
  require(pool->device() == ordinal_);
  const std::lock_guard lock(mutex_);
  currentPool_ = std::move(pool);
}

std::shared_ptr<MemoryPool> VisibleDevice::createPool(uint64_t maxBytes) {
  auto pool = std::make_shared<MemoryPool>(ordinal_, maxBytes);
  publish(pool);
  const std::lock_guard lock(mutex_);
  return pools_.emplace_back(std::move(pool));
}

void VisibleDevice::destroyPool(const std::shared_ptr<MemoryPool>& pool) {
  require(pool != defaultPool_);
  withdraw(*pool);
  const std::lock_guard lock(mutex_);
  std::erase(pools_, pool);
  if (currentPool_ == pool) {
    currentPool_ = defaultPool_;
  }
}

void VisibleDevice::trimPools() {
  const std::lock_guard lock(mutex_);
  for (const auto& pool : pools_) {
    pool->trimTo(pool->releaseThreshold);
  }
}

}  // namespace ocelot::runtime
