#pragma once

#include <span>
#include <string_view>

namespace ocelot::cuda {

struct DriverSymbol {
  std::string_view name;
  void* address;
};

/// Every function that libcuda.so.1 exports, sorted by name.
std::span<const DriverSymbol> driverSymbols();

}  // namespace ocelot::cuda
