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
    /// Where it is loaded, relative to the file's base.
    uint64_t address = 0;
    /// The index of a related section, such as a symbol table's strings. The first has index 1.
    uint32_t link = 0;
  };

  struct Symbol {
    std::string_view name;
    uint64_t address = 0;
    uint64_t size = 0;
    bool isDefined = false;
    bool isFunction = false;
    bool isLocal = false;
  };

  static bool hasMagic(std::span<const uint8_t> bytes);

  /// Throws `Error` if the file is of another kind, or truncated. More bytes may follow it.
  explicit ElfFile(std::span<const uint8_t> bytes);

  const std::vector<Section>& sections() const { return sections_; }
  /// Where the last header or section ends.
  size_t size() const { return size_; }

  /// Null if there is none of that name.
  const Section* findSection(std::string_view name) const;
  /// The entries of ".symtab" or ".dynsym"; none if the file lacks that table.
  std::vector<Symbol> symbols(std::string_view table) const;
  /// The values of one of the dynamic section's tags that stand for text, such as `DT_NEEDED`.
  std::vector<std::string_view> dynamicStrings(int64_t tag) const;

 private:
  std::string_view stringFor(const Section& section, uint64_t offset) const;

  std::vector<Section> sections_;
  size_t size_ = 0;
};

}  // namespace hydrazine
