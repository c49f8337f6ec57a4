#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "ocelot/semantics/operation.h"

/// How a matrix is spread over the registers of a warp. The layouts are an H100's, also where the
/// manual leaves them open.
namespace ocelot::semantics {

/// The encodings of a matrix's elements, row by row. 32 `.b1` elements count as one.
using Tile = std::array<uint64_t, 1024>;

/// D (m by n) = A (m by k) * B (k by n) + C.
struct MatrixShape {
  unsigned m = 0;
  unsigned n = 0;
  unsigned k = 0;
};

/// From a word such as `m16n8k16`; `k` is 0 for `m8n8`.
std::optional<MatrixShape> matrixShapeOf(const ir::Mnemonic& mnemonic);

/// Whether an operand of `wmma.mma` only repeats an earlier one, and so is not read.
bool isRepeatedFactor(const ir::Instruction& instruction, size_t operand);

/// Each bit of a lane's number, and of an element's number within the lane, moves the element a
/// fixed distance through the tile.
class Fragment {
 public:
  enum class Role : uint8_t { A, B, Accumulator };

  /// An operand of `mma` or `wmma`.
  static Fragment of(Role role, MatrixShape shape, ir::Type type);
  /// The same as `wmma` has it, which repeats `.f16` factors until they fill eight registers.
  static Fragment ofWmma(Role role, MatrixShape shape, ir::Type type);
  /// An operand of `mma.m8n8k4` with `.f16` factors, which is four products. Their A and C tiles
  /// lie below each other, and their B tiles side by side.
  static Fragment ofQuadPairs(Role role, ir::Type type, bool rowMajor);
  /// The 8 by 8 matrix of `ldmatrix`, `stmatrix` and `movmatrix`.
  static Fragment ofSquare(bool transposed);

  unsigned rows() const { return rows_; }
  unsigned columns() const { return columns_; }
  /// The width of an element of the tile.
  unsigned bits() const { return bits_; }
  /// In each lane.
  unsigned registers() const { return copies_ * distinctRegisters(); }
  unsigned distinctRegisters() const { return elementCount_ / perRegister(); }

  /// A place in the tile, in lines and in elements along them.
  struct Origin {
    unsigned line;
    unsigned along;
  };
  /// Except in `ofQuadPairs`, lane 4n + t of a register starts n lines and `t * run()` elements
  /// from the register's origin.
  Origin originOf(unsigned index) const;
  unsigned run() const { return run_; }
  /// Whether the lines are columns.
  bool isTransposed() const { return transposed_; }

  void unpack(Operands registers, Tile& tile) const;
  void pack(const Tile& tile, Operands registers, LaneMask mask) const;

 private:
  Fragment(unsigned rows, unsigned columns, unsigned bits)
      : rows_(rows), columns_(columns), bits_(bits) {}

  /// Each quad of lanes holds one of eight lines, and each lane `run` neighbours in that line.
  /// Lines are rows, or columns if `transposed`. A lane's further runs lie eight lines on and
  /// then along the line, or the other way round if `alongFirst`.
  void spread(unsigned run, bool transposed, bool alongFirst);
  /// Doubles the lanes or the elements; the new ones lie `distance` from the old.
  void addLaneBit(unsigned distance);
  void addElementBit(unsigned distance);
  unsigned perRegister() const { return bits_ < 32 ? 32 / bits_ : 1; }

  unsigned rows_;
  unsigned columns_;
  unsigned bits_;
  unsigned run_ = 1;
  bool transposed_ = false;
  unsigned copies_ = 1;
  unsigned laneCount_ = 1;
  unsigned elementCount_ = 1;
  /// Element e of lane l is `tile[lanes_[l] + elements_[e]]`.
  std::array<uint16_t, kWarpSize> lanes_ = {};
  std::array<uint16_t, std::tuple_size_v<Tile> / kWarpSize> elements_ = {};
};

}  // namespace ocelot::semantics
