#include "hydrazine/elf.h"

#include <elf.h>

#include <algorithm>

#include "hydrazine/byte_reader.h"

namespace hydrazine {

bool ElfFile::hasMagic(std::span<const uint8_t> bytes) {
  return bytes.size() >= SELFMAG && std::memcmp(bytes.data(), ELFMAG, SELFMAG) == 0;
}

ElfFile::ElfFile(std::span<const uint8_t> bytes) {
  const ByteReader file(bytes, "ELF file");
  const auto claim = [&](uint64_t offset, uint64_t length) {
    const auto part = file.slice(offset, length);
    size_ = std::max(size_, offset + length);
    return part;
  };
  const auto header = file.read<Elf64_Ehdr>(0);
  if (!hasMagic(bytes) || header.e_ident[EI_CLASS] != ELFCLASS64 ||
      header.e_ident[EI_DATA] != ELFDATA2LSB) {
    throw Error("not a 64-bit little-endian ELF file");
  }
  claim(0, sizeof header);
  claim(header.e_phoff, uint64_t{header.e_phnum} * header.e_phentsize);
  if (header.e_shoff == 0) return;

  const auto sectionHeader = [&](uint64_t index) {
    return file.read<Elf64_Shdr>(header.e_shoff + index * sizeof(Elf64_Shdr));
  };
  // Numbers that do not fit the file's header are kept in that of the first section.
  const Elf64_Shdr first = sectionHeader(0);
  const uint32_t count = header.e_shnum != 0 ? header.e_shnum : first.sh_size;
  claim(header.e_shoff, count * sizeof(Elf64_Shdr));
  const Elf64_Shdr table =
      sectionHeader(header.e_shstrndx != SHN_XINDEX ? header.e_shstrndx : first.sh_link);
  const auto names = claim(table.sh_offset, table.sh_size);

  for (uint32_t i = 1; i < count; ++i) {
    const Elf64_Shdr section = sectionHeader(i);
    if (section.sh_name >= names.size()) throw Error("damaged ELF file: a section has no name");
    sections_.push_back({.name = textOf(names.subspan(section.sh_name)),
                         .address = section.sh_addr,
                         .link = section.sh_link});
    // Some processor-specific kinds, such as a cubin's shared memory, have a size but no contents.
    const bool stored = section.sh_type != SHT_NOBITS && section.sh_type < SHT_LOPROC;
    if (stored) sections_.back().contents = claim(section.sh_offset, section.sh_size);
  }
}

const ElfFile::Section* ElfFile::findSection(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &Section::name);
  return found != sections_.end() ? &*found : nullptr;
}

std::string_view ElfFile::stringFor(const Section& section, uint64_t offset) const {
  const size_t index = size_t{section.link} - 1;
  if (index >= sections_.size() || offset >= sections_[index].contents.size()) {
    throw Error("damaged ELF file: a name lies outside its string table");
  }
  return textOf(sections_[index].contents.subspan(offset));
}

std::vector<ElfFile::Symbol> ElfFile::symbols(std::string_view table) const {
  const Section* section = findSection(table);
  if (!section) return {};
  const ByteReader entries(section->contents, "symbol table");
  std::vector<Symbol> symbols;
  for (uint64_t offset = sizeof(Elf64_Sym); offset < entries.size(); offset += sizeof(Elf64_Sym)) {
    const auto entry = entries.read<Elf64_Sym>(offset);
    symbols.push_back({.name = stringFor(*section, entry.st_name),
                       .address = entry.st_value,
                       .size = entry.st_size,
                       .isDefined = entry.st_shndx != SHN_UNDEF,
                       .isFunction = ELF64_ST_TYPE(entry.st_info) == STT_FUNC,
                       .isLocal = ELF64_ST_BIND(entry.st_info) == STB_LOCAL});
  }
  return symbols;
}

std::vector<std::string_view> ElfFile::dynamicStrings(int64_t tag) const {
  const Section* section = findSection(".dynamic");
  if (!section) return {};
  const ByteReader entries(section->contents, "dynamic section");
  std::vector<std::string_view> values;
  for (uint64_t offset = 0; offset < entries.size(); offset += sizeof(Elf64_Dyn)) {
    if (const auto entry = entries.read<Elf64_Dyn>(offset); entry.d_tag == tag) {
      values.push_back(stringFor(*section, entry.d_un.d_val));
    }
  }
  return values;
}

}  // namespace hydrazine
