#pragma once

#include <array>
#include <boost/container/small_vector.hpp>
#include <cstdint>

#include "ocelot/checkers/model/ids.h"
#include "ocelot/checkers/model/paged_array.h"

namespace ocelot::checkers {

/// A past access. Lanes that use neighbouring addresses have equal records, so that a warp's access
/// is one record for a range of bytes.
struct Record {
  enum class Mode : uint32_t { Read, Write, AtomicRead, AtomicWrite };
  /// In `time`: the rest of it is the ticket of an asynchronous copy.
  static constexpr uint32_t kAsynchronous = uint32_t{1} << 31;
  /// As `time`: the read is by some thread of the block's launch, at any time. See `ReadSet`.
  static constexpr uint32_t kAnyThread = kAsynchronous - 1;

  /// 0 if there is no access.
  BlockNumber block = 0;
  /// By the block's clock.
  uint32_t time = 0;
  uint32_t site : kSiteBits = 0;
  Mode mode : 2 = Mode::Read;
  uint32_t warp : 5 = 0;
  /// If `isSkewed`, the lane of a byte is this plus `offset >> Site::laneShift`, modulo 32.
  uint32_t lane : 5 = 0;
  uint32_t isSkewed : 1 = 0;

  /// Makes a whole record, since a store to a part of one would stall the loads that follow.
  Record forLane(unsigned number, bool skewed) const {
    return Record{block, time, site, Mode{mode}, warp, number % kWarpSize, skewed ? 1U : 0U};
  }

  bool empty() const { return block == 0; }
  bool writes() const { return mode == Mode::Write || mode == Mode::AtomicWrite; }
  bool isAtomic() const { return mode >= Mode::AtomicRead; }
  bool isAsynchronous() const { return time >= kAsynchronous; }
  bool operator==(const Record&) const = default;
};
static_assert(sizeof(Record) == 12);

/// What a range of bytes remembers.
struct Cell {
  /// The last plain write.
  Record write;
  /// Two of the reads and atomics since then, the older first.
  std::array<Record, 2> others;

  bool operator==(const Cell&) const = default;
};

/// The cells of 128 bytes. Regular accesses need one or a few, and scattered words 10 bytes a byte.
class HistoryLine {
 public:
  static constexpr unsigned kBytes = 128;

  /// A cell, and the offset past its last byte. It starts where the one before ends.
  struct Piece {
    Cell cell;
    uint8_t end;
  };

  const Piece& operator[](size_t index) const { return pieces_[index]; }

  /// The index of the piece that holds a byte.
  size_t find(unsigned offset) const {
    size_t index = offset * pieces_.size() / kBytes;
    while (pieces_[index].end <= offset) ++index;
    while (index != 0 && pieces_[index - 1].end > offset) --index;
    return index;
  }

  /// Gives the bytes from `from` to `to`, which lie in the pieces from `first` to `last`, one cell.
  /// Returns the index of its piece.
  size_t assign(size_t first, size_t last, unsigned from, unsigned to, const Cell& cell) {
    if (first != last || to != pieces_[first].end || from != startOf(first))
      return reshape(first, last, from, to, cell);
    pieces_[first].cell = cell;
    return first;
  }

  void clear() {
    pieces_.resize(1);
    pieces_.front() = {Cell(), kBytes};
  }

 private:
  unsigned startOf(size_t index) const { return index == 0 ? 0 : pieces_[index - 1].end; }
  size_t reshape(size_t first, size_t last, unsigned from, unsigned to, const Cell& cell);

  boost::container::small_vector<Piece, 1> pieces_ = {Piece{Cell(), kBytes}};
};

/// The past accesses of an allocation or of shared memory.
class History {
 public:
  void reset(uint64_t bytes) { lines_.reset(bytes / HistoryLine::kBytes + 1); }
  /// Forgets them, and keeps the memory.
  void clear() {
    lines_.forEach([](HistoryLine& line) { line.clear(); });
  }

  HistoryLine& lineAt(uint64_t offset) {
    const uint64_t index = offset / HistoryLine::kBytes;
    HistoryLine* line = lines_.find(index);
    return line ? *line : lines_.get(index, {});
  }

 private:
  PagedArray<HistoryLine, 32> lines_;
};

}  // namespace ocelot::checkers
