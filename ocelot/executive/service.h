#pragma once

#include <cstdint>

#include "ocelot/executive/group.h"
#include "ocelot/executive/kernel.h"

namespace ocelot::executive {

class AccessWatcher;

/// One instruction as a group executes it.
struct Invocation {
  const ir::Instruction* instruction = nullptr;
  /// As for `semantics::Operation`. An address is its base alone, without the displacement,
  /// unless it is an immediate. Operands that are not values (specials, functions) are unused.
  Operands operands = nullptr;
  LaneMask mask = 0;
  /// The local address of the running function's frame.
  uint32_t frameBase = 0;
  Group* group = nullptr;
  /// Set by the emulator when it is observed.
  AccessWatcher* watcher = nullptr;

  /// For accesses that observers are not to be told of.
  Invocation unwatched() const { return {instruction, operands, mask, frameBase, group}; }
};

/// What an instruction does that needs more than its operands but never waits: memory accesses,
/// special registers, textures, calls to `vprintf` and its like. It throws `Fault`.
struct Service {
  void (*function)(const Invocation& invocation, uint64_t detail) = nullptr;
  uint64_t detail = 0;

  void operator()(const Invocation& invocation) const { function(invocation, detail); }
};

/// The service for an instruction of a bound function. There is none for terminators, barriers,
/// calls to functions with a body, and what `semantics::findOperation` knows; for anything else
/// that Ocelot lacks, the result throws a `Fault` that names it.
Service findService(const Kernel& kernel, const ir::Instruction& instruction);

/// Whether this is a call that the scheduler makes: indirect, or to a function with a body.
bool callsDeviceFunction(const Kernel& kernel, const ir::Instruction& instruction);

}  // namespace ocelot::executive
