#include "trace-generators/file/chunks.h"

#include <fmt/core.h>
#include <zstd.h>

#include <boost/crc.hpp>
#include <cstddef>
#include <istream>
#include <memory>
#include <mutex>
#include <vector>

#include "trace-generators/file/encoding.h"

namespace ocelot::generators {
namespace {

constexpr std::string_view kTraceMagic = "\x89OCELOT\n";
/// Regular kernels repeat themselves enough for any level, and scattered addresses for none.
constexpr int kCompressionLevel = -4;
/// The text of a module is one chunk. This keeps a bad header from asking for all memory.
constexpr uint32_t kMostChunkBytes = uint32_t{1} << 30;

struct ChunkHeader {
  ChunkType type;
  uint32_t index;
  uint32_t events;
  uint32_t bytes;
  uint32_t packedBytes;
  /// Of the fields above. It tells a damaged length from a file that has been cut short.
  uint32_t check;

  uint32_t computeCheck() const {
    boost::crc_32_type crc;
    crc.process_bytes(this, offsetof(ChunkHeader, check));
    return crc.checksum();
  }
};

using Compressor = std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)>;

/// Making one takes longer than compressing the trace of a small launch. They are not kept by
/// thread, because the last chunk is written after the thread's own objects have gone.
std::mutex compressorMutex;
std::vector<Compressor> idleCompressors;

Compressor takeCompressor() {
  const std::lock_guard lock(compressorMutex);
  if (!idleCompressors.empty()) {
    Compressor idle = std::move(idleCompressors.back());
    idleCompressors.pop_back();
    return idle;
  }
  Compressor made(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!made) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(made.get(), ZSTD_c_compressionLevel, kCompressionLevel);
  ZSTD_CCtx_setParameter(made.get(), ZSTD_c_checksumFlag, 1);
  return made;
}

size_t compress(std::string_view bytes, char* into, size_t room) {
  Compressor compressor = takeCompressor();
  const size_t packed = ZSTD_compress2(compressor.get(), into, room, bytes.data(), bytes.size());
  if (ZSTD_isError(packed) != 0) {
    throw hydrazine::Error(fmt::format("cannot compress a trace: {}", ZSTD_getErrorName(packed)));
  }
  const std::lock_guard lock(compressorMutex);
  idleCompressors.push_back(std::move(compressor));
  return packed;
}

}  // namespace

void checkTraceVersion(uint64_t version) {
  if (version == 0) throw Damage("its version is 0");
  if (version > kTraceVersion) {
    throw hydrazine::Error(fmt::format(
        "it has format version {}, and this Ocelot reads up to version {}; use a newer Ocelot",
        version, kTraceVersion));
  }
}

void ChunkWriter::write(const Chunk& chunk) {
  if (chunk.bytes.size() > kMostChunkBytes) throw hydrazine::Error("a module is too big to trace");
  const size_t room = ZSTD_compressBound(chunk.bytes.size());
  const size_t start = written_ == 0 ? kTraceMagic.size() + sizeof kTraceVersion : 0;
  const auto output = std::make_unique_for_overwrite<char[]>(start + sizeof(ChunkHeader) + room);
  if (written_ == 0) {
    FieldWriter{output.get() + kTraceMagic.copy(output.get(), start)}.mask(kTraceVersion);
  }
  const size_t packed = compress(chunk.bytes, &output[start + sizeof(ChunkHeader)], room);
  ChunkHeader header{chunk.type, written_++, chunk.events,
                     static_cast<uint32_t>(chunk.bytes.size()), static_cast<uint32_t>(packed)};
  header.check = header.computeCheck();
  std::memcpy(&output[start], &header, sizeof header);
  sink_({output.get(), start + sizeof header + packed});
}

bool ChunkReader::read(void* into, size_t bytes) {
  input_.read(static_cast<char*>(into), static_cast<std::streamsize>(bytes));
  if (input_.bad()) throw hydrazine::Error("the system failed to read it");
  return input_.good();
}

bool ChunkReader::readSignature() {
  std::string magic(kTraceMagic.size(), '\0');
  read(magic.data(), magic.size());
  magic.resize(input_.gcount());
  if (!kTraceMagic.starts_with(magic)) throw Damage("it does not begin as a trace does");
  uint32_t version = 0;
  if (!read(&version, sizeof version)) return false;
  checkTraceVersion(version);
  return true;
}

std::optional<Chunk> ChunkReader::next() {
  ChunkHeader header{};
  if ((read_ == 0 && !readSignature()) || !read(&header, sizeof header)) return std::nullopt;
  if (header.check != header.computeCheck() || header.index != read_ ||
      header.bytes > kMostChunkBytes || header.packedBytes > ZSTD_compressBound(header.bytes)) {
    throw Damage(fmt::format("chunk {} has a bad header", read_));
  }
  packed_.resize(header.packedBytes);
  if (!read(packed_.data(), packed_.size())) return std::nullopt;
  unpacked_.resize(header.bytes);
  if (ZSTD_decompress(unpacked_.data(), unpacked_.size(), packed_.data(), packed_.size()) !=
      header.bytes) {
    throw Damage(fmt::format("chunk {} does not match its checksum", read_));
  }
  ++read_;
  return Chunk{header.type, header.events, unpacked_};
}

}  // namespace ocelot::generators
