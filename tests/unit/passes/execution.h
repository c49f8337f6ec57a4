#pragma once

#include <array>
#include <cstdint>

#include "ocelot/ir/module.h"

namespace ocelot::test {

constexpr unsigned kThreads = 32;
using Results = std::array<uint32_t, kThreads>;

/// Runs the kernel of `parseKernel` on the emulator, with `out` pointing to the results.
Results runKernel(const ir::Module& module, bool optimise);

}  // namespace ocelot::test
