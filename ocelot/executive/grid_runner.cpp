#include "ocelot/executive/grid_runner.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <mutex>
#include <thread>

#include "hydrazine/floating_point.h"
#include "hydrazine/log.h"
#include "hydrazine/worker_pool.h"
#include "ocelot/executive/address_map.h"
#include "ocelot/executive/device_runtime.h"
#include "ocelot/executive/device_services.h"
#include "ocelot/executive/fault.h"
#include "ocelot/executive/launch_event.h"
#include "ocelot/executive/scheduler/live_cluster.h"
#include "ocelot/executive/time_limit.h"
#include "ocelot/executive/worker_limit.h"
#include "ocelot/trace/observer.h"

namespace ocelot::executive {
namespace {

using Clock = std::chrono::steady_clock;
using ClusterPointer = std::unique_ptr<LiveCluster>;

/// How long a worker with nothing but polling blocks spins, and when it warns.
constexpr auto kSpinTime = std::chrono::milliseconds(2);
constexpr auto kNapTime = std::chrono::microseconds(50);
constexpr auto kLongWait = std::chrono::seconds(10);
constexpr size_t kClustersInWarning = 4;

/// Tells the observers when a launch begins and when it ends.
class LaunchNotice {
 public:
  explicit LaunchNotice(const Launch& launch) : description_(launch) {
    told_.reserve(launch.observers.size() + launch.bystanders.size());
    try {
      for (const auto* list : {&launch.observers, &launch.bystanders}) {
        for (trace::Observer* observer : *list) {
          observer->launchBegin(description_.event());
          told_.push_back(observer);
        }
      }
    } catch (...) {
      // Those before the one that refused may hold locks until the launch ends.
      end(true);
      throw;
    }
  }

  void end(bool hasFailed) const {
    trace::LaunchEvent event = description_.event();
    event.hasFailed = hasFailed;
    trace::notify(told_, &trace::Observer::launchEnd, event);
  }

 private:
  std::vector<trace::Observer*> told_;
  LaunchDescription description_;
};

trace::FaultEvent eventFor(const Fault& fault) {
  using Kind = trace::FaultEvent::Kind;
  switch (fault.kind()) {
    case FaultKind::IllegalAddress:
    case FaultKind::MisalignedAddress:
    case FaultKind::InvalidAddressSpace:
    case FaultKind::StackOverflow:
      return {Kind::Memory, fault.what()};
    case FaultKind::Deadlock:
      return {Kind::Deadlock, fault.what()};
    default:
      return {Kind::Other, fault.what()};
  }
}

/// Keeps the memory of a few blocks from one launch to the next.
class ClusterCache {
 public:
  explicit ClusterCache(size_t capacity) : capacity_(capacity) {}

  ClusterPointer take() {
    const std::lock_guard lock(mutex_);
    if (spare_.empty()) return std::make_unique<LiveCluster>();
    ClusterPointer cluster = std::move(spare_.back());
    spare_.pop_back();
    return cluster;
  }

  void give(ClusterPointer cluster) {
    const std::lock_guard lock(mutex_);
    if (spare_.size() < capacity_) spare_.push_back(std::move(cluster));
  }

 private:
  size_t capacity_;
  std::mutex mutex_;
  std::vector<ClusterPointer> spare_;
};

/// What the workers of one launch share.
struct Grid {
  const Launch& launch;
  Executable& executable;
  ClusterCache& cache;
  const std::atomic<bool>& abandoned;
  const TimeLimit& timeLimit;
  std::vector<std::byte> parameters;
  uint64_t clusters = 0;
  /// The most clusters that a worker claims at once.
  uint64_t batch = 1;
  unsigned workers = 1;
  /// How many more clusters may be parked.
  std::atomic<int64_t> parkingPlaces = 0;

  alignas(64) std::atomic<uint64_t> nextCluster = 0;
  alignas(64) std::atomic<bool> failed = false;
  std::atomic<bool> warned = false;
  std::exception_ptr failure;
};

/// One host thread's share of a launch. Clusters start in order, and the worker always has room
/// for one, so a block that waits only for earlier ones is never stuck.
class Worker {
 public:
  explicit Worker(Grid& grid) : grid_(grid) {}

  void run() {
    const hydrazine::DefaultFloatingPoint floatingPoint;
    const TimeLimit::Scope timed(grid_.timeLimit);
    try {
      work();
    } catch (...) {
      if (!grid_.failed.exchange(true)) grid_.failure = std::current_exception();
    }
    if (idle_) grid_.cache.give(std::move(idle_));
  }

 private:
  void work() try {
    while (!grid_.failed && (!parked_.empty() || hasWork())) {
      if (parked_.empty()) {
        startNext();
      } else {
        revisitParked();
      }
    }
  } catch (const Fault& fault) {
    trace::notify(grid_.launch.observers, &trace::Observer::faulted, eventFor(fault));
    throw;
  }

  /// Neighbouring blocks share cache lines and pages, so claims are large until the end is near.
  bool hasWork() {
    if (next_ < end_) return true;
    const uint64_t left = grid_.clusters - std::min(grid_.clusters, grid_.nextCluster.load());
    if (left == 0) return false;
    const uint64_t count = std::clamp<uint64_t>(left / (4ULL * grid_.workers), 1, grid_.batch);
    next_ = grid_.nextCluster.fetch_add(count);
    end_ = std::min(next_ + count, grid_.clusters);
    return next_ < end_;
  }

  void startNext() {
    grid_.timeLimit.checkBeforeBlock();
    if (!idle_) {
      idle_ = grid_.cache.take();
      idle_->configure(grid_.launch, grid_.executable, grid_.parameters.data());
    }
    next_ +=
        grid_.launch.seed ? idle_->start(shuffled(next_), 1) : idle_->start(next_, end_ - next_);
    if (idle_->advance() == Pause::Finished) return;
    parked_.push_back(std::move(idle_));
    --grid_.parkingPlaces;
    stalledSince_.reset();
  }

  /// Clusters change places only within groups that can all be live, since a block may wait for
  /// those before it. A shuffled launch has one worker, which takes each index in turn.
  uint64_t shuffled(uint64_t index) {
    const uint64_t place = index % shuffledTogether_;
    if (place == 0) order_ = shuffle_.next(std::min(shuffledTogether_, grid_.clusters - index));
    return index - place + order_[place];
  }

  void revisitParked() {
    bool finished = false;
    bool progress = false;
    for (ClusterPointer& cluster : parked_) {
      const Pause pause = cluster->advance();
      progress |= pause != Pause::Polling;
      if (pause != Pause::Finished) continue;
      finished = true;
      idle_ = std::move(cluster);
      ++grid_.parkingPlaces;
    }
    std::erase(parked_, nullptr);
    if (progress) stalledSince_.reset();
    if (finished) return;
    if (grid_.parkingPlaces > 0 && hasWork()) return startNext();
    if (!progress) wait();
  }

  /// Only another worker, another stream or the host can help now.
  void wait() {
    if (grid_.abandoned) {
      throw Fault(FaultKind::Deadlock, "still waiting on memory when the program ended");
    }
    const Clock::time_point now = Clock::now();
    if (!stalledSince_) stalledSince_ = now;
    const Clock::duration waited = now - *stalledSince_;
    if (waited < kSpinTime) return std::this_thread::yield();
    // It may be waiting for the children that it has launched.
    if (DeviceRuntime* runtime = grid_.launch.services->deviceRuntime()) {
      runtime->runQueued(grid_.launch.gridId);
    }
    if (waited > kLongWait && !grid_.warned.exchange(true)) warn();
    std::this_thread::sleep_for(kNapTime);
  }

  void warn() {
    std::string text = fmt::format("kernel {} has done nothing but poll for {} seconds",
                                   grid_.launch.kernel->displayName(), kLongWait.count());
    if (grid_.parkingPlaces <= 0 && hasWork()) {
      text += "; the limit on live blocks keeps some of its blocks from starting";
    }
    for (size_t i = 0; i < std::min(parked_.size(), kClustersInWarning); ++i) {
      text += parked_[i]->describeWaits();
    }
    hydrazine::logWarning(text);
  }

  Grid& grid_;
  uint64_t next_ = 0;
  uint64_t end_ = 0;
  ClusterPointer idle_;
  /// Oldest first.
  std::vector<ClusterPointer> parked_;
  std::optional<Clock::time_point> stalledSince_;
  uint64_t shuffledTogether_ = std::max<int64_t>(grid_.parkingPlaces, 1);
  Shuffle shuffle_ = grid_.launch.seed ? Shuffle(grid_.launch, 0) : Shuffle();
  std::vector<uint32_t> order_;
};

}  // namespace

std::atomic<unsigned> workerLimit = ~0U;

struct GridRunner::State {
  explicit State(Settings chosen)
      : settings(chosen), cache(chosen.workers), pool(chosen.workers - 1) {}

  void run(Executable& executable, const Launch& launch) {
    const TimeLimit timeLimit(settings.timeLimit);
    Grid grid{launch, executable, cache, abandoned, timeLimit, launch.parameters};
    grid.parameters.resize(launch.parameters.size() + kAllocationSlack);
    grid.clusters = launch.grid.count() / launch.cluster.count();
    // A block that waits for its predecessor should find it running.
    grid.batch = executable.entry().canPoll() ? 1 : 256;
    if (launch.observers.empty() && !launch.seed)
      grid.workers = std::min<uint64_t>({settings.workers, workerLimit.load(), grid.clusters});
    const uint64_t places =
        (settings.liveBlocks + launch.cluster.count() - 1) / launch.cluster.count();
    grid.parkingPlaces = static_cast<int64_t>(launch.cooperative ? grid.clusters : places);

    std::optional<LaunchNotice> notice;
    if (!launch.observers.empty() || !launch.bystanders.empty()) notice.emplace(launch);
    pool.run(grid.workers - 1, [&] { Worker(grid).run(); });
    if (notice) notice->end(grid.failed);
    if (grid.failure) std::rethrow_exception(grid.failure);
  }

  Settings settings;
  ClusterCache cache;
  std::atomic<bool> abandoned = false;
  hydrazine::WorkerPool pool;
};

GridRunner::GridRunner(Settings settings) {
  settings.workers = std::max(settings.workers, 1U);
  state_ = std::make_unique<State>(settings);
}

GridRunner::~GridRunner() = default;

void GridRunner::run(Engine& engine, const Launch& launch) {
  const auto inKernel = [&](const char* cause) {
    return fmt::format("kernel {}: {}", launch.kernel->displayName(), cause);
  };
  try {
    state_->run(*engine.prepare(launch), launch);
  } catch (const Fault& fault) {
    throw Fault(fault.kind(), inKernel(fault.what()));
  } catch (const std::bad_alloc&) {
    throw Fault(FaultKind::OutOfMemory, inKernel("the host has no memory left to run it"));
  }
}

void GridRunner::abandonWaits() { state_->abandoned = true; }

}  // namespace ocelot::executive
