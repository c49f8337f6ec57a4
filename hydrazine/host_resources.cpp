#include "hydrazine/host_resources.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <thread>

#include "hydrazine/scratch_memory.h"

namespace hydrazine {
namespace {

namespace fs = std::filesystem;

/// The positive number that is word `index` of a file. "max" and -1 mean that there is no limit.
std::optional<uint64_t> readLimit(const fs::path& file, unsigned index = 0) {
  std::ifstream stream(file);
  int64_t value = 0;
  for (unsigned word = 0; word <= index; ++word) {
    stream >> value;
  }
  return stream && value > 0 ? std::optional<uint64_t>(value) : std::nullopt;
}

template <typename T>
void tighten(std::optional<T>& limit, std::optional<uint64_t> value) {
  if (value && (!limit || *value < *limit)) {
    limit = static_cast<T>(*value);
  }
}

std::optional<uint64_t> coresFor(std::optional<uint64_t> quota, std::optional<uint64_t> period) {
  return quota && period ? std::optional((*quota + *period - 1) / *period) : std::nullopt;
}

void readGroup(const fs::path& group, ControlGroupLimits& limits) {
  tighten(limits.cores, coresFor(readLimit(group / "cpu.max"), readLimit(group / "cpu.max", 1)));
  tighten(limits.cores,
          coresFor(readLimit(group / "cpu.cfs_quota_us"), readLimit(group / "cpu.cfs_period_us")));
  tighten(limits.memoryBytes, readLimit(group / "memory.max"));
  tighten(limits.memoryBytes, readLimit(group / "memory.limit_in_bytes"));
}

}  // namespace

ControlGroupLimits ControlGroupLimits::read(const fs::path& membership, const fs::path& mount) {
  ControlGroupLimits limits;
  std::ifstream lines(membership);
  // Each line is "ID:CONTROLLERS:PATH"; version 2 names no controllers.
  for (std::string id, controllers, path; std::getline(lines, id, ':') &&
                                          std::getline(lines, controllers, ':') &&
                                          std::getline(lines, path);) {
    fs::path group = mount / controllers;
    readGroup(group, limits);
    for (const fs::path& part : fs::path(path).relative_path()) {
      readGroup(group /= part, limits);
    }
  }
  return limits;
}

unsigned usableCores() {
  cpu_set_t mask;
  const unsigned cores = sched_getaffinity(0, sizeof mask, &mask) == 0
                             ? CPU_COUNT(&mask)
                             : std::max(1U, std::thread::hardware_concurrency());
  return std::min(cores, ControlGroupLimits::read().cores.value_or(cores));
}

uint64_t usableMemory() {
  const auto bytes = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return std::min(bytes, ControlGroupLimits::read().memoryBytes.value_or(bytes));
}

void requireRoomFor(uint64_t bytes) { ScratchMemory().reserve(bytes); }

}  // namespace hydrazine
