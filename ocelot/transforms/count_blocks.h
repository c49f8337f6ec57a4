#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ocelot/ir/module.h"

namespace ocelot::transforms {

/// The name of the array of counters. Further arrays have it with a suffix.
constexpr std::string_view kBlockCounters = "__ocelot_block_counts";

/// Makes every basic block add 1 to its own 64-bit counter in global memory for each thread that
/// enters it. A second variable says which block each counter stands for, so the module can be
/// printed, linked and changed by other passes. A function that already counts is left alone.
void countBlocks(ir::Module& module);

/// A block as it was when it got its counter.
struct CountedBlock {
  uint32_t index = 0;
  std::string label;
  /// Of its first instruction that has a source position; empty and 0 if none has.
  std::string file;
  uint32_t line = 0;
  uint32_t ptxLine = 0;
  uint32_t instructions = 0;

  bool operator==(const CountedBlock&) const = default;
};

struct CountedFunction {
  std::string name;
  std::vector<CountedBlock> blocks;

  bool operator==(const CountedFunction&) const = default;
};

/// An array of counters: one for each block of each function, in this order.
struct BlockCounters {
  std::string variable;
  std::vector<CountedFunction> functions;
};

/// What `countBlocks` has added to a module, or to those that it was linked from. Throws
/// `hydrazine::Error` if a description is damaged or of a later version.
std::vector<BlockCounters> findBlockCounters(const ir::Module& module);

}  // namespace ocelot::transforms
