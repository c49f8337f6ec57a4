// Times a list of passes on kernels of several shapes, and on the same at ten times the size.
// Usage: pass-scaling [LIST [UNITS]]

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <exception>
#include <string>

#include "ocelot/parser/parser.h"
#include "ocelot/runtime/load_passes.h"
#include "ocelot/transforms/passes.h"

namespace {

using namespace ocelot;

/// A kernel is many copies of a unit, each with registers and labels of its own: {0} is its number
/// and {1} that of the next. `v` and `f` carry values from unit to unit.
struct Shape {
  const char* name;
  const char* unit;
};

constexpr Shape kShapes[] = {
    {"straight code", R"(
      mov.b32 a{0}, v{0}; add.s32 b{0}, a{0}, {0}; add.s32 c{0}, {0}, v{0}; mov.b32 i{0}, 3;
      shl.b32 i{0}, i{0}, 2; mad.lo.s32 v{1}, b{0}, c{0}, i{0}; neg.s32 a{0}, v{1};
      mul.f32 g{0}, f{0}, f{0}; add.f32 f{1}, g{0}, f0; st.global.f32 [out], f{1};)"},
    {"many blocks", R"(
      setp.lt.s32 p{0}, v{0}, {0}; mov.b32 a{0}, 0; @p{0} bra A{0};
      mul.lo.s32 v{1}, v{0}, 3; mul.f32 f{1}, f{0}, f{0}; bra B{0};
      A{0}: add.s32 v{1}, v{0}, a{0}; add.f32 f{1}, f{0}, f0; @p{0} st.global.f32 [out], f{1};
      B{0}: setp.eq.s32 q{0}, v{1}, 7; @q{0} bra END;)"},
    {"many loops", R"(
      mov.b32 i{0}, 0; mov.b32 v{1}, v{0}; mov.f32 f{1}, f{0};
      A{0}: mad.lo.s32 v{1}, v{1}, 5, i{0}; mul.f32 f{1}, f{1}, f0; add.s32 i{0}, i{0}, 1;
      setp.lt.s32 p{0}, i{0}, 4; @p{0} bra A{0}; mov.b32 a{0}, 0;
      B{0}: st.global.f32 [out], f{1}; add.s32 a{0}, a{0}, 1; setp.lt.s32 q{0}, a{0}, v{1};
      @q{0} bra B{0};)"},
    {"many barriers", R"(
      st.shared.u32 [tile], v{0}; bar.sync 0; ld.shared.u32 a{0}, [tile+4]; bar.sync 0;
      setp.lt.s32 p{0}, a{0}, 0; @p{0} bra A{0}; neg.s32 a{0}, a{0};
      A{0}: add.s32 v{1}, v{0}, a{0}; bar.sync 0; mov.f32 f{1}, f{0};)"},
    {"many calls", R"(
      {{ .param .b32 x, y; st.param.b32 [x], v{0}; call (y), magnitude, (x);
      ld.param.b32 a{0}, [y]; }} xor.b32 b{0}, a{0}, {0}; mul.lo.s32 c{0}, b{0}, b{0};
      sub.s32 v{1}, c{0}, v{0}; mov.f32 f{1}, f{0};)"},
};

ir::Module kernelOf(const Shape& shape, unsigned units) {
  std::string text = fmt::format(R"(.version 8.0
    .target sm_80
    .address_size 64
    .func (.param .b32 y) magnitude(.param .b32 x) {{
      .reg .b32 a; ld.param.b32 a, [x]; abs.s32 a, a; st.param.b32 [y], a; ret; }}
    .entry k(.param .u64 pointer) {{
      .shared .u32 tile[2]; .reg .b64 out; .reg .pred p<{0}>, q<{0}>; .reg .f32 f<{0}>, g<{0}>;
      .reg .b32 a<{0}>, b<{0}>, c<{0}>, i<{0}>, v<{0}>;
      ld.param.u64 out, [pointer]; mov.u32 v0, %tid.x; ld.global.f32 f0, [out];)",
                                 units + 1);
  for (unsigned unit = 0; unit < units; ++unit) {
    text += fmt::format(fmt::runtime(shape.unit), unit, unit + 1);
  }
  return parser::parse(text + fmt::format("st.global.u32 [out], v{}; END: ret; }}", units));
}

/// The least processor time of three runs.
double millisecondsOf(const transforms::ModulePass& passes, const ir::Module& module) {
  double least = 1e30;
  for (int run = 0; run < 3; ++run) {
    ir::Module copy = module;
    const std::clock_t start = std::clock();
    passes(copy);
    least = std::min(least, 1e3 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  return least;
}

}  // namespace

int main(int count, char** arguments) try {
  const transforms::ModulePass passes = runtime::passesNamed(count > 1 ? arguments[1] : "default");
  const unsigned units = count > 2 ? std::stoul(arguments[2]) : 1000;
  fmt::print("{:<14} {:>12} {:>8} {:>14} {:>6}\n", "Shape", "Instructions", "ms", "ms at 10 times",
             "Ratio");
  for (const Shape& shape : kShapes) {
    const ir::Module small = kernelOf(shape, units);
    const double once = millisecondsOf(passes, small);
    const double tenTimes = millisecondsOf(passes, kernelOf(shape, 10 * units));
    fmt::print("{:<14} {:>12} {:>8.1f} {:>14.1f} {:>6.1f}\n", shape.name,
               transforms::instructionCount(small.functions.back()), once, tenTimes,
               tenTimes / once);
  }
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "pass-scaling: {}\n", error.what());
  return 2;
}
