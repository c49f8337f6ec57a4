#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace hydrazine {

/// Threads that help callers with their jobs. A caller always works on its own job, so a job
/// makes progress even while all helpers are held up in another.
class WorkerPool {
 public:
  /// The threads start with the first job that wants them.
  explicit WorkerPool(unsigned helpers) : size_(helpers) {}
  ~WorkerPool();

  /// Calls `work` on this thread and on up to `helpers` others that become free meanwhile, and
  /// returns when all those calls have. `work` must not throw.
  void run(unsigned helpers, const std::function<void()>& work);

 private:
  struct Job {
    const std::function<void()>* work;
    unsigned wanted;
    std::atomic<unsigned> running = 0;
  };

  void help();
  void withdraw(Job& job);

  unsigned size_;
  std::vector<std::thread> threads_;
  std::mutex mutex_;
  std::condition_variable posted_;
  std::condition_variable left_;
  std::vector<Job*> jobs_;
  /// `!jobs_.empty()`, for spinning without the lock.
  std::atomic<bool> hasJobs_ = false;
  bool stopping_ = false;
};

}  // namespace hydrazine
