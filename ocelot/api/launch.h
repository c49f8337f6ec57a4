#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <type_traits>

#include "ocelot/executive/host_type.h"

/// What a `cudaStream_t` points to.
struct CUstream_st;

namespace ocelot {

/// Made from up to three numbers, or from a `dim3`.
struct Dimensions {
  // NOLINTBEGIN(google-explicit-constructor): they convert, as those of dim3 do.
  Dimensions(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  template <typename Dim3, typename = decltype(Dim3::z)>
  Dimensions(const Dim3& size) : Dimensions(size.x, size.y, size.z) {}
  // NOLINTEND(google-explicit-constructor)

  unsigned x;
  unsigned y;
  unsigned z;
};

/// What CUDA C++ has between `<<<` and `>>>`.
struct LaunchConfiguration {
  Dimensions grid = 1;
  Dimensions block = 1;
  size_t sharedBytes = 0;
  CUstream_st* stream = nullptr;
};

struct KernelArgument {
  const void* value = nullptr;
  executive::HostType type;
};

/// `launch`, for arguments that are known only at run time.
void launchWithArguments(const std::string& module, const std::string& kernel,
                         const LaunchConfiguration& configuration,
                         std::span<const KernelArgument> arguments);

/// Submits a launch of a registered module's kernel to the current device. No argument is
/// converted: one that differs from its parameter in size, or in being floating point, is refused.
template <typename... Arguments>
void launch(const std::string& module, const std::string& kernel,
            const LaunchConfiguration& configuration, Arguments... arguments) {
  static_assert((std::is_trivially_copyable_v<Arguments> && ...),
                "a kernel's arguments are copied as bytes");
  const std::array<KernelArgument, sizeof...(Arguments)> list = {
      KernelArgument{std::addressof(arguments), executive::HostType::of<Arguments>()}...};
  launchWithArguments(module, kernel, configuration, list);
}

/// The classic way: takes this thread's latest `cudaConfigureCall`, and the `cudaSetupArgument`
/// calls after it.
void launch(const std::string& module, const std::string& kernel);

/// What those two call. They return a `cudaError_t`.
int configureCall(const LaunchConfiguration& configuration) noexcept;
int setupArgument(const void* argument, size_t bytes, size_t offset) noexcept;

}  // namespace ocelot
