// Each run has a worker process that is the guardian of all that the run starts, so one run's
// strays can be told from another's. This process is in turn the guardian of what a killed worker
// leaves.

#include "ocelot/tools/suite/jobs.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <list>
#include <system_error>

#include "hydrazine/descriptor.h"
#include "ocelot/tools/suite/execution.h"
#include "ocelot/tools/suite/progress.h"

namespace ocelot::tools::suite {
namespace {

namespace fs = std::filesystem;

/// What a worker hands back.
struct Verdict {
  Outcome outcome;
  double seconds;
  double cpuSeconds;
  std::array<char, 2000> reason;
};

struct Worker {
  size_t index;
  pid_t process;
  hydrazine::Descriptor mailbox;
};

[[noreturn]] void work(const Run& run, pid_t parent, int mailbox) {
  // Even if the parent's whole group is killed outright, this process lives to clean up.
  setsid();
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  bool delivered = false;
  try {
    const Guardian guardian;
    if (getppid() == parent) {
      const Result result = execute(run, guardian);
      Verdict verdict{result.outcome, result.seconds, result.cpuSeconds, {}};
      result.reason.copy(verdict.reason.data(), verdict.reason.size() - 1);
      delivered = pwrite(mailbox, &verdict, sizeof(verdict), 0) == sizeof(verdict);
    }
  } catch (...) {
    // Nothing may unwind into the copy of the parent's stack.
  }
  _exit(delivered ? 0 : 1);
}

class Jobs {
 public:
  Jobs(const std::vector<Run>& runs, bool keepPasses)
      : runs_(runs), keepPasses_(keepPasses), progress_(runs.size()) {
    for (const Run& run : runs) {
      results_.push_back({run.name, run.column});
    }
  }

  std::vector<Result> executeAll(unsigned jobs) {
    for (size_t next = 0; next < runs_.size() || !workers_.empty();) {
      if (next < runs_.size() && workers_.size() < jobs) {
        start(next++);
      } else {
        showRunning();
        guardian_.wait();
        collect();
      }
    }
    return results_;
  }

 private:
  void start(size_t index) {
    const Run& run = runs_[index];
    if (!run.skip.empty()) {
      results_[index].outcome = Outcome::Skipped;
      results_[index].reason = run.skip;
      return progress_.showResult(results_[index]);
    }
    hydrazine::Descriptor mailbox = hydrazine::createMemoryFile("verdict", 0);
    const pid_t parent = getpid();
    const pid_t process = fork();
    if (process < 0) {
      throw std::system_error(errno, std::generic_category(), "cannot start a process");
    }
    if (process == 0) {
      work(run, parent, mailbox.get());
    }
    workers_.push_back({index, process, std::move(mailbox)});
  }

  void collect() {
    workers_.remove_if([&](const Worker& worker) {
      int status = 0;
      if (waitpid(worker.process, &status, WNOHANG) != worker.process) {
        return false;
      }
      if (status != 0) {
        killStrays();
      }
      finish(worker, status);
      return true;
    });
  }

  void killStrays() const {
    std::vector<pid_t> spared;
    for (const Worker& worker : workers_) {
      spared.push_back(worker.process);
    }
    guardian_.killDescendants(spared);
  }

  void finish(const Worker& worker, int status) {
    const Run& run = runs_[worker.index];
    Result& result = results_[worker.index];
    if (Verdict verdict;
        pread(worker.mailbox.get(), &verdict, sizeof(verdict), 0) == sizeof(verdict)) {
      result.outcome = verdict.outcome;
      result.reason = verdict.reason.data();
      result.seconds = verdict.seconds;
      result.cpuSeconds = verdict.cpuSeconds;
    } else {
      result.reason = "the process that watched it " +
                      (WIFSIGNALED(status) ? describeSignal(WTERMSIG(status)) : "was interrupted");
    }
    std::error_code ignored;
    if (result.outcome == Outcome::Passed && !keepPasses_) {
      fs::remove_all(run.scratch, ignored);
      fs::remove(run.log(), ignored);
    } else {
      result.log = run.log();
    }
    progress_.showResult(result);
  }

  void showRunning() {
    std::vector<std::string> titles;
    for (const Worker& worker : workers_) {
      titles.push_back(results_[worker.index].title());
    }
    progress_.showRunning(titles);
  }

  const std::vector<Run>& runs_;
  bool keepPasses_;
  Guardian guardian_;
  Progress progress_;
  std::list<Worker> workers_;
  std::vector<Result> results_;
};

}  // namespace

std::vector<Result> executeAll(const std::vector<Run>& runs, unsigned jobs, bool keepPasses) {
  return Jobs(runs, keepPasses).executeAll(jobs);
}

}  // namespace ocelot::tools::suite
