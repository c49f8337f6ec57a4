#include "ocelot/semantics/numerics.h"

#include <gtest/gtest.h>

#include <cfenv>
#include <random>

namespace ocelot::semantics {
namespace {

constexpr unsigned kSamples = 20'000;

/// Compares each rounding with the host's arithmetic in that mode.
class RoundingTest : public testing::TestWithParam<Rounding> {
 protected:
  template <typename Compute>
  static auto onHost(Compute compute) {
    constexpr int kModes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    std::fesetround(kModes[static_cast<int>(GetParam())]);
    const volatile auto result = compute();
    std::fesetround(FE_TONEAREST);
    return toBits(canonical(+result));
  }

  /// Long runs of equal bits make ties and carries likely; extreme exponents, under- and overflow.
  template <typename T>
  T draw() {
    using F = Format<T>;
    const uint64_t run = ~uint64_t{0} << (random_() % 64);
    const uint64_t fractions[] = {random_(), random_() & run, random_() | ~run, 0};
    const uint64_t exponents[] = {random_(), random_() % 3, 2 * F::kBias - 1 + random_() % 3,
                                  F::kBias - 30 + random_() % 60};
    return fromBits<T>(exponents[random_() % 4] << F::kFractionBits ^ (random_() & F::kSign) ^
                       (fractions[random_() % 4] & (F::kMinNormal - 1)));
  }

  std::mt19937_64 random_{1};
};

TEST_P(RoundingTest, NarrowsToSingle) {
  for (unsigned i = 0; i < kSamples; ++i) {
    const double value = i % 2 == 0 ? draw<double>() : double{draw<float>()} * draw<float>();
    ASSERT_EQ(toBits(roundTo<float>(value, GetParam())),
              onHost([&] { return static_cast<float>(value); }))
        << std::hexfloat << value;
  }
}

TEST_P(RoundingTest, RoundsAFusedSumOfSinglesOnce) {
  for (unsigned i = 0; i < kSamples; ++i) {
    const auto a = draw<float>();
    const auto b = draw<float>();
    const float c = i % 4 == 0 ? -(a * b) : draw<float>();
    ASSERT_EQ(toBits(roundTo<float>(sumToOdd(double{a} * b, c, GetParam()), GetParam())),
              onHost([&] { return std::fma(a, b, c); }))
        << std::hexfloat << a << ' ' << b << ' ' << c;
  }
}

TEST_P(RoundingTest, ComputesInDouble) {
  const auto bits = [](double value) { return toBits(canonical(value)); };
  for (unsigned i = 0; i < kSamples; ++i) {
    const auto a = draw<double>();
    const auto b = draw<double>();
    const double c = i % 4 == 0 ? -(a * b) : draw<double>();
    ASSERT_EQ(bits(roundedSum(a, b, GetParam())), onHost([&] { return a + b; })) << i;
    ASSERT_EQ(bits(roundedProduct(a, b, GetParam())), onHost([&] { return a * b; })) << i;
    ASSERT_EQ(bits(roundedQuotient(a, b, GetParam())), onHost([&] { return a / b; })) << i;
    ASSERT_EQ(bits(roundedRoot(a, GetParam())), onHost([&] { return std::sqrt(a); })) << i;
    ASSERT_EQ(bits(roundedFma(a, b, c, GetParam())), onHost([&] { return std::fma(a, b, c); }))
        << i;
  }
}

TEST_P(RoundingTest, ConvertsLongIntegers) {
  for (unsigned i = 0; i < kSamples; ++i) {
    const int64_t value = static_cast<int64_t>(toBits(draw<double>())) >> (i % 40);
    ASSERT_EQ(toBits(roundedInteger(value, GetParam())),
              onHost([&] { return static_cast<double>(value); }))
        << value;
    ASSERT_EQ(toBits(roundTo<float>(integerToOdd(value), GetParam())),
              onHost([&] { return static_cast<float>(value); }))
        << value;
  }
}

INSTANTIATE_TEST_SUITE_P(Modes, RoundingTest,
                         testing::Values(Rounding::Nearest, Rounding::Zero, Rounding::Down,
                                         Rounding::Up),
                         [](const auto& info) { return std::string("r") + "nzmp"[info.index]; });

template <typename T>
void expectEveryGapToRound() {
  for (unsigned bits = 0; bits < Format<T>::kMaxFinite; ++bits) {
    const double low = toDouble(fromBits<T>(bits));
    const double middle = (low + toDouble(fromBits<T>(bits + 1))) / 2;
    ASSERT_EQ(roundTo<T>(low, Rounding::Up).bits, bits);
    ASSERT_EQ(roundTo<T>(middle, Rounding::Zero).bits, bits);
    ASSERT_EQ(roundTo<T>(middle, Rounding::Nearest).bits, bits + bits % 2);
    ASSERT_EQ(roundTo<T>(-middle, Rounding::Down).bits, Format<T>::kSign | (bits + 1));
  }
}

TEST(SmallFloatTest, RoundsBetweenEveryTwoNeighbours) {
  expectEveryGapToRound<Half>();
  expectEveryGapToRound<BFloat16>();
  expectEveryGapToRound<E4M3>();
  expectEveryGapToRound<E5M2>();
}

TEST(SmallFloatTest, HasTheRangeOfItsFormat) {
  EXPECT_EQ(toFloat(Half{0x0001}), 0x1p-24F);
  EXPECT_EQ(toFloat(Half{0x7bff}), 65504);
  EXPECT_EQ(toFloat(E4M3{0x01}), 0x1p-9F);
  EXPECT_EQ(toFloat(E4M3{0xfe}), -448);
  EXPECT_EQ(toFloat(E5M2{0x7b}), 57344);
}

}  // namespace
}  // namespace ocelot::semantics
