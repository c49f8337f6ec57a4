#pragma once

#include <random>
#include <string>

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

/// A kernel body of `blocks` blocks with any edges at all. Each block mixes its number into r0.
/// A thread's path depends on `%tid.x`, and ends after at most 40 blocks by storing r0 in its word
/// of `out`.
std::string randomControlFlow(std::mt19937& random, unsigned blocks);

}  // namespace ocelot::test
