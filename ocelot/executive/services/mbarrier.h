#pragma once

#include <cstdint>

#include "ocelot/executive/services/accessor.h"

namespace ocelot::executive {

/// One lane's hold on an `mbarrier` object, whose whole state is its 8 bytes of shared memory.
/// Steps that PTX leaves undefined, such as one arrival too many, throw `Fault`.
class Mbarrier {
 public:
  Mbarrier(const Invocation& invocation, unsigned lane, ir::Space space, uint64_t address,
           AccessKind kind = AccessKind::Atomic);

  void initialise(uint64_t count);
  void invalidate();
  void arrive(uint64_t count);
  /// Lowers the number of arrivals that later phases wait for.
  void drop(uint64_t count);
  /// Positive for bytes that the phase must wait for, negative for bytes that have come.
  void addTransactions(int64_t bytes);

  /// What an arrival returns.
  uint64_t token() const;
  /// The parity of the phase in progress.
  unsigned parity() const { return parityOf(token()); }
  static unsigned parityOf(uint64_t token);
  static uint32_t pendingCountOf(uint64_t token);

 private:
  struct State;

  State load() const;
  /// Starts the next phase if this one is complete.
  void store(State state);
  [[noreturn]] void fail(const std::string& text) const;

  const Group& group_;
  unsigned lane_;
  std::byte* memory_;
};

}  // namespace ocelot::executive
