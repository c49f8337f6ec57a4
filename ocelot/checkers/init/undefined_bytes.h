#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ocelot/checkers/model/ids.h"
#include "ocelot/checkers/model/paged_array.h"

namespace ocelot::checkers {

/// Where an undefined value was born. 0 in memory means there: nothing has written it.
using OriginId = uint32_t;

/// Up to 64 neighbouring bytes, or the bits of a register in one lane: which are undefined.
struct Undefined {
  uint64_t bits = 0;
  OriginId origin = 0;
};

/// The undefined bytes of an allocation or of shared memory.
class UndefinedBytes {
 public:
  static constexpr unsigned kLineBytes = 64;

  void reset(uint64_t bytes, bool undefined) {
    lines_.reset(bytes / kLineBytes + 1);
    bytes_ = bytes;
    blank_ = {undefined ? ~uint64_t{0} : 0};
  }
  /// For memory that was undefined at its `reset`.
  void undefineAll() {
    lines_.forEach([this](Line& line) { line = blank_; });
  }

  /// Whether all of it has been defined at once, and has stayed so.
  bool none() const { return blank_.undefined == 0 && lines_.empty(); }
  bool any(uint64_t offset, uint64_t bytes) const {
    if (none()) return false;
    for (const uint64_t end = offset + bytes; offset < end; offset = nextLine(offset)) {
      const uint64_t undefined = lineAt(offset).undefined;
      if (undefined != 0 && (undefined & maskOf(offset, end)) != 0) return true;
    }
    return false;
  }

  void define(uint64_t offset, uint64_t bytes) {
    if (bytes == bytes_) return reset(bytes, false);
    for (const uint64_t end = offset + bytes; offset < end; offset = nextLine(offset)) {
      if (lineAt(offset).undefined != 0)
        lines_.get(offset / kLineBytes, blank_).undefined &= ~maskOf(offset, end);
    }
  }

  /// These take at most `kLineBytes`. `set` needs an origin.
  Undefined get(uint64_t offset, unsigned bytes) const;
  void set(uint64_t offset, unsigned bytes, Undefined value);

 private:
  struct Line {
    uint64_t undefined = 0;
    /// The bytes into which undefined values were stored, and the origin of the last.
    uint64_t stored = 0;
    OriginId origin = 0;
  };

  static uint64_t nextLine(uint64_t offset) { return (offset | (kLineBytes - 1)) + 1; }
  /// The bytes from `offset` to `end` that are in the line of the first.
  static uint64_t maskOf(uint64_t offset, uint64_t end) {
    return ~uint64_t{0} >> (kLineBytes - std::min<uint64_t>(end - offset, kLineBytes))
                               << offset % kLineBytes;
  }
  const Line& lineAt(uint64_t offset) const {
    const Line* line = lines_.find(offset / kLineBytes);
    return line ? *line : blank_;
  }

  PagedArray<Line, 128> lines_;
  uint64_t bytes_ = 0;
  Line blank_;
};

/// The undefined bytes of a warp's local memory, where lanes mostly use the same address.
class UndefinedLocals {
 public:
  /// Makes everything undefined.
  void clear() { bytes_.clear(); }

  LaneMask lanesWithAny(uint64_t address, uint64_t bytes);
  void define(uint64_t address, uint64_t bytes, LaneMask lanes);
  /// Makes bytes as if nothing had written them.
  void undefine(uint64_t address, uint64_t bytes, LaneMask lanes);
  void copy(uint64_t to, uint64_t from, uint64_t bytes, LaneMask lanes);
  Undefined get(uint64_t address, unsigned bytes, unsigned lane);
  void set(uint64_t address, unsigned bytes, unsigned lane, Undefined value);

 private:
  struct Byte {
    LaneMask undefined = kAllLanes;
    /// As in `UndefinedBytes`.
    LaneMask stored = 0;
    OriginId origin = 0;
  };

  std::span<Byte> range(uint64_t address, uint64_t bytes);

  std::vector<Byte> bytes_;
};

}  // namespace ocelot::checkers
