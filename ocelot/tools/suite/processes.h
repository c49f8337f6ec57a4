#pragma once

#include <signal.h>
#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

/// Starting and ending processes so that none is left behind. No thread may be running.
namespace ocelot::tools::suite {

using Clock = std::chrono::steady_clock;

double secondsSince(Clock::time_point start);

/// Thrown when this process is asked to end, so that it first ends those that it started.
struct Interrupted {
  int signal;
};

/// While one exists, a process that loses its parent becomes a child of this one, and signals that
/// would end this one wait to be collected.
class Guardian {
 public:
  Guardian();
  Guardian(const Guardian&) = delete;
  Guardian& operator=(const Guardian&) = delete;
  /// Calls `killDescendants`.
  ~Guardian();

  /// Returns when a child may have ended, or a tenth of a second has passed. Throws `Interrupted`.
  void wait() const;

  /// Kills and collects all descendants, whatever their group or session, but for these children
  /// and those from before the constructor, with their own descendants.
  void killDescendants(std::vector<pid_t> spared = {}) const;

 private:
  sigset_t awaited_;
  sigset_t previousMask_;
  std::vector<pid_t> inherited_;
};

struct Launch {
  /// The first is the program's path.
  std::vector<std::string> words;
  std::filesystem::path directory;
  std::filesystem::path input;
  std::filesystem::path output;
  std::filesystem::path errors;
  double timeout;
};

struct Ending {
  /// If it did not exit by itself, what became of it: "was killed by SIGSEGV".
  std::string mishap;
  int status = 0;
  double seconds = 0;
  double cpuSeconds = 0;
};

/// Runs a program in a session of its own, and then kills all that it has left running.
Ending runProcess(const Launch& launch, const Guardian& guardian);

/// "was killed by SIGSEGV (Segmentation fault)".
std::string describeSignal(int signal);

}  // namespace ocelot::tools::suite
