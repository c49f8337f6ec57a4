#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ocelot/transforms/count_blocks.h"

namespace ocelot::generators {

/// Sums what `transforms::countBlocks` has counted. Functions are in the order of their names, and
/// those that never ran are left out.
class BlockCountTable {
 public:
  static constexpr std::string_view kCsvHeader =
      "function,block,label,file,line,ptx_line,instructions,count\n";

  /// `counts` has one for each block. The same function, loaded again, adds to the same rows.
  void add(const transforms::BlockCounters& counters, std::span<const uint64_t> counts);

  /// Without the header, since several processes may add to one file.
  std::string csv() const;
  std::string text() const;

 private:
  struct Totals {
    transforms::CountedFunction function;
    std::vector<uint64_t> counts;
  };

  std::multimap<std::string, Totals> byName_;
};

}  // namespace ocelot::generators
