#pragma once

#include <string>

#include "ocelot/tools/ptx/launch/array.h"

/// NumPy's file format for one array.
namespace ocelot::tools::ptx {

/// NumPy's own limit.
constexpr size_t kMostDimensions = 64;

/// Reads versions 1 to 3, in either byte order, and in C or Fortran order. Throws
/// `hydrazine::Error` for a damaged file, and for elements that are not real numbers or booleans.
Array loadNpy(const std::string& path);

/// The contents of a version 1 file. Not for bfloat16.
std::string encodeNpy(const Array& array);

}  // namespace ocelot::tools::ptx
