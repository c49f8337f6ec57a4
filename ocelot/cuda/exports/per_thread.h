#pragma once

#include <utility>

#include "ocelot/runtime/thread_state.h"

namespace ocelot::cuda {

/// Makes stream 0 mean the thread's own stream while it lives.
class PerThreadScope {
 public:
  PerThreadScope() : before_(std::exchange(flag(), true)) {}
  PerThreadScope(const PerThreadScope&) = delete;
  ~PerThreadScope() { flag() = before_; }

 private:
  static bool& flag() { return runtime::ThreadState::get().perThreadDefaultStream; }

  bool before_;
};

}  // namespace ocelot::cuda

/// Defines the C function `variant` as `plain` in a `PerThreadScope`. A friend of a class template
/// is the one kind of plain function whose parameters can be deduced, and it is emitted once used.
#define OCELOT_PER_THREAD(variant, plain)                  \
  extern "C" decltype(plain) variant;                      \
  template <typename Signature>                            \
  struct variant##Definition;                              \
  template <typename Result, typename... Parameters>       \
  struct variant##Definition<Result(Parameters...)> {      \
    [[gnu::used]] friend Result variant(Parameters... p) { \
      const ocelot::cuda::PerThreadScope scope;            \
      return plain(p...);                                  \
    }                                                      \
  };                                                       \
  template struct variant##Definition<decltype(plain)>;    \
  [[gnu::used]] static auto* const variant##Use = &variant;
