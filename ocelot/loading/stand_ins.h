#pragma once

#include <filesystem>

/// Where the libraries are that `ocelot run` puts under a program.
namespace ocelot::loading {

inline constexpr const char* kPreloadName = "libocelot-preload.so";
inline constexpr const char* kDriverName = "libcuda.so.1";
/// A link to it, by a name that no other folder on a search path has.
inline constexpr const char* kDriverAlias = "libocelot-driver.so";

std::filesystem::path standInFolder();

/// The stand-in for a major version of NVIDIA's runtime. Throws `hydrazine::Error`, which says what
/// to do, if there is none.
std::filesystem::path runtimeStandIn(int major);

}  // namespace ocelot::loading
