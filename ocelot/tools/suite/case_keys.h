#pragma once

#include <span>
#include <string_view>

#include "ocelot/tools/suite/words.h"

namespace ocelot::tools::suite {

/// A key of a case whose value replaces any earlier one.
struct CaseKey {
  std::string_view name;
  void (*read)(Run& run, const Field& field, const Variables& variables);
};

/// In the order in which they must be read.
std::span<const CaseKey> caseKeys();

}  // namespace ocelot::tools::suite
