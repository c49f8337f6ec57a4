#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace hydrazine {

/// The sections of a 64-bit little-endian ELF file. They point into the bytes that it was given.
class ElfFile {
 public:
  struct Section {
    std::string_view name;
    /// Empty if the section takes no room in the file.
    std::span<const uint8_t> contents;
  };

  static bool hasMagic(std::span<const uint8_t> bytes);

  /// Throws `Error` if the file is of another kind, or truncated. More bytes may follow it.
  explicit ElfFile(std::span<const uint8_t> bytes);

  const std::vector<Section>& sections() const { return sections_; }
  /// Where the last header or section ends.
  size_t size() const { return size_; }

 private:
  std::vector<Section> sections_;
  size_t size_ = 0;
};

}  // namespace hydrazine
