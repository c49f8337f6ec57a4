#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "ocelot/executive/device.h"
#include "ocelot/runtime/object.h"

namespace ocelot::runtime {

class Context;
class MemoryPool;

/// A CUDA device as the program numbers it, with its primary context and its pools. Thread-safe.
class VisibleDevice {
 public:
  VisibleDevice(int ordinal, std::shared_ptr<executive::Adapter> adapter);

  int ordinal() const { return ordinal_; }
  executive::Adapter& adapter() const { return *adapter_; }
  const executive::DeviceProperties& properties() const { return adapter_->properties(); }

  /// The same through every reset.
  Handle primaryHandle() const { return primaryHandle_; }
  /// Opens the primary context if need be, for the runtime API, which holds it from then on.
  std::shared_ptr<Context> usePrimary();
  std::shared_ptr<Context> retainPrimary();
  void releasePrimary();
  void resetPrimary();
  bool isPrimaryActive() const;
  unsigned primaryFlags() const;
  void setPrimaryFlags(unsigned flags);

  const std::shared_ptr<MemoryPool>& defaultPool() const { return defaultPool_; }
  std::shared_ptr<MemoryPool> currentPool() const;
  void setCurrentPool(std::shared_ptr<MemoryPool> pool);
  std::shared_ptr<MemoryPool> createPool(uint64_t maxBytes);
  void destroyPool(const std::shared_ptr<MemoryPool>& pool);
  /// Lets each pool give back what it holds beyond its threshold.
  void trimPools();

 private:
  std::shared_ptr<Context> openPrimary();

  int ordinal_;
  std::shared_ptr<executive::Adapter> adapter_;
  Handle primaryHandle_ = newHandle();

  mutable std::mutex mutex_;
  std::shared_ptr<Context> primary_;
  unsigned primaryFlags_ = 0;
  unsigned retained_ = 0;
  bool usedByRuntime_ = false;
  std::vector<std::shared_ptr<MemoryPool>> pools_;
  std::shared_ptr<MemoryPool> defaultPool_;
  std::shared_ptr<MemoryPool> currentPool_;
};

}  // namespace ocelot::runtime
