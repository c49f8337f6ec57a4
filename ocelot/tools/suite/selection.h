#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ocelot/tools/suite/run.h"

namespace ocelot::tools::suite {

/// Which runs `--filter` and `--shard` leave. Mistakes are thrown as `hydrazine::Error`.
class Selection {
 public:
  Selection(std::vector<std::string> filters, std::string_view shard);

  /// It is an error if nothing is left.
  std::vector<Run> apply(std::vector<Run> runs) const;

 private:
  bool admits(const Run& run) const;

  std::vector<std::string> filters_;
  size_t shard_ = 0;
  size_t shards_ = 0;
};

}  // namespace ocelot::tools::suite
