#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

#include "hydrazine/error.h"

namespace hydrazine {

/// Reads the fields of a binary format, and throws `Error` rather than pass its end.
class ByteReader {
 public:
  /// `what` names the data in errors, and must outlive the reader.
  ByteReader(std::span<const uint8_t> bytes, std::string_view what) : bytes_(bytes), what_(what) {}

  size_t size() const { return bytes_.size(); }

  std::span<const uint8_t> slice(uint64_t offset, uint64_t length) const {
    if (offset > size() || length > size() - offset) {
      throw Error("truncated " + std::string(what_) + ": it has " + std::to_string(size()) +
                  " bytes, but refers to " + std::to_string(length) + " at offset " +
                  std::to_string(offset));
    }
    return bytes_.subspan(offset, length);
  }

  template <typename T>
  T read(uint64_t offset) const {
    T value;
    std::memcpy(&value, slice(offset, sizeof value).data(), sizeof value);
    return value;
  }

 private:
  std::span<const uint8_t> bytes_;
  std::string_view what_;
};

/// The bytes as text, up to the first NUL if there is one.
inline std::string_view textOf(std::span<const uint8_t> bytes) {
  if (bytes.empty()) return {};
  const auto* text = reinterpret_cast<const char*>(bytes.data());
  return {text, strnlen(text, bytes.size())};
}

}  // namespace hydrazine
