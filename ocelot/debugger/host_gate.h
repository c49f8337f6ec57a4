#pragma once

#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <thread>

namespace ocelot::debugger {

/// Keeps a host thread in the call that has launched a kernel until that has ended, so that the
/// program neither prints nor exits under the prompt. The kernel may be waiting for the host, so
/// the thread goes on once it has run for a while without a stop. The caller holds one lock for
/// all.
class HostGate {
 public:
  /// On the thread that launches. `command` is as in `trace::SubmissionEvent`.
  void submit(uint64_t command);
  void awaitSubmitted(std::unique_lock<std::mutex>& lock);

  void end(uint64_t command);
  void noteStop() { ++stops_; }

 private:
  std::map<std::thread::id, uint64_t> submitted_;
  std::set<uint64_t> unfinished_;
  /// A launch that was waited for in vain. Others may be queued behind it.
  uint64_t overdue_ = 0;
  uint64_t stops_ = 0;
  std::condition_variable ended_;
};

}  // namespace ocelot::debugger
