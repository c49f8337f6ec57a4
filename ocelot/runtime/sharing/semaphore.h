#pragma once

#include "ocelot/runtime/sharing/shared_file.h"
#include "ocelot/runtime/stream.h"

namespace ocelot::runtime {

/// An external semaphore: the first 64-bit word of a file. Thread-safe.
class Semaphore final : public Object {
 public:
  enum class Kind : uint8_t {
    /// A signal sets the word to 1. A wait takes it back to 0.
    Binary,
    /// A signal raises the word to a value. A wait is for at least a value.
    Timeline,
  };

  /// The descriptor is not needed afterwards.
  Semaphore(int descriptor, Kind kind) : page_(descriptor, sizeof(uint64_t)), kind_(kind) {}

  void signal(uint64_t value) const;
  bool tryWait(uint64_t value) const;

 private:
  SharedPage page_;
  Kind kind_;
};

executive::HostCommand commandFor(const SignalOperation& signal);
/// It gives up if the context faults.
executive::HostCommand commandFor(const AwaitOperation& await, Context& context);

}  // namespace ocelot::runtime
