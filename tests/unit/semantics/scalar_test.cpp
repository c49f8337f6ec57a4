#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <string>

#include "ocelot/ir/table/table.h"
#include "ocelot/semantics/atomics.h"
#include "ocelot/semantics/numerics.h"
#include "tests/unit/semantics/evaluate.h"

namespace ocelot::semantics {
namespace {

struct Behaviour {
  std::string_view mnemonic;
  std::vector<uint64_t> sources;
  uint64_t result;
};

constexpr uint64_t kOne64 = 0x3ff0'0000'0000'0000;
constexpr uint64_t kInfinity64 = 0x7ff0'0000'0000'0000;
constexpr uint64_t kQuiet64 = 0x7ff8'0000'0000'0000;

TEST(ScalarTest, BehavesAsTheHardware) {
  const Behaviour behaviours[] = {
      {"add.f32", {0xffc00005, 0}, 0x7fffffff},
      {"neg.f16", {0x7e05}, 0x7fff},
      {"add.f64", {kInfinity64 + 1, kInfinity64 + 2}, kQuiet64 + 2},
      {"div.rn.f64", {kInfinity64 + 1, kInfinity64 + 2}, kQuiet64 + 1},
      {"fma.rn.f64", {kQuiet64 + 1, kOne64, kQuiet64 + 3}, kQuiet64 + 3},
      {"mul.f64", {kInfinity64, 0}, 0xfff8'0000'0000'0000},
      {"neg.f64", {kQuiet64}, kQuiet64},
      {"div.s32", {7, 0}, 0xffffffff},
      {"rem.u16", {7, 0}, 0xffff},
      {"div.s32", {0x80000000, 0xffffffff}, 0x80000000},
      {"rem.s64", {uint64_t{1} << 63, ~uint64_t{0}}, 0},
      {"shl.b32", {1, 32}, 0},
      {"shr.s32", {0x80000000, 256}, 0xffffffff},
      {"bfe.u32", {0xf0, 0x104, 4}, 0xf},
      {"bfe.u64", {0xf0, 0x104, 4}, 0},
      {"subc.u32", {5, 3, 0}, 1},
      {"cvt.rzi.s32.f32", {0x7fc00000}, 0},
      {"cvt.rzi.u32.f64", {kQuiet64}, 0x80000000},
      {"cvt.rzi.u64.f32", {0x7fc00000}, uint64_t{1} << 63},
      {"cvt.s8.u32", {0x180}, 0xffffff80},
      {"cvt.f32.f16", {0xfc01}, 0x7fffffff},
      {"cvt.f32.bf16", {0xff81}, 0xff810000},
      {"cvt.f64.f32", {0xff800001}, 0xfff8'0000'2000'0000},
      {"cvt.ftz.f64.f32", {0xff800001}, 0x7fff'ffff'e000'0000},
      {"cvt.rna.tf32.f32", {0x7f800001}, 0x7f800000},
      {"cvt.rn.tf32.f32", {0x7f800001}, 0x7fffe000},
      {"cvt.rp.ftz.f16.f32", {1}, 1},
      {"mul.f32", {0x00ffffff, 0x3f000000}, 0x00800000},
      {"mul.ftz.f32", {0x00ffffff, 0x3f000000}, 0},
      {"add.sat.f32", {0x7fc00000, 0}, 0},
      {"add.sat.f32", {0x80000000, 0x80000000}, 0},
      {"testp.normal.f32", {0}, 1},
      {"fma.rn.oob.f16", {0xfff7, 0x3c00, 0x3c00}, 0},
      {"fma.rn.oob.bf16", {0x3f80, 0x3f80, 0x7ff7}, 0x7fff},
      {"div.approx.f32", {0x7f000000, 0x7f000000}, 0},
      {"div.approx.f32", {0x7f800000, 0x7f000000}, 0x7fffffff},
      {"sin.approx.f32", {0x807fffff}, 0x80000000},
      {"cos.approx.f32", {0}, 0x3f800000},
      {"ex2.approx.f32", {toBits(-149.0F)}, 1},
      {"lg2.approx.f32", {1}, toBits(-149.0F)},
      {"rcp.approx.ftz.f64", {kInfinity64 + 1}, 0},
  };
  constexpr uint64_t kUntouched = 0x5a5a5a5a;
  for (const auto& [mnemonic, sources, result] : behaviours) {
    for (const LaneMask mask : {kAllLanes, LaneMask{0x8000'1002}}) {
      Evaluator evaluator(mnemonic);
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        evaluator.set(0, lane, kUntouched);
        for (unsigned i = 0; i < sources.size(); ++i) evaluator.set(i + 1, lane, sources[i]);
      }
      evaluator.run(mask);
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        ASSERT_EQ(evaluator.get(0, lane), (mask >> lane & 1) != 0 ? result : kUntouched)
            << mnemonic << ", lane " << lane;
      }
    }
  }
}

TEST(ScalarTest, AtomicSumsFlushInGlobalMemoryAlone) {
  EXPECT_EQ(findAtomicUpdate(AtomicOp::Add, ir::Type::F32, false)(1, 2, 0), 0);
  EXPECT_EQ(findAtomicUpdate(AtomicOp::Add, ir::Type::F32, true)(1, 2, 0), 3);
}

std::vector<std::string> spellingsOf(const ir::Row& row) {
  std::vector<std::string> spellings(row.opcodes.begin(), row.opcodes.end());
  for (const ir::Row::Group& group : row.groups) {
    std::vector<std::string> longer = group.optional ? spellings : std::vector<std::string>{};
    for (const std::string& start : spellings) {
      for (const std::string_view word : group.words) {
        longer.push_back(start + '.' + std::string(word));
      }
    }
    spellings = std::move(longer);
  }
  return spellings;
}

TEST(ScalarTest, ComputesEveryFormInTheTable) {
  unsigned count = 0;
  for (const ir::Row& row : ir::Table::instance().rows()) {
    if (!row.supported || row.effects != 0) continue;
    for (const std::string& spelling : spellingsOf(row)) {
      const ir::Mnemonic& mnemonic = ir::mnemonic(spelling);
      if (mnemonic.opcode > ir::Opcode::Cvt) break;
      for (const ir::Form* form : mnemonic.forms) {
        EXPECT_TRUE(findOperation(instructionOf(mnemonic, *form))) << spelling;
        ++count;
      }
    }
  }
  EXPECT_GT(count, 5000);
}

/// One of the manual's bounds, over the magnitudes for which it is stated.
struct Bound {
  std::string_view mnemonic;
  double (*truth)(double);
  float least;
  float most;
  double absolute;
  double relative;
};

TEST(ScalarTest, ApproximatesWithinTheManualsBounds) {
  constexpr float kPi = std::numbers::pi_v<float>;
  const Bound bounds[] = {
      {"ex2.approx.f32", std::exp2, 1e-9, 126, 0, 0x1p-23},
      {"lg2.approx.f32", std::log2, 1e-44, 3e38, 0, 0x1p-22},
      {"sin.approx.f32", std::sin, 1e-9, 2 * kPi, std::exp2(-20.5), 0},
      {"cos.approx.f32", std::cos, 1e-9, 2 * kPi, std::exp2(-20.5), 0},
      {"sin.approx.f32", std::sin, 2 * kPi, 100 * kPi, std::exp2(-14.7), 0},
      {"cos.approx.f32", std::cos, 2 * kPi, 100 * kPi, std::exp2(-14.7), 0},
      // Beyond the manual's range, where tinygrad's tests go.
      {"sin.approx.f32", std::sin, 100 * kPi, 1e7, std::exp2(-20), 0},
      {"cos.approx.f32", std::cos, 100 * kPi, 1e7, std::exp2(-20), 0},
      {"tanh.approx.f32", std::tanh, 1e-44, 3e38, 0, 0x1p-11},
  };
  constexpr uint32_t kSteps = 1000 * kWarpSize;
  for (const Bound& bound : bounds) {
    Evaluator evaluator(bound.mnemonic);
    const uint32_t step = (toBits(bound.most) - toBits(bound.least)) / kSteps;
    for (uint32_t first = 0; first < kSteps; first += kWarpSize) {
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        evaluator.set(1, lane, (toBits(bound.least) + (first + lane) * step) | lane << 31);
      }
      evaluator.run();
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        const auto x = fromBits<float>(evaluator.get(1, lane));
        const auto result = fromBits<float>(evaluator.get(0, lane));
        const double truth = bound.truth(x);
        const double limit = bound.absolute + bound.relative * std::abs(truth);
        ASSERT_TRUE(std::isnan(truth) ? std::isnan(result) : std::abs(result - truth) <= limit)
            << bound.mnemonic << " of " << x << " is " << result;
      }
    }
  }
}

TEST(ScalarTest, SineNeverPassesOne) {
  Evaluator evaluator("sin.approx.f32");
  const uint32_t peak = toBits(std::numbers::pi_v<float> / 2);
  for (uint32_t bits = peak - 10'000; bits < peak + 10'000; ++bits) {
    evaluator.set(1, 0, bits);
    evaluator.run(1);
    ASSERT_LE(fromBits<float>(evaluator.get(0, 0)), 1) << bits;
  }
}

}  // namespace
}  // namespace ocelot::semantics
