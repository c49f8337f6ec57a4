#pragma once

#include <string>
#include <vector>

#include "ocelot/transforms/pass.h"

namespace ocelot::test {

/// A kernel's body before and after a pass. An empty `after` means that it does not change.
struct Case {
  std::string name;
  std::string before;
  std::string after;
  std::string declarations;
};

void check(const transforms::Pass& pass, const std::vector<Case>& cases);

}  // namespace ocelot::test
