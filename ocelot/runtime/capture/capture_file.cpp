#include "ocelot/runtime/capture/capture_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>
#include <zstd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "hydrazine/descriptor.h"
#include "trace-generators/file/encoding.h"

namespace ocelot::runtime::capture {
namespace {

using generators::Damage;
using hydrazine::Error;

constexpr std::array<char, 8> kCaptureMagic = {'\x89', 'O', 'C', 'E', 'C', 'A', 'P', '\n'};
constexpr uint32_t kCaptureVersion = 1;
/// The quickest level that still codes entropy, which is all that floating-point data offers.
constexpr int kZstdLevel = 1;
constexpr uint32_t kMostSectionBytes = uint32_t{1} << 30;

enum SectionType : uint32_t { kRecord = 1, kPtx, kBefore, kAfter, kResult };

struct FileHeader {
  std::array<char, 8> magic = kCaptureMagic;
  uint32_t version = kCaptureVersion;
  uint32_t hasResult = 0;
  uint64_t bodyBytes = 0;
  uint32_t bodyCheck = 0;
  /// Of the fields above.
  uint32_t check = 0;
};

struct SectionHeader {
  uint32_t type = 0;
  uint32_t buffer = 0;
  uint32_t piece = 0;
  uint32_t bytes = 0;
  uint32_t storedBytes = 0;
};

template <typename T>
std::string_view bytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <typename T>
T takeFrom(std::string_view& bytes) {
  if (bytes.size() < sizeof(T)) throw Damage("it has been cut short");
  T value;
  std::memcpy(&value, bytes.data(), sizeof value);
  bytes.remove_prefix(sizeof value);
  return value;
}

/// Continues a CRC-32C. The processor's instruction is twenty times as quick as a table.
[[gnu::target("sse4.2")]] uint32_t checksum(std::string_view bytes, uint32_t earlier = 0) {
  uint64_t crc = ~earlier;
  size_t at = 0;
  for (uint64_t word = 0; at + sizeof word <= bytes.size(); at += sizeof word) {
    std::memcpy(&word, &bytes[at], sizeof word);
    crc = __builtin_ia32_crc32di(crc, word);
  }
  for (; at < bytes.size(); ++at) crc = __builtin_ia32_crc32qi(crc, bytes[at]);
  return ~static_cast<uint32_t>(crc);
}

uint32_t checksum(const FileHeader& header) {
  return checksum(bytesOf(header).substr(0, offsetof(FileHeader, check)));
}

bool isAllZeros(std::string_view bytes) {
  return bytes.empty() ||
         (bytes[0] == 0 && std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0);
}

bool unpackInto(std::string_view stored, std::span<char> into) {
  if (stored.size() == into.size()) {
    std::ranges::copy(stored, into.begin());
    return true;
  }
  return ZSTD_decompress(into.data(), into.size(), stored.data(), stored.size()) == into.size();
}

void forEachPiece(const LaunchRecord& record, const CaptureWriter::Source& source,
                  const std::function<void(const Piece&, std::string_view)>& visit) {
  std::string contents;
  for (uint32_t buffer = 0; buffer < record.buffers.size(); ++buffer) {
    for (const Piece& piece : piecesOf(record, buffer)) {
      contents.resize(piece.bytes);
      source(piece, contents);
      visit(piece, contents);
    }
  }
}

/// Checks the header, and returns what it vouches for.
std::string_view bodyOf(std::string_view file, bool& hasResult) {
  if (!bytesOf(kCaptureMagic).starts_with(file.substr(0, kCaptureMagic.size()))) {
    throw Damage("it does not begin as a capture does");
  }
  const auto header = takeFrom<FileHeader>(file);
  if (header.check != checksum(header)) throw Damage("its header does not match its checksum");
  if (header.version != kCaptureVersion) {
    throw Error(fmt::format(
        "it has format version {}, and this Ocelot reads up to version {}; use a newer Ocelot",
        header.version, kCaptureVersion));
  }
  hasResult = header.hasResult != 0;
  if (file.size() < header.bodyBytes) throw Damage("it has been cut short");
  // Without a result, what follows is as much of one as was written.
  if (file.size() > header.bodyBytes && hasResult) throw Damage("something follows its end");
  file = file.substr(0, header.bodyBytes);
  if (checksum(file) != header.bodyCheck) throw Damage("its contents do not match their checksum");
  return file;
}

Error damaged(const std::string& path, std::string_view how) {
  return Error(fmt::format("the capture {} is damaged: {}", path, how));
}

}  // namespace

std::vector<Piece> piecesOf(const LaunchRecord& record, uint32_t buffer) {
  std::vector<Piece> pieces;
  const uint64_t bytes = record.buffers[buffer].bytes;
  for (uint64_t offset = 0; offset < bytes; offset += kPieceBytes) {
    pieces.push_back({buffer, offset, std::min(kPieceBytes, bytes - offset)});
  }
  return pieces;
}

Packed Packed::of(std::string_view bytes, bool compress) {
  if (bytes.size() > kMostSectionBytes) throw Error("a module is too big to capture");
  Packed packed{std::string(bytes), static_cast<uint32_t>(bytes.size())};
  if (!compress || bytes.empty()) return packed;
  const size_t stored =
      ZSTD_compress(packed.stored.data(), bytes.size() - 1, bytes.data(), bytes.size(), kZstdLevel);
  if (ZSTD_isError(stored) != 0) {
    packed.stored = bytes;
  } else {
    packed.stored.resize(stored);
  }
  return packed;
}

void CaptureWriter::writeLaunch(const LaunchRecord& record, const Packed& ptx,
                                const Source& source) {
  append(kRecord, {}, Packed::of(encode(record), compress_));
  append(kPtx, {}, ptx);
  forEachPiece(record, source, [&](const Piece& piece, std::string_view contents) {
    if (isAllZeros(contents)) return;
    before_[{piece.buffer, piece.offset}] = append(kBefore, piece, Packed::of(contents, compress_));
  });
  commit(false);
}

void CaptureWriter::writeResult(const LaunchRecord& record, executive::Status status,
                                const Source& source) {
  if (status == executive::Status::Success) {
    forEachPiece(record, source, [&](const Piece& piece, std::string_view contents) {
      if (!isUnchanged(piece, contents)) append(kAfter, piece, Packed::of(contents, compress_));
    });
  }
  append(kResult, {}, Packed::of(bytesOf(status), false));
  commit(true);
}

bool CaptureWriter::isUnchanged(const Piece& piece, std::string_view contents) const {
  const auto found = before_.find({piece.buffer, piece.offset});
  if (found == before_.end()) return isAllZeros(contents);
  std::string stored(found->second.storedBytes, '\0');
  std::string earlier(contents.size(), '\0');
  const auto offset = static_cast<off_t>(found->second.offset);
  return pread(file_, stored.data(), stored.size(), offset) == std::ssize(stored) &&
         unpackInto(stored, earlier) && earlier == contents;
}

CaptureWriter::Location CaptureWriter::append(uint32_t type, const Piece& piece,
                                              const Packed& contents) {
  const SectionHeader header{type, piece.buffer, static_cast<uint32_t>(piece.offset / kPieceBytes),
                             contents.bytes, static_cast<uint32_t>(contents.stored.size())};
  for (const std::string_view part : {bytesOf(header), std::string_view(contents.stored)}) {
    writeAt(sizeof(FileHeader) + bodyBytes_, part);
    bodyBytes_ += part.size();
    bodyCheck_ = checksum(part, bodyCheck_);
  }
  return {sizeof(FileHeader) + bodyBytes_ - header.storedBytes, header.storedBytes};
}

void CaptureWriter::commit(bool hasResult) const {
  FileHeader header{.hasResult = hasResult, .bodyBytes = bodyBytes_, .bodyCheck = bodyCheck_};
  header.check = checksum(header);
  writeAt(0, bytesOf(header));
}

void CaptureWriter::writeAt(uint64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = pwrite(file_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) throw Error(fmt::format("cannot write {}: {}", name_, std::strerror(errno)));
    offset += written;
    bytes.remove_prefix(written);
  }
}

CaptureReader::CaptureReader(const std::string& path) : path_(path), file_(path) {
  try {
    bool hasResult = false;
    index(bodyOf(file_.text(), hasResult));
    if (ptx_.bytes == 0 || hasResult != result_.has_value()) throw Damage("a part is missing");
  } catch (const Damage& damage) {
    throw damaged(path, damage.what());
  } catch (const Error& error) {
    throw Error(fmt::format("cannot read the capture {}: {}", path, error.what()));
  }
}

void CaptureReader::index(std::string_view body) {
  for (uint32_t previous = 0; !body.empty();) {
    const auto header = takeFrom<SectionHeader>(body);
    const Section section{body.substr(0, header.storedBytes), header.bytes};
    const bool isMemory = header.type == kBefore || header.type == kAfter;
    if (header.storedBytes > body.size() || header.bytes > kMostSectionBytes ||
        header.type > kResult || header.type < previous + (isMemory ? 0 : 1) ||
        (previous == 0) != (header.type == kRecord)) {
      throw Damage("a section is out of place");
    }
    body.remove_prefix(header.storedBytes);
    previous = header.type;
    if (isMemory) {
      const uint64_t offset = header.piece * kPieceBytes;
      const uint64_t whole =
          header.buffer < record_.buffers.size() ? record_.buffers[header.buffer].bytes : 0;
      if (offset >= whole || header.bytes != std::min(kPieceBytes, whole - offset)) {
        throw Damage("it holds memory that it does not describe");
      }
      (header.type == kBefore ? before_ : after_)[{header.buffer, offset}] = section;
    } else if (header.type == kRecord) {
      record_ = decodeRecord(textOf(section));
    } else if (header.type == kPtx) {
      ptx_ = section;
    } else {
      std::string_view status = section.stored;
      result_ = takeFrom<executive::Status>(status);
    }
  }
}

void CaptureReader::unpack(const Section& section, std::span<char> into) const {
  if (!unpackInto(section.stored, into)) throw damaged(path_, "a section cannot be unpacked");
}

std::string CaptureReader::textOf(const Section& section) const {
  std::string text(section.bytes, '\0');
  unpack(section, text);
  return text;
}

std::string CaptureReader::ptx() const { return textOf(ptx_); }

bool CaptureReader::read(Moment moment, const Piece& piece, std::span<char> into) const {
  const std::pair key(piece.buffer, piece.offset);
  const Sections& sections = moment == Moment::After && after_.contains(key) ? after_ : before_;
  const auto found = sections.find(key);
  if (found == sections.end()) {
    std::ranges::fill(into, '\0');
    return false;
  }
  unpack(found->second, into);
  return true;
}

bool CaptureReader::changes(uint32_t buffer) const {
  const auto first = after_.lower_bound({buffer, 0});
  return first != after_.end() && first->first.first == buffer;
}

bool looksLikeCapture(const std::string& path) {
  const hydrazine::Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  std::array<char, 8> start = {};
  return pread(file.get(), start.data(), start.size(), 0) > 0 && start == kCaptureMagic;
}

}  // namespace ocelot::runtime::capture
