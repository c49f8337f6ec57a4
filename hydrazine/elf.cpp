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
    sections_.push_back({.name = textOf(names.subspan(section.sh_name))});
    // Some processor-specific kinds, such as a cubin's shared memory, have a size but no contents.
    const bool stored = section.sh_type != SHT_NOBITS && section.sh_type < SHT_LOPROC;
    if (stored) sections_.back().contents = claim(section.sh_offset, section.sh_size);
  }
}

}  // namespace hydrazine
