#include "trace-generators/metrics/request_cost.h"

#include <algorithm>
#include <bit>

#include "hydrazine/bits.h"
#include "ocelot/trace/geometry.h"

namespace ocelot::generators {
namespace {

using hydrazine::SetBits;
using trace::kWarpSize;
using trace::MemoryRequest;

constexpr uint32_t kBankBytes = 4;
/// All 32 banks.
constexpr uint32_t kWavefrontBytes = 128;
constexpr uint32_t kWidestPiece = 16;

/// How much of a lane's access one phase takes. The lines of a `wmma` tile need several.
uint32_t pieceBytes(const MemoryRequest& request) {
  return std::clamp(std::bit_ceil(request.bytes), kBankBytes, kWidestPiece);
}

/// Whether no two lanes whose numbers differ in just this bit have different addresses.
bool pairsAgree(const MemoryRequest& request, unsigned bit) {
  for (const unsigned lane : SetBits{request.lanes}) {
    const unsigned other = lane ^ bit;
    if (trace::hasLane(request.lanes, other) &&
        request.addresses[lane] != request.addresses[other]) {
      return false;
    }
  }
  return true;
}

/// The most different pieces that these lanes want from one bank.
unsigned conflictDegree(const MemoryRequest& request, trace::LaneMask lanes, uint32_t piece) {
  const unsigned shift = std::countr_zero(piece);
  const unsigned lastBank = (kWavefrontBytes >> shift) - 1;
  uint8_t counts[kWarpSize] = {};
  uint64_t wanted[kWarpSize][kWarpSize];
  unsigned degree = 0;
  for (const unsigned lane : SetBits{lanes}) {
    const uint64_t unit = request.addresses[lane] >> shift;
    const unsigned bank = unit & lastBank;
    uint64_t* const end = wanted[bank] + counts[bank];
    if (std::find(wanted[bank], end, unit) != end) continue;
    *end = unit;
    degree = std::max<unsigned>(degree, ++counts[bank]);
  }
  return degree;
}

}  // namespace

ByteRanges::ByteRanges(const MemoryRequest& request) {
  uint64_t starts[kWarpSize];
  uint64_t* end = starts;
  for (const unsigned lane : SetBits{request.lanes}) *end++ = request.addresses[lane];
  if (!std::is_sorted(starts, end)) std::sort(starts, end);
  for (const uint64_t start : std::span(starts, end)) {
    const uint64_t last = start + std::min<uint64_t>(request.bytes - 1, ~start);
    if (count_ != 0 && (start == 0 || start - 1 <= ranges_[count_ - 1].last)) {
      ranges_[count_ - 1].last = last;
    } else {
      ranges_[count_++] = {start, last};
    }
  }
}

uint64_t ByteRanges::bytes() const {
  uint64_t bytes = 0;
  for (const Range& range : *this) bytes += range.last - range.begin + 1;
  return bytes;
}

RequestCost sectorsOf(const ByteRanges& ranges) {
  RequestCost cost{.ideal = (ranges.bytes() + kSectorBytes - 1) / kSectorBytes};
  ranges.forEachSector([&](uint64_t /*sector*/) { ++cost.actual; });
  return cost;
}

unsigned phaseLanes(const MemoryRequest& request, ir::Opcode opcode) {
  const unsigned lanes = kWavefrontBytes / pieceBytes(request);
  const bool servesPairs = lanes < kWarpSize && opcode == ir::Opcode::Ld &&
                           (pairsAgree(request, 1) || pairsAgree(request, 2));
  return servesPairs ? 2 * lanes : lanes;
}

RequestCost wavefrontsOf(const MemoryRequest& request, ir::Opcode opcode) {
  const uint32_t piece = pieceBytes(request);
  const uint64_t pieces = (request.bytes + piece - 1) / piece;
  const unsigned width = phaseLanes(request, opcode);
  RequestCost cost;
  for (unsigned first = 0; first < kWarpSize; first += width) {
    const trace::LaneMask lanes = request.lanes & hydrazine::lowBits(width) << first;
    if (lanes == 0) continue;
    cost.actual += pieces * conflictDegree(request, lanes, piece);
    cost.ideal += pieces;
  }
  return cost;
}

}  // namespace ocelot::generators
