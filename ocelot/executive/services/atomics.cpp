#include "ocelot/executive/services/atomics.h"

#include <array>
#include <atomic>
#include <bit>

#include "hydrazine/bits.h"
#include "ocelot/executive/services/families.h"
#include "ocelot/executive/services/warp_access.h"
#include "ocelot/semantics/lane_loops.h"

namespace ocelot::executive {
namespace {

using hydrazine::SetBits;
using semantics::AtomicOp;
using Bits128 = unsigned __int128;

constexpr unsigned kMostElements = 8;

/// A service's `detail`.
struct Form {
  AtomicOp op;
  ir::Type type;
  ir::Space space;
  /// The index of the address operand, which is also the number of results.
  uint8_t address;
  uint32_t elements;
};

/// Every update is sequentially consistent, which is at least what any scope and order ask for.
template <typename Cell>
uint64_t updateCell(std::byte* memory, bool isShared, semantics::AtomicUpdate update, uint64_t b,
                    uint64_t c) {
  const std::atomic_ref cell(*reinterpret_cast<Cell*>(memory));
  Cell old = cell.load(std::memory_order_relaxed);
  if (isShared) {
    // One host thread runs all the blocks that can reach it.
    cell.store(static_cast<Cell>(update(old, b, c)), std::memory_order_relaxed);
  } else {
    while (!cell.compare_exchange_weak(old, static_cast<Cell>(update(old, b, c)))) {
    }
  }
  return old;
}

/// Calls `update(cell, isShared)` with a lane's bytes in one piece, which in local memory they are
/// not. PTX has no local atomics, but a GPU does them when the address is generic.
template <typename Update>
void withCell(const WarpAccess& access, unsigned lane, size_t bytes, Update update) {
  if ((access.localLanes() >> lane & 1) == 0) {
    return update(access[lane], (access.sharedLanes() >> lane & 1) != 0);
  }
  const Place place{access[lane], ir::Space::Local};
  alignas(Bits128) std::array<std::byte, sizeof(Bits128)> cell;
  place.read(cell.data(), bytes);
  update(cell.data(), false);
  place.write(cell.data(), bytes);
}

/// One element for each lane, in one allocation or block. `old` gets the results.
template <typename Cell>
[[gnu::flatten]] void updateWords(const WarpAccess& access, LaneMask mask,
                                  semantics::AtomicUpdate update, const Cell* b, const Cell* c,
                                  Cell* old) {
  const auto updateEach = [&](bool isShared) {
    for (const unsigned lane : SetBits{mask}) {
      old[lane] = updateCell<Cell>(access.near(lane), isShared, update, b[lane], c[lane]);
    }
  };
  if (access.sharedLanes() != 0) return updateEach(true);
  if (access.shape() != WarpAccess::Shape::Uniform) return updateEach(false);
  // Other host threads see the updates of all lanes as one.
  const std::atomic_ref cell(*reinterpret_cast<Cell*>(access.near(0)));
  Cell first = cell.load(std::memory_order_relaxed);
  Cell last = 0;
  do {
    last = first;
    for (const unsigned lane : SetBits{mask}) {
      old[lane] = last;
      last = update(last, b[lane], c[lane]);
    }
  } while (!cell.compare_exchange_weak(first, last));
}

template <typename Lane>
void updateElements(const Invocation& invocation, uint64_t detail) {
  const auto form = std::bit_cast<Form>(detail);
  const AtomicOperation operation(form.op, form.type);
  const uint32_t bytes = operation.bytes() * form.elements;
  const WarpAccess access(invocation, form.address, form.space, AccessKind::Atomic, bytes);
  const auto operand = [&](unsigned index) {
    return static_cast<Lane*>(invocation.operands[index]);
  };
  if (form.elements == 1 && bytes == sizeof(Lane) && access.localLanes() == 0 &&
      access.shape() != WarpAccess::Shape::Scattered) {
    const Lane* b = operand(form.address + 1);
    std::array<Lane, kWarpSize> old = {};
    updateWords(access, invocation.mask, operation.update(access.sharedLanes() != 0), b,
                form.op == AtomicOp::Cas ? operand(form.address + 2) : b, old.data());
    if (form.address != 0) semantics::mergeLanes(operand(0), old.data(), invocation.mask);
    return;
  }
  for (const unsigned lane : SetBits{invocation.mask}) {
    const uint64_t c = form.op == AtomicOp::Cas ? operand(form.address + 2)[lane] : 0;
    // A result may be the register of a later element's source.
    std::array<Lane, kMostElements> old;
    withCell(access, lane, bytes, [&](std::byte* cell, bool isShared) {
      for (unsigned i = 0; i < form.elements; ++i) {
        old[i] = operation.apply(cell + size_t{i} * operation.bytes(), isShared,
                                 operand(form.address + 1 + i)[lane], c);
      }
    });
    for (unsigned i = 0; i < form.address; ++i) operand(i)[lane] = old[i];
  }
}

[[gnu::target("cx16")]] Bits128 compareAndSwap(std::byte* cell, Bits128 expected, Bits128 desired) {
  return __sync_val_compare_and_swap(reinterpret_cast<Bits128*>(cell), expected, desired);
}

/// `exch` and `cas` on `.b128`.
void swapWide(const Invocation& invocation, uint64_t detail) {
  const auto form = std::bit_cast<Form>(detail);
  const WarpAccess access(invocation, form.address, form.space, AccessKind::Atomic,
                          sizeof(Bits128));
  const auto operand = [&](unsigned index) {
    return static_cast<Bits128*>(invocation.operands[index]);
  };
  for (const unsigned lane : SetBits{invocation.mask}) {
    const Bits128 b = operand(2)[lane];
    Bits128 old = 0;
    withCell(access, lane, sizeof(Bits128), [&](std::byte* cell, bool /*isShared*/) {
      if (form.op == AtomicOp::Cas) {
        old = compareAndSwap(cell, b, operand(3)[lane]);
      } else {
        for (Bits128 seen = 0; (seen = compareAndSwap(cell, old, b)) != old;) old = seen;
      }
    });
    operand(0)[lane] = old;
  }
}

}  // namespace

uint64_t AtomicOperation::apply(std::byte* cell, bool isShared, uint64_t b, uint64_t c) const {
  switch (bytes_) {
    case sizeof(uint16_t):
      return updateCell<uint16_t>(cell, isShared, update(isShared), b, c);
    case sizeof(uint32_t):
      return updateCell<uint32_t>(cell, isShared, update(isShared), b, c);
    default:
      return updateCell<uint64_t>(cell, isShared, update(isShared), b, c);
  }
}

std::optional<Service> findAtomicService(const ir::Instruction& instruction) {
  const ir::Opcode opcode = instruction.opcode();
  if (opcode != ir::Opcode::Atom && (opcode != ir::Opcode::Red || instruction.has("async"))) {
    return std::nullopt;
  }
  const ir::Mnemonic& mnemonic = *instruction.mnemonic;
  const auto op = semantics::atomicOpOf(mnemonic);
  if (!op) return std::nullopt;
  const auto results =
      static_cast<uint8_t>(opcode == ir::Opcode::Atom ? instruction.at(0).size() : 0);
  const auto detail = std::bit_cast<uint64_t>(
      Form{*op, mnemonic.type(), mnemonic.space(), results, mnemonic.vectorSize});
  if (mnemonic.type() == ir::Type::B128) return Service{swapWide, detail};
  const AtomicOperation operation(*op, mnemonic.type());
  if (!operation.exists()) return std::nullopt;
  return Service{operation.bytes() == 8 ? updateElements<uint64_t> : updateElements<uint32_t>,
                 detail};
}

}  // namespace ocelot::executive
