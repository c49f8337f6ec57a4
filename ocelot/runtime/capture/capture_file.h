#pragma once

#include <functional>
#include <map>
#include <span>

#include "hydrazine/mapped_file.h"
#include "ocelot/runtime/capture/launch_record.h"

/// A capture as a file: docs/capture.md describes the format. Everything here throws
/// `hydrazine::Error`, naming the file and the cause.
namespace ocelot::runtime::capture {

/// Memory is stored in pieces of this size, so that no more than a few are ever held.
constexpr uint64_t kPieceBytes = uint64_t{1} << 20;

struct Piece {
  /// An index into `LaunchRecord::buffers`.
  uint32_t buffer = 0;
  uint64_t offset = 0;
  uint64_t bytes = 0;
};

std::vector<Piece> piecesOf(const LaunchRecord& record, uint32_t buffer);

/// Bytes as they are stored: compressed if that makes them fewer.
struct Packed {
  static Packed of(std::string_view bytes, bool compress);

  std::string stored;
  uint32_t bytes = 0;
};

class CaptureWriter {
 public:
  /// Gives the present contents of a piece.
  using Source = std::function<void(const Piece& piece, std::span<char> into)>;

  /// `file` is empty, can be read and written, and stays the caller's.
  CaptureWriter(int file, std::string name, bool compress)
      : file_(file), name_(std::move(name)), compress_(compress) {}

  /// After this the file is a capture without a result. It stays one until `writeResult` returns.
  void writeLaunch(const LaunchRecord& record, const Packed& ptx, const Source& source);
  /// Memory is read only if `status` is `Success`.
  void writeResult(const LaunchRecord& record, executive::Status status, const Source& source);

 private:
  struct Location {
    uint64_t offset = 0;
    uint32_t storedBytes = 0;
  };

  Location append(uint32_t type, const Piece& piece, const Packed& contents);
  void writeAt(uint64_t offset, std::string_view bytes) const;
  void commit(bool hasResult) const;
  bool isUnchanged(const Piece& piece, std::string_view contents) const;

  int file_;
  std::string name_;
  bool compress_;
  uint64_t bodyBytes_ = 0;
  uint32_t bodyCheck_ = 0;
  /// By buffer and offset; without the pieces that were all zeros.
  std::map<std::pair<uint32_t, uint64_t>, Location> before_;
};

class CaptureReader {
 public:
  enum class Moment : uint8_t { Before, After };

  /// Checks the whole file.
  explicit CaptureReader(const std::string& path);

  const LaunchRecord& record() const { return record_; }
  /// How the launch ended; nothing if it was not seen to end.
  std::optional<executive::Status> result() const { return result_; }

  std::string ptx() const;
  /// The same in every capture of one module, and quicker to get.
  std::string_view storedPtx() const { return ptx_.stored; }

  /// Returns false if the piece is known to be all zeros. It is filled in either case.
  bool read(Moment moment, const Piece& piece, std::span<char> into) const;
  bool changes(uint32_t buffer) const;

 private:
  struct Section {
    std::string_view stored;
    uint32_t bytes = 0;
  };
  using Sections = std::map<std::pair<uint32_t, uint64_t>, Section>;

  void index(std::string_view body);
  void unpack(const Section& section, std::span<char> into) const;
  std::string textOf(const Section& section) const;

  std::string path_;
  hydrazine::MappedFile file_;
  LaunchRecord record_;
  std::optional<executive::Status> result_;
  Section ptx_;
  Sections before_;
  Sections after_;
};

/// Whether a file begins as a capture does.
bool looksLikeCapture(const std::string& path);

}  // namespace ocelot::runtime::capture
