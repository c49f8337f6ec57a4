#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace hydrazine {

/// The cores that this process may use, by its affinity mask and its control groups' quotas.
unsigned usableCores();

/// The machine's memory, or its control groups' limit if that is lower.
uint64_t usableMemory();

/// Throws `std::bad_alloc` unless the process's limits leave it this much more. It takes nothing.
/// For work that could not recover from running out halfway.
void requireRoomFor(uint64_t bytes);

/// The tightest limits on a process's control group and its ancestors, in version 1 or 2.
struct ControlGroupLimits {
  std::optional<unsigned> cores;
  std::optional<uint64_t> memoryBytes;

  static ControlGroupLimits read(const std::filesystem::path& membership = "/proc/self/cgroup",
                                 const std::filesystem::path& mount = "/sys/fs/cgroup");
};

}  // namespace hydrazine
