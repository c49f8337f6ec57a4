#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "hydrazine/error.h"

/// The fields of a trace's chunks. A number is LEB128; a difference is a zigzag-coded number; a
/// mask is four bytes, lowest first; a text is its length and its bytes.
namespace ocelot::generators {

/// What is wrong with a part of a trace. Whoever knows the file adds its name.
class Damage : public hydrazine::Error {
 public:
  using Error::Error;
};

constexpr size_t kMostNumberBytes = 10;

/// Writes to memory that the caller has set aside.
struct FieldWriter {
  char* next;

  void byte(unsigned value) { *next++ = static_cast<char>(value); }
  void number(uint64_t value) {
    for (; value >= 0x80; value >>= 7) byte(value | 0x80);
    byte(value);
  }
  void difference(uint64_t value) { number(value << 1 ^ (0 - (value >> 63))); }
  void mask(uint32_t value) {
    std::memcpy(next, &value, sizeof value);
    next += sizeof value;
  }
};

inline void appendNumber(std::string& bytes, uint64_t value) {
  char field[kMostNumberBytes];
  FieldWriter writer{field};
  writer.number(value);
  bytes.append(field, writer.next);
}

inline void appendText(std::string& bytes, std::string_view text) {
  appendNumber(bytes, text.size());
  bytes += text;
}

/// Throws `Damage`.
class FieldReader {
 public:
  explicit FieldReader(std::string_view bytes) : rest_(bytes) {}

  bool atEnd() const { return rest_.empty(); }

  unsigned byte() { return static_cast<uint8_t>(take(1).front()); }
  uint64_t number() {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const unsigned part = byte();
      value |= uint64_t{part & 0x7f} << shift;
      if (part < 0x80) return value;
    }
    throw Damage("a number is too long");
  }
  uint64_t numberIn(uint64_t least, uint64_t most) {
    const uint64_t value = number();
    if (value < least || value > most) throw Damage("a number is out of range");
    return value;
  }
  uint64_t difference() {
    const uint64_t value = number();
    return value >> 1 ^ (0 - (value & 1));
  }
  uint32_t mask() {
    uint32_t value = 0;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }
  std::string_view text() { return take(number()); }

 private:
  std::string_view take(uint64_t count) {
    if (count > rest_.size()) throw Damage("a record is incomplete");
    const std::string_view taken(rest_.data(), count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::string_view rest_;
};

}  // namespace ocelot::generators
