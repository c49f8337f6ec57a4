#include <gtest/gtest.h>

#include <initializer_list>
#include <limits>
#include <utility>

#include "ocelot/semantics/matrix/product.h"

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

}  // namespace
}  // namespace ocelot::semantics
