#pragma once

#include <csetjmp>
#include <cstdint>
#include <exception>

namespace ocelot::cpu {

struct Site;

/// The way out of compiled code, which has no unwind tables, for an exception in a function that it
/// calls and for a segmentation fault in device memory. While a trap exists it is the thread's
/// current one, and both jump to `landing`.
struct Trap {
  /// Installs the signal handler, once. Faults that are not ours go to the handler that was there.
  static void install();
  static Trap& current();

  /// Any fault of compiled code is the kernel's. With `anyAddress`, so is any in what that calls.
  Trap(const Site* routineSites, bool anyAddress);
  Trap(const Trap&) = delete;
  ~Trap();

  /// Runs C++ code on behalf of compiled code.
  template <typename Work>
  void shelter(Work work) {
    try {
      isInCompiledCode = false;
      work();
      isInCompiledCode = true;
      return;
    } catch (...) {
      exception = std::current_exception();
    }
    std::longjmp(landing, 1);
  }

  const Site* sites;
  bool claimsAnyAddress;
  /// The compiled code has the processor flush subnormals, and what it calls must not.
  bool flushes = false;
  volatile bool isInCompiledCode = true;
  std::jmp_buf landing;
  /// After a jump: what was thrown, or else the address that faulted.
  std::exception_ptr exception;
  volatile uint64_t address = 0;

 private:
  Trap* outer_;
};

}  // namespace ocelot::cpu
