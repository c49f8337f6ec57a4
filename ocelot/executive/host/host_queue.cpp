#include "ocelot/executive/host/host_queue.h"

#include <pthread.h>

#include <cfenv>
#include <csignal>
#include <thread>

#include "ocelot/executive/host/host_device.h"
#include "ocelot/executive/host/timeline.h"
#include "ocelot/executive/host/transfer.h"
#include "ocelot/executive/observation.h"

namespace ocelot::executive {
namespace {

using QueueClock = std::chrono::steady_clock;

/// As on a GPU, a host that runs this far ahead has to wait.
constexpr uint64_t kMaxBacklog = 16384;
/// A transfer of this size takes less time than handing it to another thread.
constexpr uint64_t kTrivialBytes = uint64_t{64} << 10;
/// For more pageable memory than this, waiting is better than making a copy.
constexpr uint64_t kMaxStagedBytes = uint64_t{64} << 20;
constexpr std::chrono::seconds kThreadLinger(2);

std::atomic<uint32_t> queuesMade = 0;

class HostMarker final : public Marker {
 public:
  HostMarker(std::shared_ptr<Timeline> timeline, uint64_t ticket)
      : timeline_(std::move(timeline)), ticket_(ticket) {}

  bool reached() const override { return timeline_->count() >= ticket_; }
  void wait() const override {
    timeline_->waitFor(ticket_);
    Turn::learn(clock_);
  }
  double millisecondsSince(const Marker& start) const override {
    const auto& other = dynamic_cast<const HostMarker&>(start);
    return std::chrono::duration<double, std::milli>(time_ - other.time_).count();
  }

  void stamp(const StreamClock& clock) {
    time_ = QueueClock::now();
    clock_ = clock;
  }

 private:
  std::shared_ptr<Timeline> timeline_;
  uint64_t ticket_;
  QueueClock::time_point time_;
  StreamClock clock_;
};

/// Undoes what a new thread inherits from the program's. The pool's workers inherit from this one.
void prepareQueueThread() {
  std::fesetenv(FE_DFL_ENV);
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGPROF}) {
    sigdelset(&blocked, signal);
  }
  pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
  pthread_setname_np(pthread_self(), "ocelot-queue");
}

/// The part of a queue that its thread keeps alive. Commands are numbered from 1 by tickets, and
/// the timeline counts those that have ended.
class Backlog : public std::enable_shared_from_this<Backlog> {
 public:
  explicit Backlog(std::shared_ptr<HostDevice> device) : device_(std::move(device)) {}

  bool idle() const { return timeline_->count() == issued_; }
  void waitFor(uint64_t ticket) const { timeline_->waitFor(ticket); }

  /// Returns the command's ticket.
  uint64_t push(Command command, Submission submission) {
    const std::lock_guard lock(mutex_);
    return append(Job{std::move(command), std::move(submission)});
  }

  /// Runs the command on this thread, unless others are ahead of it.
  bool tryRunHere(Command& command, const Submission& submission) {
    {
      const std::lock_guard lock(mutex_);
      if (!idle()) {
        return false;
      }
      ++issued_;
    }
    execute(std::move(command), submission);
    timeline_->advance();
    return true;
  }

  std::shared_ptr<const Marker> mark(bool timed) {
    const std::lock_guard lock(mutex_);
    if (!idle() && (timed || Observers::exist())) {
      auto marker = std::make_shared<HostMarker>(timeline_, issued_ + 1);
      append(marker);
      return marker;
    }
    auto marker = std::make_shared<HostMarker>(timeline_, issued_);
    // The clock belongs to whichever thread is running a command.
    marker->stamp(idle() ? clock_ : StreamClock());
    return marker;
  }

  /// Lets the thread end as soon as it has nothing to do.
  void close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    arrived_.notify_one();
  }

 private:
  struct Job {
    Command command;
    Submission submission;
  };
  using Entry = std::variant<Job, std::shared_ptr<HostMarker>>;

  void execute(Command command, const Submission& submission) {
    const Turn turn(submission, stream_, clock_);
    device_->execute(std::move(command));
  }

  uint64_t append(Entry entry) {
    if (!served_) {
      std::thread([self = shared_from_this()] { self->serve(); }).detach();
      served_ = true;
    }
    entries_.push_back(std::move(entry));
    arrived_.notify_one();
    return ++issued_;
  }

  void serve() {
    prepareQueueThread();
    std::vector<Entry> batch;
    while (takeBatch(batch)) {
      for (Entry& entry : batch) {
        if (auto* job = std::get_if<Job>(&entry)) {
          execute(std::move(job->command), job->submission);
        } else {
          std::get<std::shared_ptr<HostMarker>>(entry)->stamp(clock_);
        }
        timeline_->advance();
      }
      batch.clear();
    }
  }

  /// Returns false when the thread is to end.
  bool takeBatch(std::vector<Entry>& batch) {
    hydrazine::spinBriefly(kSpinTime, [this] { return !idle(); });
    std::unique_lock lock(mutex_);
    arrived_.wait_for(lock, kThreadLinger, [this] { return closed_ || !entries_.empty(); });
    if (entries_.empty()) {
      served_ = false;
      return false;
    }
    batch.swap(entries_);
    const uint64_t previous = issued_ - batch.size();
    lock.unlock();
    // The command before these may still be running on the thread that submitted it.
    waitFor(previous);
    return true;
  }

  std::shared_ptr<HostDevice> device_;
  uint32_t stream_ = ++queuesMade;
  StreamClock clock_;
  std::shared_ptr<Timeline> timeline_ = std::make_shared<Timeline>();
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::vector<Entry> entries_;
  std::atomic<uint64_t> issued_ = 0;
  bool served_ = false;
  bool closed_ = false;
};

/// What a command moves, if it is one that the submitting thread may run.
std::optional<uint64_t> transferredBytes(const Command& command) {
  const auto volume = [](const Extent& e) { return e.width * e.height * e.depth; };
  if (const auto* copy = std::get_if<CopyCommand>(&command)) {
    return volume(copy->extent);
  }
  if (const auto* fill = std::get_if<FillCommand>(&command)) {
    return volume(fill->extent);
  }
  const auto* wait = std::get_if<WaitCommand>(&command);
  const bool isInstant =
      wait ? wait->marker->reached() : std::holds_alternative<ReleaseCommand>(command);
  return isInstant ? std::optional<uint64_t>(0) : std::nullopt;
}

class HostQueue final : public Queue {
 public:
  explicit HostQueue(std::shared_ptr<HostDevice> device)
      : backlog_(std::make_shared<Backlog>(std::move(device))) {}
  ~HostQueue() override { backlog_->close(); }

  void submit(Command command, Completion completion) override {
    const std::optional<uint64_t> bytes = transferredBytes(command);
    auto* copy = std::get_if<CopyCommand>(&command);
    const bool readsPageable = copy && !copy->source.memory;
    if ((copy && !copy->destination.memory) || (readsPageable && *bytes > kMaxStagedBytes)) {
      completion = Completion::Ended;
    }
    Submission submission = Submission::now(command, completion == Completion::Ended);
    const bool urgent = completion != Completion::Queued || readsPageable;
    if (bytes && (urgent || *bytes <= kTrivialBytes) && backlog_->tryRunHere(command, submission)) {
      return;
    }
    if (readsPageable && completion != Completion::Ended) {
      stageSource(*copy);
    }
    const uint64_t ticket = backlog_->push(std::move(command), std::move(submission));
    if (completion == Completion::Ended) {
      backlog_->waitFor(ticket);
    } else if (ticket >= nextPause_.load(std::memory_order_relaxed)) {
      nextPause_.store(ticket + kMaxBacklog / 2, std::memory_order_relaxed);
      backlog_->waitFor(ticket - kMaxBacklog / 2);
    }
  }

  std::shared_ptr<const Marker> mark(bool timed) override { return backlog_->mark(timed); }
  bool idle() const override { return backlog_->idle(); }

 private:
  std::shared_ptr<Backlog> backlog_;
  /// The ticket from which on the host next waits for the backlog to be no more than half full.
  std::atomic<uint64_t> nextPause_ = kMaxBacklog / 2;
};

}  // namespace

std::unique_ptr<Queue> createHostQueue(std::shared_ptr<HostDevice> device) {
  return std::make_unique<HostQueue>(std::move(device));
}

}  // namespace ocelot::executive
