#include <bit>
#include <cstring>

#include "hydrazine/bits.h"
#include "ocelot/executive/lane_copy.h"
#include "ocelot/executive/services/accessor.h"
#include "ocelot/executive/services/families.h"
#include "ocelot/executive/services/lanes.h"
#include "ocelot/executive/services/warp_access.h"
#include "ocelot/semantics/matrix/fragment.h"
#include "ocelot/semantics/matrix/prepared.h"

namespace ocelot::executive {
namespace {

using semantics::Fragment;

constexpr unsigned kSide = 8;
/// The lanes that share one of a fragment's lines.
constexpr unsigned kQuad = 4;

/// The stretches of a tile that are contiguous in memory: its rows or its columns.
using Stretches = std::byte* const*;
/// Copies one register of a warp from or to the stretches, `offset` bytes into each.
using Mover = void (*)(std::byte* lanes, Stretches stretches, size_t offset);

template <AccessKind kKind, size_t kBytes>
void move(void* inRegisters, std::byte* inMemory) {
  if constexpr (kKind == AccessKind::Read) {
    std::memcpy(inRegisters, inMemory, kBytes);
  } else {
    std::memcpy(inMemory, inRegisters, kBytes);
  }
}

/// The fragment's lines are the stretches, and its lanes are `kStep` words apart in them.
template <AccessKind kKind, size_t kBytes, size_t kStep>
void moveStraight(std::byte* lanes, Stretches stretches, size_t offset) {
  constexpr size_t kTogether = kStep == 1 ? kQuad : 1;
  for (size_t line = 0; line < kSide; ++line) {
    std::byte* first = stretches[line] + offset;
    for (size_t t = 0; t < kQuad; t += kTogether) {
      move<kKind, kTogether * kBytes>(lanes + (line * kQuad + t) * kBytes,
                                      first + t * kStep * kBytes);
    }
  }
}

/// The fragment's lines cross the stretches, and its lanes are `kRun` stretches apart.
template <AccessKind kKind, size_t kBytes, size_t kRun>
void moveCrossed(std::byte* lanes, Stretches stretches, size_t offset) {
  constexpr size_t kPerLane = kBytes < 4 ? 4 / kBytes : 1;
  for (size_t i = 0; i < kQuad * kPerLane; ++i) {
    std::byte* first = stretches[i / kPerLane * kRun + i % kPerLane] + offset;
    for (size_t line = 0; line < kSide; ++line) {
      move<kKind, kBytes>(lanes + (line * kQuad * kPerLane + i) * kBytes, first + line * kBytes);
    }
  }
}

/// The same for 16-bit elements, in vectors. Three perfect shuffles of the rows transpose them.
template <AccessKind kKind>
void moveTransposed(std::byte* lanes, Stretches stretches, size_t offset) {
  using Row = uint16_t __attribute__((vector_size(16)));
  constexpr bool kLoads = kKind == AccessKind::Read;
  std::array<Row, kSide> rows;
  for (size_t i = 0; i < kSide; ++i) {
    std::memcpy(&rows[i], kLoads ? stretches[i] + offset : lanes + i * sizeof(Row), sizeof(Row));
  }
#pragma GCC unroll 3
  for (unsigned round = 0; round < 3; ++round) {
    const std::array<Row, kSide> old = rows;
#pragma GCC unroll 4
    for (size_t i = 0; i < kSide / 2; ++i) {
      rows[2 * i] = __builtin_shufflevector(old[i], old[i + 4], 0, 8, 1, 9, 2, 10, 3, 11);
      rows[2 * i + 1] = __builtin_shufflevector(old[i], old[i + 4], 4, 12, 5, 13, 6, 14, 7, 15);
    }
  }
  for (size_t i = 0; i < kSide; ++i) {
    std::memcpy(kLoads ? lanes + i * sizeof(Row) : stretches[i] + offset, &rows[i], sizeof(Row));
  }
}

template <AccessKind kKind>
Mover moverFor(const Fragment& fragment, bool crossed) {
  const bool inPairs = fragment.run() == 2;
  if (fragment.bits() == 64) {
    if (crossed) return inPairs ? moveCrossed<kKind, 8, 2> : moveCrossed<kKind, 8, 1>;
    return inPairs ? moveStraight<kKind, 8, 2> : moveStraight<kKind, 8, 1>;
  }
  if (fragment.bits() == 32 && inPairs) {
    return crossed ? moveCrossed<kKind, 4, 2> : moveStraight<kKind, 4, 2>;
  }
  // Elements below a byte cannot cross.
  if (!crossed) return moveStraight<kKind, 4, 1>;
  if (fragment.bits() == 16) return moveTransposed<kKind>;
  return fragment.bits() == 8 ? moveCrossed<kKind, 1, 4> : moveCrossed<kKind, 4, 1>;
}

/// A load leaves the idle lanes of its register as they are.
template <AccessKind kKind>
void moveRegister(const Invocation& invocation, unsigned operand, Mover mover, Stretches stretches,
                  size_t offset) {
  auto* lanes = static_cast<std::byte*>(invocation.operands[operand]);
  if (kKind != AccessKind::Read || invocation.mask == semantics::kAllLanes) {
    return mover(lanes, stretches, offset);
  }
  alignas(32) std::array<std::byte, kWarpSize * sizeof(uint64_t)> all;
  mover(all.data(), stretches, offset);
  copyLanes(lanes, all.data(), semantics::laneBytes(invocation.instruction->operands[operand].type),
            invocation.mask);
}

struct SquareForm {
  static constexpr bool kIsDetail = true;
  ir::Space space;
  uint8_t matrices;
  bool transposed;
};

/// `ldmatrix` and `stmatrix`. Lane n names row n % 8 of matrix n / 8.
template <AccessKind kKind>
void moveSquares(const Invocation& invocation, uint64_t detail) {
  constexpr unsigned kRowBytes = 16;
  constexpr bool kLoads = kKind == AccessKind::Read;
  const auto form = semantics::unpackDetail<SquareForm>(detail);
  const unsigned addresses = kLoads ? form.matrices : 0;
  Invocation naming = invocation;
  naming.mask &= hydrazine::lowBits(form.matrices * kSide);
  const WarpAccess access(naming, addresses, form.space, kKind, kRowBytes);
  if (const LaneMask elsewhere = naming.mask & ~access.sharedLanes()) {
    const unsigned lane = std::countr_zero(elsewhere);
    Accessor(invocation, form.space, kKind)
        .locateIn(ir::Space::Shared, lane, addressOf(invocation, addresses, lane), kRowBytes,
                  kRowBytes);
  }

  std::array<std::byte, kRowBytes> unnamed = {};
  const Mover mover = form.transposed ? moveTransposed<kKind> : moveStraight<kKind, 4, 1>;
  for (unsigned matrix = 0; matrix < form.matrices; ++matrix) {
    std::array<std::byte*, kSide> rows;
    for (unsigned row = 0, lane = matrix * kSide; row < kSide; ++row, ++lane) {
      rows[row] = (naming.mask >> lane & 1) != 0 ? access[lane] : unnamed.data();
    }
    moveRegister<kKind>(invocation, kLoads ? matrix : 1 + matrix, mover, rows.data(), 0);
  }
}

struct TileForm {
  static constexpr bool kIsDetail = true;
  ir::Space space;
  ir::Type type;
  Fragment::Role role;
  bool rowMajor;
  uint8_t m;
  uint8_t n;
  uint8_t k;

  Fragment fragment() const { return Fragment::ofWmma(role, {m, n, k}, type); }
};

/// Where the registers of a `wmma` fragment are in memory.
template <AccessKind kKind>
struct TileLayout {
  explicit TileLayout(TileForm form)
      : space(form.space),
        typeBits(ir::bitsOf(form.type)),
        alignment(semantics::laneBytes(form.type)) {
    const Fragment fragment = form.fragment();
    const bool crossed = fragment.isTransposed() == form.rowMajor;
    mover = moverFor<kKind>(fragment, crossed);
    stretches = form.rowMajor ? fragment.rows() : fragment.columns();
    stretchBytes = (form.rowMajor ? fragment.columns() : fragment.rows()) * fragment.bits() / 8;
    for (unsigned index = 0; index < fragment.registers(); ++index) {
      const auto [line, along] = fragment.originOf(index);
      starts.push_back({crossed ? along : line, (crossed ? line : along) * fragment.bits() / 8});
    }
  }

  struct Start {
    unsigned stretch;
    unsigned offset;
  };

  ir::Space space;
  unsigned typeBits;
  unsigned alignment;
  Mover mover;
  unsigned stretches;
  unsigned stretchBytes;
  /// By register.
  std::vector<Start> starts;
};

/// `wmma.load` and `wmma.store`. All lanes name the same tile, and each answers for one stretch.
template <AccessKind kKind>
void moveTile(const Invocation& invocation, uint64_t detail) {
  constexpr bool kLoads = kKind == AccessKind::Read;
  if (invocation.mask == 0) return;
  const auto& layout = semantics::prepared<TileLayout<kKind>>(detail);
  const auto registers = static_cast<unsigned>(layout.starts.size());
  const unsigned leader = std::countr_zero(invocation.mask);
  const uint64_t pitch =
      registers + 1 < invocation.instruction->operands.size()
          ? uint64_t{semantics::readLane<uint32_t>(invocation.operands[registers + 1], leader)} *
                layout.typeBits / 8
          : layout.stretchBytes;
  const uint64_t address = addressOf(invocation, kLoads ? registers : 0, leader);

  Accessor accessor(invocation, layout.space, kKind);
  const auto locate = [&](unsigned stretch) {
    const unsigned lane = (invocation.mask >> stretch & 1) != 0 ? stretch : leader;
    const Place place =
        accessor.locate(lane, address + stretch * pitch, layout.stretchBytes, layout.alignment);
    if (place.space == ir::Space::Local) {
      throwFault(FaultKind::InvalidAddressSpace, *invocation.group, lane,
                 "names a matrix in local memory, which the other lanes cannot reach");
    }
    return place.data;
  };
  const bool isAligned = ((address | pitch) & (layout.alignment - 1)) == 0;
  const uint64_t span = (layout.stretches - 1) * pitch + layout.stretchBytes;
  std::byte* whole = isAligned ? accessor.tryLocate(address, span) : nullptr;
  std::array<std::byte*, kWarpSize> stretches;
  for (unsigned i = 0; i < layout.stretches; ++i)
    stretches[i] = whole ? whole + i * pitch : locate(i);

  for (unsigned i = 0; i < registers; ++i) {
    const auto [stretch, offset] = layout.starts[i];
    moveRegister<kKind>(invocation, kLoads ? i : 1 + i, layout.mover, &stretches[stretch], offset);
  }
}

template <AccessKind kKind>
Service tileMove(TileForm form) {
  return {moveTile<kKind>, semantics::prepare<TileLayout<kKind>>(form)};
}

Service squareService(const ir::Instruction& instruction) {
  const SquareForm form = {instruction.mnemonic->space(),
                           static_cast<uint8_t>(instruction.operands.size() - 1),
                           instruction.has("trans")};
  return {instruction.opcode() == ir::Opcode::Ldmatrix ? moveSquares<AccessKind::Read>
                                                       : moveSquares<AccessKind::Write>,
          semantics::packDetail(form)};
}

std::optional<Service> tileService(const ir::Instruction& instruction) {
  const auto shape = semantics::matrixShapeOf(*instruction.mnemonic);
  if (!shape || !instruction.does(ir::ReadsMemory | ir::WritesMemory)) return std::nullopt;
  TileForm form = {instruction.mnemonic->space(),  instruction.type(),
                   Fragment::Role::Accumulator,    instruction.has("row"),
                   static_cast<uint8_t>(shape->m), static_cast<uint8_t>(shape->n),
                   static_cast<uint8_t>(shape->k)};
  if (instruction.has("a")) form.role = Fragment::Role::A;
  if (instruction.has("b")) form.role = Fragment::Role::B;
  const bool loads = instruction.does(ir::ReadsMemory);
  if (instruction.at(loads ? 0 : 1).size() != form.fragment().registers()) return std::nullopt;
  return loads ? tileMove<AccessKind::Read>(form) : tileMove<AccessKind::Write>(form);
}

}  // namespace

std::optional<Service> findMatrixService(const ir::Instruction& instruction) {
  switch (instruction.opcode()) {
    case ir::Opcode::Ldmatrix:
    case ir::Opcode::Stmatrix:
      return squareService(instruction);
    case ir::Opcode::Wmma:
      return tileService(instruction);
    default:
      return std::nullopt;
  }
}

}  // namespace ocelot::executive
