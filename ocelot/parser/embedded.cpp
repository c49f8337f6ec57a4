#include "ocelot/parser/embedded.h"

#include <ar.h>
#include <elf.h>

#include <algorithm>

#include "hydrazine/bits.h"
#include "hydrazine/byte_reader.h"
#include "hydrazine/elf.h"
#include "hydrazine/numbers.h"
#include "hydrazine/text.h"

namespace ocelot::parser {
namespace {

using hydrazine::ByteReader;
using hydrazine::ElfFile;
using hydrazine::leadingNumber;

constexpr std::string_view kThinArchiveMagic = "!<thin>\n";

std::string_view asText(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Every link by nvcc leaves a cubin without any.
bool holdsMachineCode(const FatBinaryEntry& entry) {
  if (entry.kind != FatBinaryEntry::Kind::Cubin) return false;
  const std::string cubin = entry.contents();
  const ElfFile file({reinterpret_cast<const uint8_t*>(cubin.data()), cubin.size()});
  return std::ranges::any_of(file.sections(),
                             [](const auto& each) { return each.name.starts_with(".text."); });
}

class ModuleFinder {
 public:
  EmbeddedModules search(Bytes file) {
    if (asText(file).starts_with(kThinArchiveMagic)) {
      throw hydrazine::Error("it is a thin archive; name its members");
    }
    if (asText(file).starts_with(ARMAG)) {
      searchArchive(file);
    } else if (ElfFile::hasMagic(file)) {
      searchElf(file);
    } else {
      searchFatBinaries(file);
    }
    if (found_.texts.empty()) throw NoPtxError(whyNoPtx_);
    return std::move(found_);
  }

 private:
  void searchArchive(Bytes file) {
    const ByteReader archive(file, "archive");
    std::string_view longNames;
    for (uint64_t offset = SARMAG; offset < archive.size();) {
      const auto header = archive.read<ar_hdr>(offset);
      const Bytes member = archive.slice(
          offset + sizeof header, leadingNumber<uint64_t>({header.ar_size, sizeof header.ar_size}));
      offset += sizeof header + hydrazine::roundUp(member.size(), 2);
      std::string_view name(header.ar_name, sizeof header.ar_name);
      if (name.starts_with("//")) longNames = asText(member);
      if (!ElfFile::hasMagic(member)) continue;
      if (name.starts_with('/')) {
        name =
            longNames.substr(std::min(leadingNumber<uint64_t>(name.substr(1)), longNames.size()));
      }
      next_.origin = name.substr(0, name.find('/'));
      searchElf(member);
    }
  }

  void searchElf(Bytes bytes) {
    const ElfFile file(bytes);
    if (ByteReader(bytes, "ELF file").read<Elf64_Ehdr>(0).e_machine == EM_CUDA) {
      whyNoPtx_ = takeDebugText(bytes);
      return;
    }
    const ElfFile::Section* separable = file.findSection("__nv_relfatbin");
    for (const ElfFile::Section& section : file.sections()) {
      next_.isSeparable = &section == separable;
      mayBeDeviceLink_ = separable && !next_.isSeparable;
      if (next_.isSeparable || section.name == ".nv_fatbin") searchFatBinaries(section.contents);
    }
  }

  /// They follow one another, with zeros in between for alignment.
  void searchFatBinaries(Bytes bytes) {
    while (!bytes.empty()) {
      const std::vector<FatBinaryEntry> entries = entriesOf(bytes);
      const ByteReader header(bytes, "fat binary");
      // The size of the header, and that of the entries.
      const Bytes image = header.slice(0, header.read<uint16_t>(6) + header.read<uint64_t>(8));
      searchFatBinary(image, entries);
      bytes = bytes.subspan(image.size());
      bytes = {std::ranges::find_if(bytes, [](uint8_t byte) { return byte != 0; }), bytes.end()};
    }
  }

  void searchFatBinary(Bytes image, const std::vector<FatBinaryEntry>& entries) {
    constexpr auto kPtx = FatBinaryEntry::Kind::Ptx;
    const auto first = std::ranges::find(entries, kPtx, &FatBinaryEntry::kind);
    if (first == entries.end()) {
      // The result of a device link repeats the separable modules.
      if (mayBeDeviceLink_ || std::ranges::none_of(entries, holdsMachineCode)) return;
      if (std::string why = takeDebugText(image); !why.empty()) {
        whyNoPtx_ = std::move(why);
        ++found_.withoutPtx;
      }
      return;
    }
    if (next_.isSeparable && isDeviceRuntime({first->contents()})) return;
    ++next_.number;
    for (const FatBinaryEntry& entry : entries) {
      if (entry.kind != kPtx) continue;
      EmbeddedPtx& ptx = found_.texts.emplace_back(next_);
      if (ptx.origin.empty()) ptx.origin = hydrazine::trim(entry.name);
      ptx.target = "sm_" + std::to_string(entry.architecture);
      if (entry.suffix != 0) ptx.target += entry.suffix;
      ptx.text = [entry] { return withoutPadding(entry.contents()); };
    }
  }

  /// Takes the PTX that `-lineinfo` and `-G` leave in a cubin, or else says why there is none.
  std::string takeDebugText(Bytes image) try {
    std::string text = extractPtx(image, ~0U).text;
    ++next_.number;
    EmbeddedPtx& ptx = found_.texts.emplace_back(next_);
    ptx.target = targetIn(text);
    ptx.text = [text = std::move(text)] { return text; };
    return {};
  } catch (const NoPtxError& error) {
    return error.what();
  }

  EmbeddedModules found_;
  /// What is known so far of the next module.
  EmbeddedPtx next_;
  bool mayBeDeviceLink_ = false;
  std::string whyNoPtx_ = "it holds no PTX; if its kernels are in a shared library, name that";
};

}  // namespace

bool isBinary(Bytes file) {
  return kindOf(file) == ImageKind::FatBinary || ElfFile::hasMagic(file) ||
         asText(file).starts_with(ARMAG) || asText(file).starts_with(kThinArchiveMagic);
}

EmbeddedModules findEmbeddedPtx(Bytes file) { return ModuleFinder().search(file); }

std::string targetIn(std::string_view text) {
  for (const std::string_view mark : {".target", "sm_"}) {
    while (!text.empty() && !text.starts_with(mark)) {
      size_t length = 1;
      if (text.starts_with("//")) length = std::min(text.find_first_of("\r\n"), text.size());
      if (text.starts_with("/*")) length = std::min(text.find("*/", 2), text.size() - 2) + 2;
      text.remove_prefix(length);
    }
  }
  return std::string(text.substr(0, text.find_first_not_of("0123456789af", 3)));
}

std::string withoutPadding(std::string text) {
  text.resize(text.find_last_not_of('\0') + 1);
  return text;
}

}  // namespace ocelot::parser
