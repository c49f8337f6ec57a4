#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <string_view>

namespace ocelot::ir {

/// For Boost's flat tables, which mix the result further. Nearly all names are those of registers,
/// and so short that a general hash function would take a tenth of the parser's time.
struct NameHash {
  size_t operator()(std::string_view name) const {
    if (name.size() > sizeof(uint64_t)) return std::hash<std::string_view>()(name);
    if (name.size() < sizeof(uint32_t)) {
      size_t hash = 0;
      for (const unsigned char c : name) hash = hash << 8 | c;
      return hash;
    }
    uint32_t head = 0;
    uint32_t tail = 0;
    std::memcpy(&head, name.data(), sizeof head);
    std::memcpy(&tail, name.data() + name.size() - sizeof tail, sizeof tail);
    return (uint64_t{head} << 32 | tail) + name.size();
  }
};

}  // namespace ocelot::ir
