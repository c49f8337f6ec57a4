#pragma once

#include <memory>

namespace ocelot::trace {
class Observer;
}

/// Where observers join and leave the process. Thread-safe.
namespace ocelot::runtime {

struct Configuration;

/// Adds the observers that the settings ask for. Throws `hydrazine::Error`.
void addConfiguredObservers(const Configuration& configuration);

/// An observer sees the work that is submitted from when it is added until it is removed, even if
/// that runs later, and is kept alive for it.
void addObserver(std::shared_ptr<trace::Observer> observer);
void removeObserver(const trace::Observer& observer);

/// Tells observers of a call of an entry point, unless another has made it. A function whose name
/// is not CUDA's leaves that to the entry point that it calls.
class ApiCall {
 public:
  explicit ApiCall(const char* function);
  ApiCall(const ApiCall&) = delete;
  ~ApiCall();

 private:
  /// Null if nobody was told.
  const char* function_ = nullptr;
};

}  // namespace ocelot::runtime
