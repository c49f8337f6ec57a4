#include "ocelot/tools/suite/processes.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <system_error>

#include "hydrazine/error.h"
#include "hydrazine/log.h"
#include "hydrazine/text.h"

namespace ocelot::tools::suite {
namespace {

namespace fs = std::filesystem;

constexpr int kCannotStartStatus = 127;
/// A program that prints in an endless loop would fill the disk before its time is up.
constexpr uintmax_t kMostOutput = uintmax_t{1} << 30;

/// 0 if the process has gone.
pid_t parentOf(const fs::path& process) try {
  // The line is "PID (NAME) STATE PARENT ...", and the name may hold anything.
  const std::string line = hydrazine::readFile(process / "stat");
  pid_t parent = 0;
  std::sscanf(line.c_str() + (line.rfind(')') + 1), " %*c %d", &parent);
  return parent;
} catch (const hydrazine::Error&) {
  return 0;
}

/// Ended ones too, until they are collected.
std::vector<pid_t> children() {
  std::vector<pid_t> result;
  siginfo_t ignored;
  if (waitid(P_ALL, 0, &ignored, WEXITED | WNOHANG | WNOWAIT) != 0) {
    return result;
  }
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc")) {
    const pid_t process = std::atoi(entry.path().filename().c_str());
    if (process > 0 && parentOf(entry.path()) == getpid()) {
      result.push_back(process);
    }
  }
  return result;
}

[[noreturn]] void giveUp(const char* action, const std::string& object) {
  hydrazine::logError(fmt::format("cannot {} {}: {}", action, object, std::strerror(errno)));
  _exit(kCannotStartStatus);
}

void redirect(int stream, const fs::path& path, int flags) {
  const int file = open(path.c_str(), flags, 0666);
  if (file < 0 || dup2(file, stream) < 0) {
    giveUp("open", path);
  }
  if (file != stream) {
    close(file);
  }
}

[[noreturn]] void become(Launch launch) {
  setsid();
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  redirect(STDERR_FILENO, launch.errors, O_WRONLY | O_CREAT | O_TRUNC);
  redirect(STDOUT_FILENO, launch.output, O_WRONLY | O_CREAT | O_TRUNC);
  redirect(STDIN_FILENO, launch.input, O_RDONLY);
  if (chdir(launch.directory.c_str()) != 0) {
    giveUp("enter", launch.directory);
  }
  setenv("PWD", launch.directory.c_str(), 1);
  std::vector<char*> words;
  for (std::string& word : launch.words) {
    words.push_back(word.data());
  }
  words.push_back(nullptr);
  execv(words[0], words.data());
  giveUp("run", words[0]);
}

uintmax_t sizeOf(const fs::path& path) {
  std::error_code error;
  const uintmax_t size = fs::file_size(path, error);
  return error ? 0 : size;
}

double secondsIn(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) * 1e-6;
}

}  // namespace

double secondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

Guardian::Guardian() {
  // If it came ignored, children would leave no exit status.
  std::signal(SIGCHLD, SIG_DFL);
  inherited_ = children();
  sigemptyset(&awaited_);
  for (const int signal : {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGPIPE}) {
    // What nohup has made harmless stays so.
    struct sigaction action = {};
    if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler != SIG_IGN) {
      sigaddset(&awaited_, signal);
    }
  }
  sigaddset(&awaited_, SIGTERM);
  sigprocmask(SIG_BLOCK, &awaited_, &previousMask_);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

Guardian::~Guardian() {
  killDescendants();
  prctl(PR_SET_CHILD_SUBREAPER, 0);
  sigprocmask(SIG_SETMASK, &previousMask_, nullptr);
}

void Guardian::wait() const {
  constexpr timespec kTenthOfASecond = {0, 100'000'000};
  if (const int signal = sigtimedwait(&awaited_, nullptr, &kTenthOfASecond);
      signal > 0 && signal != SIGCHLD) {
    throw Interrupted{signal};
  }
}

void Guardian::killDescendants(std::vector<pid_t> spared) const {
  spared.insert(spared.end(), inherited_.begin(), inherited_.end());
  // Each round hands us the next generation. A child's number cannot pass to another process until
  // we collect it, so no stranger is ever hit.
  for (bool killedAny = true; killedAny;) {
    std::vector<pid_t> victims = children();
    std::erase_if(victims, [&](pid_t child) {
      return std::ranges::count(spared, child) != 0 || kill(child, SIGKILL) != 0;
    });
    for (const pid_t victim : victims) {
      // If it leads a group, this saves rounds.
      kill(-victim, SIGKILL);
      waitpid(victim, nullptr, 0);
    }
    killedAny = !victims.empty();
  }
}

Ending runProcess(const Launch& launch, const Guardian& guardian) {
  const Clock::time_point start = Clock::now();
  const pid_t child = fork();
  if (child < 0) {
    throw std::system_error(errno, std::generic_category(), "cannot start a process");
  }
  if (child == 0) {
    become(launch);
  }
  Ending ending;
  int status = 0;
  rusage usage = {};
  // Orphans are collected on the way.
  for (pid_t ended = 0; ending.mishap.empty() && ended != child;) {
    ended = wait4(-1, &status, WNOHANG, &usage);
    if (ended == child) {
      ending.status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
      ending.mishap = WIFSIGNALED(status) ? describeSignal(WTERMSIG(status)) : "";
      ending.cpuSeconds = secondsIn(usage.ru_utime) + secondsIn(usage.ru_stime);
    } else if (secondsSince(start) > launch.timeout) {
      ending.mishap = fmt::format("timed out after {:g} s", launch.timeout);
    } else if (sizeOf(launch.output) + sizeOf(launch.errors) > kMostOutput) {
      ending.mishap = fmt::format("printed more than {} GiB", kMostOutput >> 30);
    } else if (ended <= 0) {
      guardian.wait();
    }
  }
  ending.seconds = secondsSince(start);
  guardian.killDescendants();
  return ending;
}

std::string describeSignal(int signal) {
  const char* name = sigabbrev_np(signal);
  return name ? fmt::format("was killed by SIG{} ({})", name, sigdescr_np(signal))
              : fmt::format("was killed by signal {}", signal);
}

}  // namespace ocelot::tools::suite
