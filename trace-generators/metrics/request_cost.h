#pragma once

#include <cstdint>

#include "ocelot/trace/trace_generator.h"

/// What one request costs a GPU of compute capability 9.0. tests/hardware/counters has the
/// recordings that these rules reproduce.
namespace ocelot::generators {

constexpr uint32_t kSectorBytes = 32;

/// The bytes of a request as ascending ranges that neither overlap nor touch.
class ByteRanges {
 public:
  struct Range {
    uint64_t begin;
    /// Included, so that no address overflows.
    uint64_t last;
  };

  explicit ByteRanges(const trace::MemoryRequest& request);

  const Range* begin() const { return ranges_; }
  const Range* end() const { return ranges_ + count_; }

  uint64_t bytes() const;
  /// Calls `visit` once with the number of each sector, in ascending order.
  template <typename Visit>
  void forEachSector(Visit visit) const {
    uint64_t next = 0;
    for (const Range& range : *this) {
      if (next < range.begin / kSectorBytes) next = range.begin / kSectorBytes;
      while (next <= range.last / kSectorBytes) visit(next++);
    }
  }

 private:
  Range ranges_[32];
  unsigned count_ = 0;
};

/// The sectors of a global request, or the wavefronts of a shared one.
struct RequestCost {
  uint64_t actual = 0;
  /// The sectors that would hold the same bytes, or the wavefronts without any conflict.
  uint64_t ideal = 0;

  uint64_t excess() const { return actual - ideal; }
};

RequestCost sectorsOf(const ByteRanges& ranges);

/// The number of consecutive lanes that shared memory serves together.
unsigned phaseLanes(const trace::MemoryRequest& request, ir::Opcode opcode);
RequestCost wavefrontsOf(const trace::MemoryRequest& request, ir::Opcode opcode);

}  // namespace ocelot::generators
