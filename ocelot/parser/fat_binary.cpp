#include "ocelot/parser/fat_binary.h"

#include <lz4.h>
#include <zstd.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "hydrazine/byte_reader.h"
#include "hydrazine/elf.h"
#include "hydrazine/readable_memory.h"
#include "ocelot/parser/limits.h"

namespace ocelot::parser {
namespace {

using hydrazine::ByteReader;
using hydrazine::Error;
using hydrazine::ReadableMemory;
using Entry = FatBinaryEntry;

constexpr uint32_t kWrapperMagic = 0x466243B1;
constexpr uint32_t kFatBinaryMagic = 0xBA55ED50;

constexpr uint64_t kLz4Flag = 0x2000;
constexpr uint64_t kZstdFlag = 0x8000;
constexpr uint64_t kArchitectureSpecificFlag = 0x100000;
constexpr uint64_t kFamilySpecificFlag = 0x200000;

/// The most that one stored byte can stand for in each format.
constexpr uint64_t kBestLz4Ratio = 255;
constexpr uint64_t kBestZstdRatio = 32768;

/// A name only serves messages, and all entries could share one that is as long as the file.
constexpr uint64_t kShownNameBytes = 1024;
constexpr std::string_view kPtxSection = ".nv_debug_ptx_txt";

struct Wrapper {
  uint32_t magic;
  uint32_t version;
  const void* fatBinary;
  /// In version 2: the fat binaries of the linked objects, and then a null.
  const void* objects;
};

struct Header {
  uint32_t magic;
  uint16_t version;
  uint16_t size;
  uint64_t entryBytes;
};

struct EntryHeader {
  uint16_t kind;
  uint16_t version;
  uint32_t size;
  uint64_t payloadBytes;
  uint32_t compressedBytes;
  uint32_t optionsOffset;
  uint16_t minorVersion;
  uint16_t majorVersion;
  uint32_t architecture;
  uint32_t nameOffset;
  uint32_t nameBytes;
  uint64_t flags;
  uint64_t reserved;
  uint64_t uncompressedBytes;
};

[[noreturn]] void failDamaged(const std::string& why) { throw Error("damaged fat binary: " + why); }

/// The entries of the fat binary at the start of `bytes`.
Bytes bodyOf(Bytes bytes) {
  const ByteReader reader(bytes, "fat binary");
  const auto header = reader.read<Header>(0);
  if (header.magic != kFatBinaryMagic) failDamaged("wrong magic number");
  if (header.version != 1) failDamaged("unknown version " + std::to_string(header.version));
  if (header.size < sizeof header) failDamaged("its header is too short");
  return reader.slice(header.size, header.entryBytes);
}

Bytes trimFatBinary(Bytes bytes) { return {bytes.data(), std::to_address(bodyOf(bytes).end())}; }

Entry readEntry(const ByteReader& body, uint64_t offset, const EntryHeader& header) {
  Entry entry;
  if (header.kind == 1) entry.kind = Entry::Kind::Ptx;
  if (header.kind == 2) entry.kind = Entry::Kind::Cubin;
  if ((header.flags & kLz4Flag) != 0) entry.compression = Entry::Compression::Lz4;
  if ((header.flags & kZstdFlag) != 0) entry.compression = Entry::Compression::Zstd;
  if ((header.flags & kArchitectureSpecificFlag) != 0) entry.suffix = 'a';
  if ((header.flags & kFamilySpecificFlag) != 0) entry.suffix = 'f';
  entry.architecture = header.architecture;
  const Bytes name = body.slice(offset + header.nameOffset, header.nameBytes);
  entry.name = hydrazine::textOf(name.first(std::min(name.size(), kShownNameBytes)));
  entry.payload = body.slice(offset + header.size, header.payloadBytes);
  entry.uncompressedSize = entry.payload.size();
  if (entry.compression != Entry::Compression::None) {
    entry.payload = ByteReader(entry.payload, "fat binary entry").slice(0, header.compressedBytes);
    entry.uncompressedSize = header.uncompressedBytes;
  }
  return entry;
}

/// Whether a compressed entry can be as long as it says, judged before memory is spent on it.
bool hasPossibleSize(const Entry& entry) {
  const Bytes payload = entry.payload;
  if (entry.compression == Entry::Compression::Lz4) {
    return entry.uncompressedSize <= payload.size() * kBestLz4Ratio;
  }
  const uint64_t stated = ZSTD_getFrameContentSize(payload.data(), payload.size());
  return entry.uncompressedSize <= payload.size() * kBestZstdRatio &&
         (stated == entry.uncompressedSize || stated == ZSTD_CONTENTSIZE_UNKNOWN);
}

Bytes bytesOf(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

/// The PTX that `-lineinfo` and `-G` leave in a cubin: one text for each object linked into it.
std::vector<std::string> ptxInCubin(Bytes cubin) {
  std::vector<std::string> texts;
  const hydrazine::ElfFile file(cubin);
  size_t total = 0;
  for (const auto& section : file.sections()) {
    if (!section.name.starts_with(kPtxSection) || section.contents.empty()) continue;
    total += section.contents.size();
    if (total > cubin.size()) throw Error("damaged cubin: its sections overlap");
    std::ranges::replace(texts.emplace_back(section.contents.begin(), section.contents.end()), '\0',
                         '\n');
  }
  return texts;
}

[[noreturn]] void failNoPtx(const std::string& contents) {
  throw NoPtxError(
      "the binary holds " + contents +
      " and no PTX; rebuild it with a virtual architecture, such as nvcc -arch=sm_80 or "
      "-gencode arch=compute_80,code=compute_80");
}

std::string describeMachineCode(const std::vector<Entry>& entries) {
  std::set<unsigned> architectures;
  for (const Entry& entry : entries) architectures.insert(entry.architecture);
  std::string text = entries.empty() ? "no code" : "compiled code for";
  for (const unsigned architecture : architectures) text += " sm_" + std::to_string(architecture);
  return text;
}

std::vector<Ptx> named(std::vector<std::string> texts, const std::string& name) {
  std::vector<Ptx> result;
  for (std::string& text : texts) result.push_back({std::move(text), name});
  return result;
}

std::vector<Ptx> ptxInFatBinary(Bytes fatBinary, unsigned capability) {
  std::vector<Entry> entries = entriesOf(fatBinary);
  std::ranges::stable_sort(entries, {}, [&](const Entry& entry) {
    return std::pair(entry.kind, rankTarget(entry.architecture, entry.suffix != 0, capability));
  });
  for (const Entry& entry : entries) {
    if (entry.kind == Entry::Kind::Ptx) {
      std::string text = entry.contents();
      text.resize(hydrazine::textOf(bytesOf(text)).size());
      return named({std::move(text)}, entry.name);
    }
    if (entry.kind != Entry::Kind::Cubin) continue;
    auto texts = ptxInCubin(bytesOf(entry.contents()));
    if (!texts.empty()) return named(std::move(texts), entry.name);
  }
  failNoPtx(describeMachineCode(entries));
}

std::vector<Ptx> ptxIn(Bytes image, unsigned capability) {
  switch (kindOf(image)) {
    case ImageKind::FatBinary:
      return ptxInFatBinary(image, capability);
    case ImageKind::Cubin: {
      auto texts = ptxInCubin(image);
      if (texts.empty()) failNoPtx("a cubin");
      return named(std::move(texts), "");
    }
    case ImageKind::Wrapper:
      throw Error("a fat binary's wrapper has a meaning only inside its own program");
    default:
      return named({std::string(hydrazine::textOf(image))}, "");
  }
}

}  // namespace

// Only it calls into the driver.
bool isDeviceRuntime(const Ptx& ptx) {
  return ptx.text.find("__cuda_syscall_cnp") != std::string::npos ||
         ptx.text.find("_cuda_device_runtime_c") != std::string::npos;
}

ImageKind kindOf(Bytes image) {
  if (hydrazine::ElfFile::hasMagic(image)) return ImageKind::Cubin;
  const uint32_t magic = image.size() < 4 ? 0 : ByteReader(image, "image").read<uint32_t>(0);
  if (magic == kWrapperMagic) return ImageKind::Wrapper;
  return magic == kFatBinaryMagic ? ImageKind::FatBinary : ImageKind::Ptx;
}

Bytes imageAt(const void* image) {
  const Bytes bytes = ReadableMemory().from(image);
  if (bytes.empty()) throw Error("the address of the image is not readable");
  switch (kindOf(bytes)) {
    case ImageKind::FatBinary:
      return trimFatBinary(bytes);
    case ImageKind::Cubin:
      return bytes.first(hydrazine::ElfFile(bytes).size());
    case ImageKind::Wrapper:
      return ByteReader(bytes, "fat binary wrapper").slice(0, sizeof(Wrapper));
    default:
      return bytes.first(hydrazine::textOf(bytes).size());
  }
}

std::vector<Bytes> unwrap(const void* wrapper) {
  const ReadableMemory memory;
  const auto header = ByteReader(memory.from(wrapper), "fat binary wrapper").read<Wrapper>(0);
  if (header.magic != kWrapperMagic) failDamaged("wrong magic number in its wrapper");
  if (header.version != 1 && header.version != 2) {
    failDamaged("unknown wrapper version " + std::to_string(header.version));
  }
  std::vector<Bytes> fatBinaries;
  if (header.version == 2 && header.objects != nullptr) {
    const ByteReader objects(memory.from(header.objects), "list of fat binaries");
    for (size_t at = 0; const auto* object = objects.read<const void*>(at); at += sizeof object) {
      fatBinaries.push_back(trimFatBinary(memory.from(object)));
    }
  }
  if (fatBinaries.empty()) fatBinaries.push_back(trimFatBinary(memory.from(header.fatBinary)));
  return fatBinaries;
}

Bytes containerOf(const void* image) {
  const Bytes bytes = imageAt(image);
  if (kindOf(bytes) != ImageKind::Wrapper) return bytes;
  const auto wrapper = ByteReader(bytes, "fat binary wrapper").read<Wrapper>(0);
  return trimFatBinary(ReadableMemory().from(wrapper.fatBinary));
}

Bytes deviceRuntimeIn(const void* image) {
  if (kindOf(imageAt(image)) != ImageKind::Wrapper) return {};
  for (const Bytes fatBinary : unwrap(image)) {
    for (const Entry& entry : entriesOf(fatBinary)) {
      if (entry.kind == Entry::Kind::Ptx && isDeviceRuntime({entry.contents()})) return fatBinary;
    }
  }
  return {};
}

std::string FatBinaryEntry::contents() const {
  if (compression == Compression::None) return {payload.begin(), payload.end()};
  if (const uint64_t size = std::max(uncompressedSize, payload.size());
      size > limits::kDecompressedBytes) {
    throw Error("an entry of the fat binary claims to be " + std::to_string(size) +
                " bytes long; the limit is " + std::to_string(limits::kDecompressedBytes));
  }
  if (!hasPossibleSize(*this)) failDamaged("an entry cannot be decompressed");
  std::string bytes(uncompressedSize, '\0');
  // Both report failure with a value that is no possible size.
  const size_t produced =
      compression == Compression::Zstd
          ? ZSTD_decompress(bytes.data(), bytes.size(), payload.data(), payload.size())
          : LZ4_decompress_safe(reinterpret_cast<const char*>(payload.data()), bytes.data(),
                                static_cast<int>(payload.size()), static_cast<int>(bytes.size()));
  if (produced != bytes.size()) failDamaged("an entry cannot be decompressed");
  return bytes;
}

std::vector<FatBinaryEntry> entriesOf(Bytes fatBinary) {
  const ByteReader body(bodyOf(fatBinary), "fat binary");
  std::vector<Entry> entries;
  for (uint64_t offset = 0; offset < body.size();) {
    const auto header = body.read<EntryHeader>(offset);
    if (header.size < sizeof header) failDamaged("the header of an entry is too short");
    entries.push_back(readEntry(body, offset, header));
    offset += header.size + header.payloadBytes;
  }
  return entries;
}

std::tuple<bool, unsigned, bool> rankTarget(unsigned architecture, bool isSpecific,
                                            unsigned capability) {
  const bool tooNew = architecture > capability;
  const unsigned gap = tooNew ? architecture - capability : capability - architecture;
  // A GPU runs the code made for exactly its architecture in preference to the portable one.
  return {tooNew, gap, isSpecific != (gap == 0)};
}

Ptx extractPtx(Bytes image, unsigned capability) {
  std::vector<Ptx> texts = ptxIn(image, capability);
  if (texts.size() > 1) {
    throw Error("the image was linked from " + std::to_string(texts.size()) +
                " objects, and has no single PTX text");
  }
  return std::move(texts.front());
}

std::vector<Ptx> extractAllPtx(const void* image, unsigned capability) {
  const Bytes bytes = imageAt(image);
  if (kindOf(bytes) != ImageKind::Wrapper) return ptxIn(bytes, capability);
  std::vector<Ptx> texts;
  std::string complaint;
  for (const Bytes fatBinary : unwrap(image)) {
    try {
      std::ranges::move(ptxIn(fatBinary, capability), std::back_inserter(texts));
    } catch (const NoPtxError& error) {
      complaint = error.what();
    }
  }
  std::erase_if(texts, isDeviceRuntime);
  if (texts.empty() && !complaint.empty()) throw NoPtxError(complaint);
  if (texts.empty()) failNoPtx("only NVIDIA's device runtime");
  return texts;
}

}  // namespace ocelot::parser
