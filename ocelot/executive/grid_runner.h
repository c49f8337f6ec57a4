#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include "ocelot/executive/launch.h"

namespace ocelot::executive {

class Engine;

/// Runs the blocks of launches on a pool of host threads.
class GridRunner {
 public:
  struct Settings {
    /// Host threads for one launch, the caller included.
    unsigned workers = 1;
    /// How many blocks of one launch may be live at once when they wait for one another.
    unsigned liveBlocks = 132;
    /// For each launch, after its kernel has been compiled.
    std::optional<std::chrono::duration<double>> timeLimit;
  };

  /// Starts no thread until a launch needs one.
  explicit GridRunner(Settings settings);
  ~GridRunner();

  /// Returns when the launch has ended, or throws `Fault`. Any number of threads may call it at
  /// once. Each works on its own launch, so launches can wait for each other.
  void run(Engine& engine, const Launch& launch);

  /// Makes launches that are waiting on memory, now or later, give up. For the end of the process.
  void abandonWaits();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ocelot::executive
