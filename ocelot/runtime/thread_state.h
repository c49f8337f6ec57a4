#pragma once

#include <map>
#include <memory>
#include <vector>

#include "ocelot/executive/command.h"
#include "ocelot/runtime/object.h"

namespace ocelot::runtime {

class Context;

/// What CUDA keeps for each host thread. The main thread's lasts through static destructors.
struct ThreadState {
  /// What is between `<<<` and `>>>`.
  struct CallConfiguration {
    executive::LaunchShape shape;
    Handle stream = 0;
  };

  static ThreadState& get();
  ~ThreadState();

  /// The last is current.
  std::vector<Handle> contexts;
  std::vector<CallConfiguration> callConfigurations;
  /// By `Context::id`.
  std::map<uint64_t, Handle> perThreadStreams;
  Status lastError = Status::Success;
  /// The runtime API's device while no context is current.
  int defaultDevice = 0;
  /// Set during a `_ptsz` or `_ptds` call: stream 0 is then the thread's own.
  bool perThreadDefaultStream = false;
  /// Set during a stream's host function, which would wait for itself if it used the device.
  bool inHostFunction = false;

  /// Replaces the current context; 0 pops it.
  void setCurrent(Handle context);
};

/// Throws `Status::InvalidContext` if there is none.
std::shared_ptr<Context> currentContext();

/// The same, but throws the fault that has ended its work, if one has.
std::shared_ptr<Context> usableContext();

/// The runtime API's rule: the current context, or else a primary one, which is opened as needed.
std::shared_ptr<Context> bindRuntimeContext();

/// The device of that context, without opening it.
int currentDevice();

}  // namespace ocelot::runtime
