#include "ocelot/executive/services/mbarrier.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>

#include "hydrazine/bits.h"
#include "ocelot/executive/services/families.h"
#include "ocelot/executive/services/lanes.h"

namespace ocelot::executive {
namespace {

using hydrazine::SetBits;

constexpr unsigned kCountBits = 20;
constexpr int64_t kLargestCount = hydrazine::lowBits(kCountBits);

}  // namespace

struct Mbarrier::State {
  uint64_t expected : kCountBits;
  uint64_t pending : kCountBits;
  int64_t transactions : kCountBits + 3;
  uint64_t parity : 1;
};

Mbarrier::Mbarrier(const Invocation& invocation, unsigned lane, ir::Space space, uint64_t address,
                   AccessKind kind)
    : group_(*invocation.group),
      lane_(lane),
      memory_(Accessor(invocation, space, kind)
                  .locateIn(ir::Space::Shared, lane, address, sizeof(State), sizeof(State))) {}

void Mbarrier::initialise(uint64_t count) {
  if (count > kLargestCount) {
    fail(fmt::format("initialises an mbarrier for {} arrivals, more than one can count", count));
  }
  const State state{.expected = count, .pending = count};
  std::memcpy(memory_, &state, sizeof(state));
}

void Mbarrier::invalidate() {
  // Threads that a GPU would have let through by now may not have seen the last phase end yet.
  const State state{.parity = parity()};
  std::memcpy(memory_, &state, sizeof(state));
}

void Mbarrier::arrive(uint64_t count) {
  State state = load();
  if (count > state.pending) {
    fail(fmt::format("makes {} arrival{} at an mbarrier that waits for {}", count,
                     count == 1 ? "" : "s", uint64_t{state.pending}));
  }
  state.pending -= count;
  store(state);
}

void Mbarrier::drop(uint64_t count) {
  State state = load();
  state.expected -= std::min<uint64_t>(count, state.expected);
  std::memcpy(memory_, &state, sizeof(state));
}

void Mbarrier::addTransactions(int64_t bytes) {
  State state = load();
  const int64_t transactions = state.transactions + bytes;
  if (std::abs(transactions) > kLargestCount) {
    fail(fmt::format("takes the transaction count of an mbarrier to {}, out of its range",
                     transactions));
  }
  state.transactions = transactions;
  store(state);
}

uint64_t Mbarrier::token() const { return std::bit_cast<uint64_t>(load()); }

unsigned Mbarrier::parityOf(uint64_t token) { return std::bit_cast<State>(token).parity; }

uint32_t Mbarrier::pendingCountOf(uint64_t token) { return std::bit_cast<State>(token).pending; }

Mbarrier::State Mbarrier::load() const {
  State state;
  std::memcpy(&state, memory_, sizeof(state));
  return state;
}

void Mbarrier::store(State state) {
  if (state.pending == 0 && state.transactions == 0) {
    state.parity ^= 1;
    state.pending = state.expected;
  }
  std::memcpy(memory_, &state, sizeof(state));
}

void Mbarrier::fail(const std::string& text) const {
  throwFault(FaultKind::IllegalInstruction, group_, lane_, text);
}

namespace {

enum Flag : uint8_t { Drops = 1, ExpectsTransactions = 2, TakesParity = 4 };

/// The object that an operand of an `mbarrier` instruction names.
Mbarrier objectAt(const Invocation& invocation, unsigned operand, unsigned lane,
                  AccessKind kind = AccessKind::Atomic) {
  return {invocation, lane, invocation.instruction->mnemonic->space(),
          addressOf(invocation, operand, lane), kind};
}

void initialise(const Invocation& invocation, uint64_t /*detail*/) {
  for (const unsigned lane : SetBits{invocation.mask}) {
    objectAt(invocation, 0, lane, AccessKind::Write).initialise(readLane(invocation, 1, lane));
  }
}

void invalidate(const Invocation& invocation, uint64_t /*detail*/) {
  for (const unsigned lane : SetBits{invocation.mask}) {
    objectAt(invocation, 0, lane, AccessKind::Write).invalidate();
  }
}

void countTransactions(const Invocation& invocation, uint64_t flags) {
  for (const unsigned lane : SetBits{invocation.mask}) {
    const auto bytes = static_cast<int64_t>(readLane(invocation, 1, lane));
    objectAt(invocation, 0, lane)
        .addTransactions((flags & ExpectsTransactions) != 0 ? bytes : -bytes);
  }
}

void arrive(const Invocation& invocation, uint64_t flags) {
  const auto& operands = invocation.instruction->operands;
  const unsigned address = operands[0].address ? 0 : 1;
  for (const unsigned lane : SetBits{invocation.mask}) {
    Mbarrier barrier = objectAt(invocation, address, lane);
    const uint64_t token = barrier.token();
    uint64_t count = operands.size() > address + 1 ? readLane(invocation, address + 1, lane) : 1;
    if ((flags & ExpectsTransactions) != 0) {
      barrier.addTransactions(static_cast<int64_t>(count));
      count = 1;
    }
    if ((flags & Drops) != 0) {
      barrier.drop(count);
    }
    barrier.arrive(count);
    if (operands[0].isRegister() && operands[0].written) {
      writeLane(invocation, 0, lane, token);
    }
  }
}

/// Also `try_wait`, which may give up at once.
void testWait(const Invocation& invocation, uint64_t flags) {
  for (const unsigned lane : SetBits{invocation.mask}) {
    const uint64_t phase = readLane(invocation, 2, lane);
    const unsigned awaited = (flags & TakesParity) != 0 ? phase & 1 : Mbarrier::parityOf(phase);
    writeLane(invocation, 0, lane, objectAt(invocation, 1, lane).parity() ^ awaited);
  }
}

void pendingCount(const Invocation& invocation, uint64_t /*detail*/) {
  for (const unsigned lane : SetBits{invocation.mask}) {
    writeLane(invocation, 0, lane, Mbarrier::pendingCountOf(readLane(invocation, 1, lane)));
  }
}

}  // namespace

std::optional<Service> findMbarrierService(const ir::Instruction& instruction) {
  if (instruction.opcode() != ir::Opcode::Mbarrier) {
    return std::nullopt;
  }
  const auto flagFor = [&](std::string_view word, Flag flag) {
    return instruction.has(word) ? uint64_t{flag} : 0;
  };
  const uint64_t flags = flagFor("arrive_drop", Drops) | flagFor("expect_tx", ExpectsTransactions) |
                         flagFor("parity", TakesParity);
  // In this order, since `expect_tx` is also a modifier of the arrivals.
  static constexpr std::pair<std::string_view, decltype(Service::function)> kSteps[] = {
      {"init", initialise},
      {"inval", invalidate},
      {"arrive", arrive},
      {"arrive_drop", arrive},
      {"expect_tx", countTransactions},
      {"complete_tx", countTransactions},
      {"test_wait", testWait},
      {"try_wait", testWait},
      {"pending_count", pendingCount},
  };
  for (const auto& [word, function] : kSteps) {
    if (instruction.has(word)) {
      return Service{function, flags};
    }
  }
  return std::nullopt;
}

}  // namespace ocelot::executive
