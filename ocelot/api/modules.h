#pragma once

#include <memory>
#include <string>

#include "ocelot/runtime/program.h"

/// This header is not installed.
namespace ocelot::api {

/// A kernel of a registered module, which is loaded if need be. Throws `Status::NotFound`.
std::shared_ptr<runtime::KernelSymbol> findKernel(const std::string& module,
                                                  const std::string& kernel);

}  // namespace ocelot::api
