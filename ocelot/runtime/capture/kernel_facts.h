#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ocelot/ir/module.h"

namespace ocelot::runtime::capture {

/// The kernel, and all that it may call or launch. Empty if the module lacks it.
std::vector<const ir::Function*> codeOf(const ir::Module& module, std::string_view kernel);

/// What a kernel's code says of whether it can be run alone and again.
struct KernelFacts {
  KernelFacts(const ir::Module& module, std::string_view kernel);

  /// It has a loop that something outside the launch may have to end.
  bool mayWait = false;
  bool usesHeap = false;
  /// Why two correct devices may give it different results, each as a clause.
  std::vector<std::string_view> freedoms;
};

}  // namespace ocelot::runtime::capture
