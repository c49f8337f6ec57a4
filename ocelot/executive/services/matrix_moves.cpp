#include <bit>
#include <cstring>

#include "hydrazine/bits.h"
#include "ocelot/executive/services/accessor.h"
#include "ocelot/executive/services/families.h"
#include "ocelot/executive/services/lanes.h"
#include "ocelot/semantics/lanes.h"
#include "ocelot/semantics/matrix/fragment.h"

namespace ocelot::executive {
namespace {

using semantics::Fragment;
using semantics::Tile;

/// A row or a column of a tile, whose elements lie side by side in memory.
struct Line {
  uint64_t* first;
  size_t step;
  unsigned length;
  unsigned bits;

  /// The longest is 32 elements of 32 bits.
  using Words = std::array<uint64_t, 16>;

  unsigned bytes() const { return length * bits / 8; }

  void load(const Place& place) const {
    Words words = {};
    place.read(words.data(), bytes());
    const uint64_t mask = hydrazine::lowBits(bits);
    for (unsigned i = 0; i < length; ++i)
      first[i * step] = words[i * bits / 64] >> (i * bits % 64) & mask;
  }

  void store(const Place& place) const {
    Words words = {};
    for (unsigned i = 0; i < length; ++i)
      words[i * bits / 64] |= first[i * step] << (i * bits % 64);
    place.write(words.data(), bytes());
  }
};

struct SquareForm {
  static constexpr bool kIsDetail = true;
  ir::Space space;
  uint8_t matrices;
  bool transposed;
};

/// `ldmatrix` and `stmatrix`. Lane n names row n % 8 of matrix n / 8.
template <AccessKind kKind>
void moveSquares(const Invocation& invocation, uint64_t detail) {
  constexpr unsigned kSide = 8;
  constexpr unsigned kRowBytes = 16;
  constexpr bool kLoads = kKind == AccessKind::Read;
  const auto form = semantics::unpackDetail<SquareForm>(detail);
  const Fragment fragment = Fragment::ofSquare(form.transposed);
  Accessor accessor(invocation, form.space, kKind);
  // A result may overwrite the address, so all rows are found first.
  std::array<std::byte*, kWarpSize> rows = {};
  const auto naming = static_cast<LaneMask>(hydrazine::lowBits(form.matrices * kSide));
  for (const unsigned lane : hydrazine::SetBits{invocation.mask & naming}) {
    const uint64_t address = addressOf(invocation, kLoads ? form.matrices : 0, lane);
    rows[lane] = accessor.locateIn(ir::Space::Shared, lane, address, kRowBytes, kRowBytes);
  }
  for (unsigned matrix = 0; matrix < form.matrices; ++matrix) {
    Tile tile;
    if (!kLoads) fragment.unpack(invocation.operands + 1 + matrix, tile);
    for (unsigned row = 0; row < kSide; ++row) {
      const Line line = {&tile[size_t{row} * kSide], 1, kSide, fragment.bits()};
      const Place place = {rows[matrix * kSide + row], ir::Space::Shared};
      if (place.data == nullptr) {
        std::fill_n(line.first, kSide, 0);
      } else if (kLoads) {
        line.load(place);
      } else {
        line.store(place);
      }
    }
    if (kLoads) fragment.pack(tile, invocation.operands + matrix, invocation.mask);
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

/// `wmma.load` and `wmma.store`. All lanes name the same tile, and each moves one line of it.
template <AccessKind kKind>
void moveTile(const Invocation& invocation, uint64_t detail) {
  constexpr bool kLoads = kKind == AccessKind::Read;
  if (invocation.mask == 0) return;
  const auto form = semantics::unpackDetail<TileForm>(detail);
  const Fragment fragment = form.fragment();
  Tile tile;
  if (!kLoads) fragment.unpack(invocation.operands + 1, tile);

  Line line = {tile.data(), form.rowMajor ? 1 : fragment.columns(),
               form.rowMajor ? fragment.columns() : fragment.rows(), fragment.bits()};
  const unsigned leader = std::countr_zero(invocation.mask);
  const unsigned strideOperand = fragment.registers() + 1;
  const uint64_t pitch =
      strideOperand < invocation.instruction->operands.size()
          ? readLane(invocation, strideOperand, leader) * ir::bitsOf(form.type) / 8
          : line.bytes();
  const uint64_t address = addressOf(invocation, kLoads ? fragment.registers() : 0, leader);
  const unsigned alignment = semantics::laneBytes(form.type);

  Accessor accessor(invocation, form.space, kKind);
  for (unsigned i = 0; i < (form.rowMajor ? fragment.rows() : fragment.columns()); ++i) {
    const unsigned lane = (invocation.mask >> i & 1) != 0 ? i : leader;
    const Place place = accessor.locate(lane, address + i * pitch, line.bytes(), alignment);
    if (place.space == ir::Space::Local) {
      throwFault(FaultKind::InvalidAddressSpace, *invocation.group, lane,
                 "names a matrix in local memory, which the other lanes cannot reach");
    }
    line.first = &tile[form.rowMajor ? i * fragment.columns() : i];
    kLoads ? line.load(place) : line.store(place);
  }
  if (kLoads) fragment.pack(tile, invocation.operands, invocation.mask);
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
  return Service{loads ? moveTile<AccessKind::Read> : moveTile<AccessKind::Write>,
                 semantics::packDetail(form)};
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
