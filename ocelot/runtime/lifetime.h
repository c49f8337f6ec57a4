#pragma once

#include <shared_mutex>

/// Programs call CUDA from static destructors, and exit with kernels still running. So the static
/// objects of libocelot-core are never destroyed, and nothing is stopped or waited for at exit. The
/// exception is the JIT, because LLVM does destroy its own.
namespace ocelot::runtime {

/// Whether `exit` has been called, as far as has been noticed.
bool isExiting();

/// Makes sure that `exit` is noticed before the static objects made so far are destroyed.
void watchForExit();

/// Holds up `exit` for as long as the lock is held. It is not taken if `exit` has begun.
std::shared_lock<std::shared_mutex> holdUpExit();

}  // namespace ocelot::runtime
