#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "ocelot/ir/module.h"

namespace ocelot::ir {

/// What a text says that holds only for its code exactly as written, and changes no result. It is
/// kept apart from the module so that no pass has to keep it true.
struct Annotations {
  struct Section {
    std::string name;
    /// Whole lines.
    std::string contents;
  };
  /// By the index of a block, and that of an instruction in it.
  using Pragmas = std::multimap<std::pair<BlockId, uint32_t>, std::string>;

  /// DWARF, which names labels and registers.
  std::vector<Section> sections;
  /// The pragmas about single instructions, by the name of their function.
  std::map<std::string, Pragmas> pragmas;
};

/// `module` must be unchanged since it was parsed.
std::string print(const Module& module, const Annotations& annotations);

}  // namespace ocelot::ir
