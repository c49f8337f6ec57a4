#include <gtest/gtest.h>

#include <initializer_list>
#include <limits>
#include <random>
#include <utility>

#include "ocelot/semantics/matrix/product.h"
#include "tests/unit/semantics/evaluate.h"

// The recorded instruction forms keep to ordinary numbers. These are the edges of the same rules.
namespace ocelot::semantics {
namespace {

using ir::Type;
using Factors = std::initializer_list<std::pair<uint64_t, uint64_t>>;

/// One row whose eight columns are alike.
TileProduct rowOf(Type factors, Type accumulator, Factors pairs, uint64_t c) {
  constexpr unsigned kColumns = 8;
  const auto depth = static_cast<unsigned>(pairs.size());
  TileProduct product = {1,       kColumns, depth,       depth * kColumns,
                         factors, factors,  accumulator, accumulator};
  for (unsigned i = 0; i < depth; ++i) {
    product.a[i] = pairs.begin()[i].first;
    product.partners[i] = i * kColumns;
    std::fill_n(&product.b[product.partners[i]], kColumns, pairs.begin()[i].second);
  }
  product.c.fill(c);
  return product;
}

uint64_t onTensorCore(Factors pairs, float c) {
  TileProduct product = rowOf(Type::BF16, Type::F32, pairs, toBits(c));
  multiplyOnTensorCore(product, product.depth);
  return product.c[0];
}

TEST(MatrixProduct, TensorCoreEdges) {
  constexpr uint64_t kOne = 0x3f80;
  constexpr uint64_t kInfinity = 0x7f80;
  EXPECT_EQ(onTensorCore({{0x3300, kOne}, {0xbf80, kOne}}, 1), toBits(0x1p-25F));
  EXPECT_EQ(onTensorCore({{0x3280, kOne}, {0xbf80, kOne}}, 1), 0U) << "2^-26 is cut off";
  EXPECT_EQ(onTensorCore({{0x8000, kOne}}, -0.0F), 0U);
  EXPECT_EQ(onTensorCore({{0x7f00, 0x4000}}, 0), toBits(std::numeric_limits<float>::infinity()));
  EXPECT_EQ(onTensorCore({{kInfinity, 0}}, 0), 0x7fffffffU);
}

TEST(MatrixProduct, QuadPairsAddTheAccumulatorLast) {
  TileProduct product =
      rowOf(Type::F16, Type::F32, {{0x3c00, 0x3c00}, {0x3c00, 0x3c00}}, toBits(0x1p24F));
  multiplyWithoutTensorCore(product);
  EXPECT_EQ(fromBits<float>(product.c[0]), 0x1p24F + 2);
}

TEST(MatrixProduct, QuadPairsKeepTheSignOfZeroInHalvesAlone) {
  TileProduct halves = rowOf(Type::F16, Type::F16, {{0x8000, 0x3c00}}, 0x8000);
  TileProduct floats = rowOf(Type::F16, Type::F32, {{0x8000, 0x3c00}}, toBits(-0.0F));
  multiplyWithoutTensorCore(halves);
  multiplyWithoutTensorCore(floats);
  EXPECT_EQ(halves.c[0], 0x8000U);
  EXPECT_EQ(floats.c[0], 0U);
}

TEST(MatrixProduct, InvalidDoublesGiveTheGpusNan) {
  TileProduct product = rowOf(Type::F64, Type::F64, {{Format<double>::kGreatest, 0}}, 0);
  multiplyDoubles(product, Rounding::Down);
  EXPECT_EQ(product.c[0], 0xfff8'0000'0000'0000U);
}

/// A whole warp takes the vector code of block_product.cpp where it can, and a part of one never.
TEST(MatrixProduct, WholeWarpsAgreeWithTheirLanes) {
  // The bits that are random in a word, and those that are set: each of these suits some types.
  constexpr std::array<std::pair<uint32_t, uint32_t>, 8> kStyles = {{{0x87ff87ff, 0x38003800},
                                                                     {0x9fff9fff, 0x20002000},
                                                                     {0x8fff8fff, 0},
                                                                     {0x80008000, 0},
                                                                     {0x84008400, 0x38003800},
                                                                     {0x00030003, 0x3ffc3ffc},
                                                                     {0x83ff83ff, 0x24002400},
                                                                     {~0U, 0}}};
  std::mt19937_64 random(1);
  for (const char* text : {
           "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32",
           "mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16",
           "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32",
           "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32",
           "mma.sync.aligned.m16n8k32.row.col.satfinite.s32.u8.s8.s32",
           "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64",
           "wmma.mma.sync.aligned.row.col.m8n32k16.f16.f32",
           "wmma.mma.sync.aligned.row.col.m32n8k16.f32.f16",
           "wmma.mma.sync.aligned.row.col.m16n16k8.f32.tf32.tf32.f32",
       }) {
    const ir::Mnemonic& mnemonic = ir::mnemonic(text);
    const ir::Instruction instruction = instructionOf(mnemonic, *mnemonic.forms.front());
    for (size_t round = 0; round < kStyles.size() * kStyles.size(); ++round) {
      Evaluator whole(text);
      for (unsigned i = 0; i < instruction.operands.size(); ++i) {
        const auto [varied, set] =
            kStyles[instruction.operands[i].position == 3 ? round / kStyles.size()
                                                          : round % kStyles.size()];
        constexpr uint64_t kTwice = 0x1'0000'0001;
        for (unsigned lane = 0; lane < kWarpSize; ++lane)
          whole.set(i, lane, (random() & varied * kTwice) | set * kTwice);
      }
      Evaluator parts = whole;
      whole.run();
      parts.run(kAllLanes - 1);
      for (unsigned i = 0; i < instruction.at(0).size(); ++i) {
        for (unsigned lane = 1; lane < kWarpSize; ++lane) {
          ASSERT_EQ(whole.get(i, lane), parts.get(i, lane)) << text << ", round " << round;
        }
      }
    }
  }
}

}  // namespace
}  // namespace ocelot::semantics
