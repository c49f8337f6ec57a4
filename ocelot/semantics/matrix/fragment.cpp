#include "ocelot/semantics/matrix/fragment.h"

#include <charconv>
#include <string_view>

#include "ocelot/semantics/lanes.h"

namespace ocelot::semantics {
namespace {

/// Takes a letter and the number after it from the start of `text`; 0 if they are not there.
unsigned takeDimension(std::string_view& text, char letter) {
  if (!text.starts_with(letter)) return 0;
  unsigned value = 0;
  const char* end = std::from_chars(text.data() + 1, text.data() + text.size(), value).ptr;
  text.remove_prefix(end - text.data());
  return value;
}

template <size_t kSize>
void addBit(std::array<uint16_t, kSize>& offsets, unsigned& count, unsigned distance) {
  for (unsigned i = 0; i < count; ++i) offsets.at(count + i) = offsets[i] + distance;
  count *= 2;
}

}  // namespace

std::optional<MatrixShape> matrixShapeOf(const ir::Mnemonic& mnemonic) {
  for (std::string_view word : mnemonic.words) {
    const MatrixShape shape = {takeDimension(word, 'm'), takeDimension(word, 'n'),
                               takeDimension(word, 'k')};
    if (shape.m != 0 && shape.n != 0) return shape;
  }
  return std::nullopt;
}

Fragment Fragment::of(Role role, MatrixShape shape, ir::Type type) {
  const bool binary = type == ir::Type::B1;
  const unsigned bits = binary ? 32 : ir::bitsOf(type);
  const unsigned depth = binary ? shape.k / 32 : shape.k;
  Fragment fragment(role == Role::B ? depth : shape.m, role == Role::A ? depth : shape.n, bits);
  if (role == Role::Accumulator) {
    fragment.spread(2, shape.n > shape.m, false);
  } else {
    fragment.spread(fragment.perRegister(), role == Role::B, role == Role::B && shape.n == 16);
  }
  return fragment;
}

Fragment Fragment::ofWmma(Role role, MatrixShape shape, ir::Type type) {
  Fragment fragment = of(role, shape, type);
  if (type == ir::Type::F16 && role != Role::Accumulator) {
    fragment.copies_ = 8 / fragment.distinctRegisters();
  }
  return fragment;
}

Fragment Fragment::ofQuadPairs(Role role, ir::Type type, bool rowMajor) {
  const auto make = [type](unsigned rows, unsigned columns, std::initializer_list<unsigned> lanes,
                           std::initializer_list<unsigned> elements) {
    Fragment fragment(rows, columns, ir::bitsOf(type));
    for (const unsigned distance : lanes) fragment.addLaneBit(distance);
    for (const unsigned distance : elements) fragment.addElementBit(distance);
    return fragment;
  };
  // Bits 2 and 3 of the lane choose the product.
  if (role == Role::A) {
    return rowMajor ? make(32, 4, {4, 8, 32, 64, 16}, {1, 2})
                    : make(32, 4, {1, 2, 32, 64, 16}, {4, 8});
  }
  if (role == Role::B) {
    return rowMajor ? make(4, 32, {32, 64, 8, 16, 4}, {1, 2})
                    : make(4, 32, {1, 2, 8, 16, 4}, {32, 64});
  }
  return type == ir::Type::F16 ? make(32, 8, {8, 16, 64, 128, 32}, {1, 2, 4})
                               : make(32, 8, {8, 2, 64, 128, 32}, {1, 16, 4});
}

Fragment Fragment::ofSquare(bool transposed) {
  Fragment fragment(8, 8, 16);
  fragment.spread(2, transposed, false);
  return fragment;
}

void Fragment::spread(unsigned run, bool transposed, bool alongFirst) {
  run_ = run;
  transposed_ = transposed;
  const unsigned lines = transposed ? columns_ : rows_;
  const unsigned length = transposed ? rows_ : columns_;
  const unsigned across = transposed ? 1 : columns_;
  const unsigned along = transposed ? columns_ : 1;
  for (const unsigned distance : {run * along, 2 * run * along, across, 2 * across, 4 * across}) {
    addLaneBit(distance);
  }
  for (unsigned step = 1; step < run; step *= 2) addElementBit(step * along);
  if (lines > 8 && !alongFirst) addElementBit(8 * across);
  for (unsigned step = 4 * run; step < length; step *= 2) addElementBit(step * along);
  if (lines > 8 && alongFirst) addElementBit(8 * across);
  if (lines > 16) addElementBit(16 * across);
}

Fragment::Origin Fragment::originOf(unsigned index) const {
  const unsigned offset = elements_[size_t{index} * perRegister() % elementCount_];
  const unsigned row = offset / columns_;
  const unsigned column = offset % columns_;
  return transposed_ ? Origin{column, row} : Origin{row, column};
}

void Fragment::addLaneBit(unsigned distance) { addBit(lanes_, laneCount_, distance); }

void Fragment::addElementBit(unsigned distance) { addBit(elements_, elementCount_, distance); }

void Fragment::unpack(Operands registers, Tile& tile) const {
  const uint64_t elementMask = hydrazine::lowBits(bits_);
  for (unsigned element = 0; element < elementCount_; ++element) {
    const void* source = registers[element / perRegister()];
    const unsigned shift = element % perRegister() * bits_;
    uint64_t* first = &tile[elements_[element]];
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      first[lanes_[lane]] = bits_ == 64 ? readLane<uint64_t>(source, lane)
                                        : readLane<uint32_t>(source, lane) >> shift & elementMask;
    }
  }
}

void Fragment::pack(const Tile& tile, Operands registers, LaneMask mask) const {
  const unsigned count = perRegister();
  for (unsigned index = 0; index < this->registers(); ++index) {
    const uint16_t* elements = &elements_[size_t{index} * count % elementCount_];
    for (const unsigned lane : hydrazine::SetBits{mask}) {
      uint64_t word = 0;
      for (unsigned i = 0; i < count; ++i) word |= tile[lanes_[lane] + elements[i]] << (i * bits_);
      if (bits_ == 64) {
        writeLane(registers[index], lane, word);
      } else {
        writeLane(registers[index], lane, static_cast<uint32_t>(word));
      }
    }
  }
}

}  // namespace ocelot::semantics
