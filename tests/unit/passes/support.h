#pragma once

#include <array>
#include <random>
#include <string>
#include <vector>

#include "ocelot/ir/module.h"

namespace ocelot::test {

/// Parses `declarations` and then a kernel `k(.param .u64 out)` with this body, which is the last
/// function. The kernel declares p0-7, h0-7 (b16), r0-7, d0-7 (b64) and f0-7 (f32).
ir::Module parseKernel(const std::string& body, const std::string& declarations = "");

/// The instructions on one line. Each block but the first starts with its number, as in "B2:", and
/// what passes have added is numbered as it appears: registers t0, t1..., variables v0, v1...
std::string listing(const ir::Module& module, ir::Function function);

/// `text` with each run of white space as one blank, and none at the ends.
std::string squeezed(const std::string& text);

/// Blocks with any edges at all. Each mixes its number into a value that starts as `%tid.x` and
/// chooses the thread's path. After 40 blocks a thread runs to the end and stores the value in its
/// word of `out`.
class RandomControlFlow {
 public:
  RandomControlFlow(std::mt19937& random, unsigned blocks);

  /// For `parseKernel`.
  std::string body() const;
  uint32_t resultOf(uint32_t thread) const;

 private:
  enum class End : uint8_t { FallThrough, Jump, Branch, BranchOver, Switch, kCount };
  struct Block {
    End end;
    std::array<unsigned, 2> targets;
  };

  std::vector<Block> blocks_;
};

}  // namespace ocelot::test
