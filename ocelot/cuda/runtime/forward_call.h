#pragma once

#include "ocelot/cuda/runtime/api.h"

namespace ocelot::cuda {

/// An argument as it is, if the driver takes that, or else in the driver's form.
template <typename To, typename From>
To driverArgument(From value) {
  if constexpr (std::is_convertible_v<From, To>) {
    return value;
  } else {
    return driverForm<To>(value);
  }
}

/// The body of a runtime function that is a driver function in all but the names of its types.
template <typename... Parameters, typename... Arguments>
cudaError_t forwardCall(CUresult (*function)(Parameters...), Arguments... arguments) {
  return contextCall([&] { return function(driverArgument<Parameters>(arguments)...); });
}

}  // namespace ocelot::cuda
