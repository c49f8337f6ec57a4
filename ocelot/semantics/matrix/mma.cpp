#include <algorithm>
#include <array>

#include "ocelot/semantics/families.h"
#include "ocelot/semantics/lanes.h"
#include "ocelot/semantics/matrix/block_product.h"
#include "ocelot/semantics/matrix/prepared.h"
#include "ocelot/semantics/matrix/product.h"

namespace ocelot::semantics {
namespace {

using ir::Type;
using Role = Fragment::Role;

enum class Kind : uint8_t { Dense, Sparse, Wmma, QuadPairs };

struct Form {
  static constexpr bool kIsDetail = true;
  Type d = Type::None;
  Type a = Type::None;
  Type b = Type::None;
  Type c = Type::None;
  uint8_t mLog : 4 = 0;
  uint8_t nLog : 4 = 0;
  uint8_t kLog = 0;
  Kind kind : 2 = Kind::Dense;
  Rounding rounding : 2 = Rounding::Nearest;
  bool saturates : 1 = false;
  bool exclusive : 1 = false;
  /// Only `QuadPairs` fragments depend on these.
  bool aRowMajor : 1 = false;
  bool bRowMajor : 1 = false;

  Fragment fragment(Role role, Type type) const {
    MatrixShape shape = {1U << mLog, 1U << nLog, 1U << kLog};
    if (kind == Kind::QuadPairs) {
      return Fragment::ofQuadPairs(role, type, role == Role::A ? aRowMajor : bRowMajor);
    }
    if (kind == Kind::Sparse && role == Role::A) shape.k /= 2;
    return kind == Kind::Wmma ? Fragment::ofWmma(role, shape, type)
                              : Fragment::of(role, shape, type);
  }

  /// In the order of the operands.
  std::array<Fragment, 4> fragments() const {
    return {fragment(Role::Accumulator, d), fragment(Role::A, a), fragment(Role::B, b),
            fragment(Role::Accumulator, c)};
  }

  /// How often a tensor core rounds.
  unsigned steps() const { return kind == Kind::Wmma && a == Type::TF32 ? 2 : 1; }
};

struct Multiplication {
  explicit Multiplication(Form chosen) : form(chosen), fragments(form.fragments()) {
    if ((form.kind == Kind::Dense || form.kind == Kind::Wmma) &&
        form.rounding == Rounding::Nearest) {
      inBlocks.emplace(fragments, std::array{form.d, form.a, form.b, form.c}, form.steps(),
                       bool{form.saturates});
    }
  }

  Form form;
  std::array<Fragment, 4> fragments;
  std::optional<BlockProduct> inBlocks;
};

/// Finds the column of each element that a sparse A stores. Four bits of metadata say which two
/// quarters of a chunk of the row are there.
class Sparsity {
 public:
  Sparsity(const TileProduct& product, const void* metadata, uint32_t selector)
      : metadata_(metadata),
        bits_(ir::bitsOf(product.aType)),
        storedPerChunk_(bits_ == 32 ? 1 : std::max(2U, 16 / bits_)) {
    // A quad of lanes describes rows r and r + 8, with eight chunks in each lane that takes part.
    const unsigned lanesNeeded = product.depth / storedPerChunk_ / 4;
    firstLane_ = selector * lanesNeeded % 4;
  }

  unsigned column(unsigned row, unsigned stored) const {
    const unsigned chunk = stored / storedPerChunk_;
    const unsigned within = stored % storedPerChunk_;
    const unsigned quarters = chunkMetadata(row, chunk);
    const unsigned start = chunk * storedPerChunk_ * 2;
    if (bits_ == 32) return start + quarters % 4 / 2;
    const unsigned perQuarter = storedPerChunk_ / 2;
    const unsigned quarter = (within < perQuarter ? quarters : quarters / 4) % 4;
    return start + quarter * perQuarter + within % perQuarter;
  }

 private:
  unsigned chunkMetadata(unsigned row, unsigned chunk) const {
    const bool narrow = bits_ < 16;
    const unsigned lane = narrow ? chunk / 8 * 2 + row / 8 : chunk / 4;
    const unsigned nibble = narrow ? chunk % 8 : row / 8 * 4 + chunk % 4;
    return readLane<uint32_t>(metadata_, row % 8 * 4 + firstLane_ + lane) >> (4 * nibble) & 15;
  }

  const void* metadata_;
  unsigned bits_;
  unsigned storedPerChunk_;
  unsigned firstLane_;
};

template <typename Partner>
void pairUp(TileProduct& product, Partner partner) {
  for (unsigned row = 0; row < product.rows; ++row) {
    for (unsigned i = 0; i < product.depth; ++i) {
      product.partners[row * product.depth + i] = partner(row, i);
    }
  }
}

/// `extra` is the operands after C.
void findPartners(TileProduct& product, Kind kind, Operands extra, LaneMask mask) {
  const unsigned columns = product.columns;
  if (kind == Kind::Sparse) {
    const auto selector = readLane<uint32_t>(extra[1], std::countr_zero(mask));
    const Sparsity sparsity(product, extra[0], selector);
    pairUp(product, [&](unsigned row, unsigned i) { return sparsity.column(row, i) * columns; });
  } else if (kind == Kind::QuadPairs) {
    pairUp(product, [=](unsigned row, unsigned i) { return (4 * i + row / 8) * columns; });
  } else {
    pairUp(product, [=](unsigned /*row*/, unsigned i) { return i * columns; });
  }
}

void compute(TileProduct& product, Form form) {
  if (form.a == Type::B1) {
    multiplyBits(product, form.exclusive);
  } else if (form.d == Type::S32) {
    multiplyIntegers(product, form.saturates);
  } else if (form.d == Type::F64) {
    multiplyDoubles(product, form.rounding);
  } else if (form.kind == Kind::QuadPairs) {
    multiplyWithoutTensorCore(product);
  } else {
    multiplyOnTensorCore(product, product.depth / form.steps());
  }
}

[[gnu::noinline]] void multiplyTiles(const Multiplication& multiplication, Operands operands,
                                     LaneMask mask) {
  const Form form = multiplication.form;
  const auto& [d, a, b, c] = multiplication.fragments;
  TileProduct product;
  product.rows = c.rows();
  product.columns = c.columns();
  product.depth = a.columns();
  product.bSize = b.rows() * b.columns();
  product.aType = form.a;
  product.bType = form.b;
  product.cType = form.c;
  product.dType = form.d;

  Operands next = operands + d.registers();
  const auto take = [&next](const Fragment& fragment, Tile& tile) {
    fragment.unpack(next, tile);
    next += fragment.registers();
  };
  take(a, product.a);
  take(b, product.b);
  take(c, product.c);
  findPartners(product, form.kind, next, mask);
  compute(product, form);
  d.pack(product.c, operands, mask);
}

void multiply(Operands operands, LaneMask mask, uint64_t detail) {
  const auto& multiplication = prepared<Multiplication>(detail);
  const auto& inBlocks = multiplication.inBlocks;
  if (mask == 0 || (mask == kAllLanes && inBlocks && inBlocks->multiply(operands))) return;
  multiplyTiles(multiplication, operands, mask);
}

void transpose(Operands operands, LaneMask mask, uint64_t /*detail*/) {
  Tile tile;
  Fragment::ofSquare(false).unpack(operands + 1, tile);
  Fragment::ofSquare(true).pack(tile, operands, mask);
}

Kind kindOf(const ir::Instruction& instruction, MatrixShape shape) {
  if (instruction.opcode() == ir::Opcode::Wmma) return Kind::Wmma;
  if (instruction.mnemonic->words.front().starts_with("sp")) return Kind::Sparse;
  return shape.m == 8 && instruction.type(1) == Type::F16 ? Kind::QuadPairs : Kind::Dense;
}

Form formOf(const ir::Instruction& instruction, MatrixShape shape) {
  const auto& types = instruction.mnemonic->types;
  // `wmma.mma` does not name `.f16` factors.
  const bool namesFactors = types.size() == 4;
  Form form = {.d = types.front(),
               .a = namesFactors ? types[1] : Type::F16,
               .b = namesFactors ? types[2] : Type::F16,
               .c = types.back(),
               .mLog = static_cast<uint8_t>(std::countr_zero(shape.m)),
               .nLog = static_cast<uint8_t>(std::countr_zero(shape.n)),
               .kLog = static_cast<uint8_t>(std::countr_zero(shape.k)),
               .kind = kindOf(instruction, shape),
               .saturates = instruction.has("satfinite"),
               .exclusive = instruction.has("xor")};
  if (instruction.has("rz")) form.rounding = Rounding::Zero;
  if (instruction.has("rm")) form.rounding = Rounding::Down;
  if (instruction.has("rp")) form.rounding = Rounding::Up;
  const auto& words = instruction.mnemonic->words;
  const auto layouts = std::ranges::find_if(
      words, [](const std::string& word) { return word == "row" || word == "col"; });
  if (words.end() - layouts >= 2) {
    form.aRowMajor = layouts[0] == "row";
    form.bRowMajor = layouts[1] == "row";
  }
  return form;
}

}  // namespace

bool isRepeatedFactor(const ir::Instruction& instruction, size_t operand) {
  const unsigned position = instruction.operands[operand].position;
  if (instruction.opcode() != ir::Opcode::Wmma ||
      instruction.does(ir::ReadsMemory | ir::WritesMemory))
    return false;
  const Form form = formOf(instruction, *matrixShapeOf(*instruction.mnemonic));
  const size_t index = &instruction.operands[operand] - instruction.at(position).data();
  return index >= form.fragments().at(position).distinctRegisters();
}

Found findMatrix(const ir::Instruction& instruction) {
  if (instruction.opcode() == ir::Opcode::Movmatrix) return Operation{transpose};
  const auto shape = matrixShapeOf(*instruction.mnemonic);
  if (!shape || instruction.does(ir::ReadsMemory | ir::WritesMemory)) return std::nullopt;
  const Form form = formOf(instruction, *shape);
  // PTX 6.5 withdrew `.satfinite` for floating point.
  if (form.saturates && form.d != Type::S32) return std::nullopt;
  unsigned position = 0;
  for (const Fragment& fragment : form.fragments()) {
    if (instruction.at(position++).size() != fragment.registers()) return std::nullopt;
  }
  return Operation{multiply, prepare<Multiplication>(form)};
}

}  // namespace ocelot::semantics
