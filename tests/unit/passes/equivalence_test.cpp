// Random kernels must compute the same as written and optimised.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <array>

#include "ocelot/transforms/preparer.h"
#include "tests/unit/passes/execution.h"
#include "tests/unit/passes/support.h"

namespace ocelot::transforms {
namespace {

using test::kThreads;
using test::Results;
using test::runKernel;

TEST(Equivalence, AnyControlFlow) {
  std::mt19937 random(3);
  for (int round = 0; round < 100; ++round) {
    const test::RandomControlFlow program(random, 1 + round % 12);
    Results expected;
    for (uint32_t thread = 0; thread < kThreads; ++thread)
      expected[thread] = program.resultOf(thread);
    const ir::Module module = test::parseKernel(program.body());
    ASSERT_EQ(runKernel(module, false), expected) << program.body();
    ASSERT_EQ(runKernel(module, true), expected) << program.body();
  }
}

/// Writes functions that mix a value, d0, with the 16 bytes of their own variable and of their
/// caller's, in accesses of every size and by every route.
class MemoryProgram {
 public:
  explicit MemoryProgram(std::mt19937& random) : random_(random) {}

  std::string function(unsigned number) {
    return fmt::format(
        R"(.func (.param .b64 y) g{}(.param .align 8 .b8 x[16]) {{
           .reg .pred p<2>; .reg .b16 h<2>; .reg .b32 r<2>; .reg .b64 d<8>; .reg .f32 f<2>;
           ld.param.b64 d0, [x]; ld.param.b64 d3, [x+8]; {} st.param.b64 [y], d0; ret; }})",
        number, body(number, true));
  }

  std::string kernel(unsigned functions) {
    return "mov.u32 r0, %tid.x; mad.wide.u32 d0, r0, 0x9e3779b1, 0x123456789abcdef;" +
           body(functions, false) +
           R"(ld.param.u64 d6, [out]; mov.u32 r0, %tid.x; mad.wide.u32 d6, r0, 4, d6;
              mov.b64 {r0, r1}, d0; xor.b32 r0, r0, r1; st.global.u32 [d6], r0; ret;)";
  }

 private:
  unsigned below(unsigned limit) { return random_() % limit; }

  /// d1 and d2 are the local and generic addresses of the variable, d3 that of the caller's.
  std::string body(unsigned callees, bool hasCaller) {
    std::string text = R"(.local .align 16 .b8 own[16]; mov.u64 d1, own; cvta.local.u64 d2, d1;
                          st.local.v2.b64 [own], {d0, d0};)";
    for (unsigned step = 0; step < 12; ++step) {
      text += "\nmad.lo.u64 d0, d0, 0x5851f42d4c957f2d, 1; setp.lt.s64 p0, d0, 0;";
      if (below(4) != 0) {
        text += access(hasCaller);
      } else if (below(3) == 0) {
        text += fmt::format("@p0 bra S{0}; {1} S{0}:", step, access(hasCaller));
      } else if (callees != 0) {
        text += fmt::format(R"({{ .param .align 8 .b8 a[16]; .param .b64 b; st.param.b64 [a], d0;
                               st.param.b64 [a+8], d2; call (b), g{}, (a); ld.param.b64 d0, [b]; }})",
                            below(callees));
      }
    }
    return text;
  }

  std::string access(bool hasCaller) {
    static constexpr std::array kTypes = {"u8", "s8", "u16", "s16", "b32", "s32", "f32", "b64"};
    static constexpr std::array kSizes = {1U, 1U, 2U, 2U, 4U, 4U, 4U, 8U};
    static constexpr std::array kBases = {"own", "d1", "d2", "d3"};
    const unsigned type = below(kTypes.size());
    const unsigned base = below(hasCaller ? 4 : 3);
    const unsigned lanes = 1 + below(2);
    const unsigned size = kSizes[type] * lanes;

    // Any register that is wide enough.
    const char* bank = type == 6 ? "f" : "d";
    if (type < 6 && below(2) == 0) bank = kSizes[type] <= 2 && below(2) == 0 ? "h" : "r";
    const unsigned first = *bank == 'd' ? 4 : 0;
    std::string value = lanes == 1 ? fmt::format("{}{}", bank, first)
                                   : fmt::format("{{{0}{1}, {0}{2}}}", bank, first, first + 1);
    const std::string address = fmt::format("[{}+{}]", kBases[base], below(16 / size) * size);
    const std::string modifiers =
        fmt::format("{}{}.{}", base < 2 ? ".local" : "", lanes == 2 ? ".v2" : "", kTypes[type]);
    const std::string guard = below(4) == 0 ? "@p0 " : "";

    const std::string fill = R"(mov.b64 d4, d0; not.b64 d5, d0; mov.b64 {r0, r1}, d0;
                                mov.b32 {h0, h1}, r1; mov.b32 f0, r1; mov.b32 f1, r0;)";
    if (below(2) == 0) {
      if (lanes == 1 && type != 6 && below(4) == 0) value = std::to_string(random_() >> 1);
      return fmt::format("{} {}st{} {}, {};", fill, guard, modifiers, address, value);
    }
    return fmt::format(R"({} {}ld{} {}, {};
                          mad.lo.u64 d0, d4, 3, d5; mov.b64 d4, {{r0, r1}}; mad.lo.u64 d0, d0, 5, d4;
                          mov.b64 d4, {{f0, f1}}; mov.b32 r0, {{h0, h1}}; mad.wide.u32 d4, r0, 7, d4;
                          mad.lo.u64 d0, d0, 9, d4;)",
                       fill, guard, modifiers, value, address);
  }

  std::mt19937& random_;
};

TEST(Equivalence, CallsAndLocalMemory) {
  std::mt19937 random(4);
  for (unsigned round = 0; round < 100; ++round) {
    MemoryProgram program(random);
    std::string functions;
    for (unsigned number = 0; number < round % 4; ++number) functions += program.function(number);
    const std::string body = program.kernel(round % 4);
    const ir::Module module = test::parseKernel(body, functions);
    ASSERT_EQ(runKernel(module, true), runKernel(module, false)) << functions << body;
    const ir::Function kernel = Preparer(module, false).optimised(round % 4);
    ASSERT_EQ(kernel.variables.size(), 1)
        << "not all in registers: " << test::listing(module, kernel);
  }
}

TEST(Equivalence, CallsThroughRegisters) {
  const ir::Module module = test::parseKernel(
      R"(mov.u32 r0, %tid.x; mov.u32 r1, 100; setp.lt.u32 p0, r0, 20;
         @p0 call (r1), triangle, (r0, 0);
         ld.param.u64 d0, [out]; mad.wide.u32 d0, r0, 4, d0; st.global.u32 [d0], r1; ret;)",
      R"(.func (.reg .b32 y) triangle(.reg .b32 n, .reg .b32 sum) {
           .reg .pred done;
           AGAIN: mov.b32 y, sum; setp.eq.u32 done, n, 0; @done ret;
           add.u32 sum, sum, n; sub.u32 n, n, 1; bra AGAIN;
         })");
  Results expected;
  for (uint32_t n = 0; n < kThreads; ++n) expected[n] = n < 20 ? n * (n + 1) / 2 : 100;
  EXPECT_EQ(runKernel(module, false), expected);
  EXPECT_EQ(runKernel(module, true), expected);
}

}  // namespace
}  // namespace ocelot::transforms
