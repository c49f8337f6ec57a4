#include "hydrazine/worker_pool.h"

#include <chrono>
#include <system_error>

#include "hydrazine/spin.h"

namespace hydrazine {
namespace {

constexpr std::chrono::microseconds kSpinTime(100);

}  // namespace

WorkerPool::~WorkerPool() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  posted_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void WorkerPool::run(unsigned helpers, const std::function<void()>& work) {
  if (helpers == 0 || size_ == 0) return work();

  Job job{&work, helpers};
  {
    const std::lock_guard lock(mutex_);
    try {
      while (threads_.size() < std::min(helpers, size_)) threads_.emplace_back([this] { help(); });
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer helpers will do.
    }
    jobs_.push_back(&job);
    hasJobs_ = true;
  }
  posted_.notify_all();
  work();

  std::unique_lock lock(mutex_);
  withdraw(job);
  lock.unlock();
  const auto allLeft = [&] { return job.running == 0; };
  spinBriefly(kSpinTime, allLeft);
  lock.lock();
  left_.wait(lock, allLeft);
}

void WorkerPool::withdraw(Job& job) {
  std::erase(jobs_, &job);
  hasJobs_ = !jobs_.empty();
}

void WorkerPool::help() {
  while (true) {
    spinBriefly(kSpinTime, [&] { return hasJobs_.load(); });
    std::unique_lock lock(mutex_);
    posted_.wait(lock, [&] { return stopping_ || !jobs_.empty(); });
    if (stopping_) return;
    Job& job = *jobs_.front();
    ++job.running;
    if (--job.wanted == 0) withdraw(job);
    lock.unlock();

    (*job.work)();

    lock.lock();
    withdraw(job);
    --job.running;
    left_.notify_all();
  }
}

}  // namespace hydrazine
