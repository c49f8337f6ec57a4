#include "hydrazine/readable_memory.h"

#include <cstdlib>
#include <fstream>
#include <string>

namespace hydrazine {

ReadableMemory::ReadableMemory() {
  std::ifstream maps("/proc/self/maps");
  // Each line begins "START-END r", with "-" for the "r" if the pages cannot be read.
  for (std::string line; std::getline(maps, line);) {
    char* rest = nullptr;
    uintptr_t start = std::strtoull(line.c_str(), &rest, 16);
    const uintptr_t end = std::strtoull(rest + 1, &rest, 16);
    if (rest[1] != 'r') continue;
    if (const auto adjacent = runs_.extract(start)) start = adjacent.mapped();
    runs_[end] = start;
  }
  if (runs_.empty()) runs_[PTRDIFF_MAX] = 1;
}

std::span<const uint8_t> ReadableMemory::from(const void* address) const {
  const auto start = reinterpret_cast<uintptr_t>(address);
  const auto run = runs_.upper_bound(start);
  if (run == runs_.end() || start < run->second) return {};
  return {static_cast<const uint8_t*>(address), run->first - start};
}

}  // namespace hydrazine
