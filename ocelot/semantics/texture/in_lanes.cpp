// The steps are those of sampling.cpp and filter.cpp, in 32 bits.

#include "ocelot/semantics/texture/in_lanes.h"

#include <algorithm>
#include <cstring>
#include <optional>

#include "ocelot/semantics/avx2.h"
#include "ocelot/semantics/texture/filter.h"

namespace ocelot::semantics {
namespace {

using namespace avx2;

using Channels = std::array<Ints, 4>;

/// Positions along a longer axis would overflow.
constexpr uint32_t kLongestAxis = 1 << 17;
/// Memory is checked in pieces of this size.
constexpr int32_t kWindowBytes = 1 << 20;
constexpr int32_t kExponentMask = 0x7f800000;

/// Where each lane's texel is in the image. One of the border has some valid offset too.
struct Tap {
  Ints offset;
  Ints isOutside;
};

OCELOT_AVX2 Tap operator+(const Tap& a, const Tap& b) {
  return {a.offset + b.offset, a.isOutside | b.isOutside};
}

OCELOT_AVX2 Floats within(Floats value, float low, float high) {
  return _mm256_min_ps(_mm256_max_ps(value, splat(low)), splat(high));
}

OCELOT_AVX2 Floats truncated(Floats value) {
  return _mm256_round_ps(value, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC);
}

OCELOT_AVX2 Floats flushed(Floats value) {
  const auto bits = as<Ints>(value);
  return as<Floats>((bits & kExponentMask) == 0 ? bits & INT32_MIN : bits);
}

OCELOT_AVX2 Ints shareOf(Ints weight, Ints fraction) {
  return (weight * fraction + kWhole / 2) >> kFractionBits;
}

/// The lower four lanes, or the upper.
OCELOT_AVX2 Doubles widened(Floats value, size_t half) {
  return _mm256_cvtps_pd(half == 0 ? _mm256_castps256_ps128(value)
                                   : _mm256_extractf128_ps(value, 1));
}

/// Where the fetches lie along one axis, whose texels are `step` bytes apart.
class Axis {
 public:
  OCELOT_AVX2 Axis(Floats coordinate, uint32_t size, uint64_t step, AddressMode mode,
                   bool normalized)
      : size_(static_cast<int32_t>(size)),
        step_(static_cast<int32_t>(step)),
        mode_(normalized || mode == AddressMode::Border ? mode : AddressMode::Clamp) {
    Floats near =
        flushed(_mm256_and_ps(coordinate, _mm256_cmp_ps(coordinate, coordinate, _CMP_ORD_Q)));
    if (!normalized) {
      halfSteps_ =
          truncateToInts(_mm256_floor_ps(within(near, -2, 2 * kLongestAxis) * (2 * kWhole)));
      return;
    }
    const int bits = size > 8192 ? 22 : 21;
    int32_t kept = -1;
    if (mode_ == AddressMode::Wrap || mode_ == AddressMode::Mirror) {
      near = within(near, -0x1p24F, 0x1p24F);
      near -= truncated(near * 0.5F) * 2;
      kept = ((mode_ == AddressMode::Wrap ? 1 : 2) << bits) - 1;
    }
    const Ints fixed =
        truncateToInts(_mm256_floor_ps(within(near, -2, 2) * static_cast<float>(1 << bits))) & kept;
    const int dropped = bits - kFractionBits - 1;
    halfSteps_ = (fixed >> dropped) * size_ + (((fixed & ((1 << dropped) - 1)) * size_) >> dropped);
  }

  OCELOT_AVX2 Tap nearest() const { return addressed(halfSteps_ >> (kFractionBits + 1)); }

  OCELOT_AVX2 std::array<Tap, 2> neighbours() const {
    return {addressed(first()), addressed(first() + 1)};
  }

  OCELOT_AVX2 Ints fraction() const {
    const Ints fraction = fromCentre() & (kWhole - 1);
    return mode_ == AddressMode::Clamp ? fraction & (first() >= 0) & (first() < size_ - 1)
                                       : fraction;
  }

 private:
  OCELOT_AVX2 Ints fromCentre() const { return ((halfSteps_ + 1) >> 1) - kWhole / 2; }
  OCELOT_AVX2 Ints first() const { return fromCentre() >> kFractionBits; }

  /// In the repeating modes, an index is at most one beyond the first period.
  OCELOT_AVX2 Tap addressed(Ints index) const {
    if (mode_ == AddressMode::Wrap) index += ((index < 0) & size_) - ((index >= size_) & size_);
    if (mode_ == AddressMode::Mirror) index = least(index, 2 * size_ - 1 - index);
    const Ints inside = least(greatest(index, splat(0)), splat(size_ - 1));
    return {inside * step_, mode_ == AddressMode::Border ? inside != index : splat(0)};
  }

  int32_t size_;
  int32_t step_;
  AddressMode mode_;
  Ints halfSteps_;
};

/// Up to two quads. Their corners that no lane gives a weight are left out.
struct Footprint {
  struct Corner {
    Ints weight;
    Channels texel;
  };

  std::array<Corner, 8> corners;
  /// Where each quad's corners start, and where the last one's end.
  std::array<unsigned, 3> starts;
  unsigned quads;
};

/// One float in each texel, as most images that kernels compute on have.
constexpr TexelFormat kPlainFloat = {.kind = ChannelKind::Float, .channelBytes = 4};

/// `IsFloatPlane` makes the format and the geometry constants, which keeps a fetch in registers.
template <bool IsFloatPlane>
class LaneSampler {
 public:
  OCELOT_AVX2 LaneSampler(const Texture& texture, const LaneFetch& fetch, int32_t bytes,
                          TexelMemory& memory)
      : texture_(texture),
        image_(texture.levels.front()),
        fetch_(fetch),
        bytes_(bytes),
        memory_(memory),
        window_(memory.tryLocate(image_.address, bytes)),
        high_(window_ ? bytes - 1 : -1) {}

  /// For the eight lanes from `first` on, of which `mask` has those that count. Returns the ones
  /// that it leaves.
  OCELOT_AVX2 LaneMask sample(unsigned first, LaneMask mask) {
    first_ = first;
    unusual_ = splat(0);
    taps_ = 0;
    const Channels result = fetch_.indexed ? indexed() : sampled();
    const LaneMask left = mask & static_cast<LaneMask>(_mm256_movemask_ps(as<Floats>(unusual_)));
    const Ints isDone =
        (splat(static_cast<int32_t>(mask & ~left)) & Ints{1, 2, 4, 8, 16, 32, 64, 128}) != 0;
    for (size_t channel = 0; channel < result.size(); ++channel) {
      auto* lanes = static_cast<uint32_t*>(fetch_.results[channel]) + first;
      store(lanes, isDone ? result[channel] : load<Ints>(lanes));
    }
    return left;
  }

 private:
  OCELOT_AVX2 Ints operand(const void* lanes) const {
    return lanes ? load<Ints>(static_cast<const uint32_t*>(lanes) + first_) : splat(0);
  }

  TexelFormat format() const { return IsFloatPlane ? kPlainFloat : texture_.format; }
  uint64_t sliceBytes() const { return image_.pitch * image_.height; }

  OCELOT_AVX2 static Tap bounded(Ints index, uint32_t size, uint64_t step) {
    const auto inside =
        as<Ints>(least(as<Words>(index), as<Words>(splat(static_cast<int32_t>(size - 1)))));
    return {inside * static_cast<int32_t>(step), inside != index};
  }

  OCELOT_AVX2 Channels indexed() {
    Tap tap = bounded(operand(fetch_.coordinates[0]), image_.width, format().bytes());
    if (fetch_.geometry != Geometry::Buffer) {
      const void* slices =
          fetch_.geometry == Geometry::Volume ? fetch_.coordinates[2] : fetch_.layer;
      tap = tap + bounded(operand(fetch_.coordinates[1]), image_.height, image_.pitch) +
            bounded(operand(slices), image_.slices, sliceBytes());
    }
    note(tap, splat(1));
    Channels texel = unfiltered(loadTexels(tap.offset));
    for (Ints& channel : texel) channel &= ~tap.isOutside;
    return texel;
  }

  OCELOT_AVX2 Axis axis(size_t index, uint32_t size, uint64_t step) const {
    return {as<Floats>(operand(fetch_.coordinates[index])), size, step,
            texture_.sampler.addressModes[index], texture_.sampler.normalizedCoordinates};
  }

  OCELOT_AVX2 Channels sampled() {
    const bool isVolume = !IsFloatPlane && texture_.geometry == Geometry::Volume;
    const Axis x = axis(0, image_.width, format().bytes());
    const Axis y = axis(1, image_.height, image_.pitch);
    Tap layer = {};
    if (fetch_.layer)
      layer.offset = bounded(operand(fetch_.layer), image_.slices, sliceBytes()).offset;
    if (!texture_.sampler.linear || (!format().normalized && format().kind != ChannelKind::Float)) {
      const Tap slice = isVolume ? axis(2, image_.slices, sliceBytes()).nearest() : layer;
      return unfiltered(read(x.nearest() + y.nearest() + slice, splat(1)));
    }
    Footprint footprint;
    footprint.starts[0] = footprint.quads = 0;
    std::array<Tap, 2> slices = {layer, layer};
    std::array<Ints, 2> weights = {splat(kWhole), splat(0)};
    if (isVolume) {
      const Axis z = axis(2, image_.slices, sliceBytes());
      slices = z.neighbours();
      weights = {kWhole - z.fraction(), z.fraction()};
    }
    for (size_t i = 0; i < (isVolume ? 2 : 1); ++i) addQuad(x, y, slices[i], weights[i], footprint);

    Channels result = {};
    for (unsigned channel = 0; channel < format().channels; ++channel) {
      result[channel] = as<Ints>(format().normalized ? blendIntegers(footprint, channel)
                                                     : blendFloats(footprint, channel));
    }
    return result;
  }

  OCELOT_AVX2 void addQuad(const Axis& x, const Axis& y, const Tap& slice, Ints weight,
                           Footprint& footprint) {
    const Ints right = shareOf(weight, x.fraction());
    const Ints left = weight - right;
    const Ints first = shareOf(left, kWhole - y.fraction());
    const Ints last = shareOf(right, y.fraction());
    const std::array<Ints, 4> weights = {first, right - last, left - first, last};
    const std::array<Tap, 2> columns = x.neighbours();
    const std::array<Tap, 2> rows = y.neighbours();
    unsigned count = footprint.starts[footprint.quads];
    if constexpr (IsFloatPlane) {
#pragma GCC unroll 4
      for (size_t i = 0; i < weights.size(); ++i)
        footprint.corners[count++] = {weights[i],
                                      read(columns[i % 2] + rows[i / 2] + slice, weights[i])};
    } else {
#pragma GCC unroll 1
      for (size_t i = 0; i < weights.size(); ++i) {
        if (anyBit(weights[i]))
          footprint.corners[count++] = {weights[i],
                                        read(columns[i % 2] + rows[i / 2] + slice, weights[i])};
      }
    }
    footprint.starts[++footprint.quads] = count;
  }

  OCELOT_AVX2 void note(const Tap& tap, Ints weight) {
    if (fetch_.reads == nullptr) [[likely]]
      return;
    TexelReads::Tap& noted = fetch_.reads->taps[taps_++];
    store(&noted.offsets[first_], tap.offset);
    const Ints isUsed = (weight != 0) & ~tap.isOutside;
    noted.lanes |= static_cast<LaneMask>(_mm256_movemask_ps(as<Floats>(isUsed))) << first_;
  }

  OCELOT_AVX2 Channels read(const Tap& tap, Ints weight) {
    note(tap, weight);
    Channels texel = loadTexels(tap.offset);
    if (!anyBit(tap.isOutside)) return texel;
    if (!border_) border_ = borderTexel(texture_);
    for (size_t channel = 0; channel < texel.size(); ++channel) {
      texel[channel] =
          tap.isOutside ? splat(static_cast<int32_t>((*border_)[channel])) : texel[channel];
    }
    return texel;
  }

  /// Moves the window of checked memory over the offsets, if that can be read.
  OCELOT_AVX2 [[gnu::noinline]] bool reach(Ints offsets) {
    int32_t low = offsets[0];
    int32_t high = offsets[0];
    for (unsigned lane = 1; lane < kWidth; ++lane) {
      low = std::min(low, offsets[lane]);
      high = std::max(high, offsets[lane]);
    }
    low &= -kWindowBytes;
    high = std::min(high | (kWindowBytes - 1), bytes_ - 1);
    const std::byte* window = memory_.tryLocate(image_.address + low, high - low + 1);
    if (window == nullptr) return false;
    window_ = window;
    low_ = low;
    high_ = high;
    return true;
  }

  template <typename Word>
  OCELOT_AVX2 Ints gather(Ints offsets, size_t skipped = 0) const {
    const auto at = [&](int32_t offset) -> int32_t {
      Word word;
      std::memcpy(&word, window_ + skipped + static_cast<uint32_t>(offset), sizeof word);
      return word;
    };
    return Ints{at(offsets[0]), at(offsets[1]), at(offsets[2]), at(offsets[3]),
                at(offsets[4]), at(offsets[5]), at(offsets[6]), at(offsets[7])};
  }

  /// The words of each texel as they are in memory.
  OCELOT_AVX2 Channels loadWords(Ints offsets) const {
    switch (format().bytes()) {
      case 1:
        return {gather<uint8_t>(offsets)};
      case 2:
        return {gather<uint16_t>(offsets)};
      case 4:
        return {gather<int32_t>(offsets)};
      case 8:
        return {gather<int32_t>(offsets), gather<int32_t>(offsets, 4)};
      default:
        Channels texels;
        for (unsigned i = 0; i < texels.size(); ++i)
          texels[i] = loadHalves(window_ + offsets[i], window_ + offsets[i + 4]);
        return transposeHalves(texels);
    }
  }

  /// As `loadTexel`.
  OCELOT_AVX2 Channels loadTexels(Ints offsets) {
    if (anyBit((offsets < low_) | (offsets > high_)) && !reach(offsets)) {
      unusual_ = splat(-1);
      return {};
    }
    const Channels words = loadWords(offsets - low_);
    if (format().channelBytes == 4) return words;
    const auto bits = static_cast<int>(format().channelBits());
    Channels texel = {};
    for (int channel = 0; channel < format().channels; ++channel) {
      const Ints top = (channel * bits < 32 ? words[0] : words[1])
                       << (32 - bits - channel * bits % 32);
      texel[channel] = format().kind == ChannelKind::Signed
                           ? top >> (32 - bits)
                           : as<Ints>(as<Words>(top) >> (32 - bits));
      if (format().kind != ChannelKind::Float) continue;
      // The conversion would quiet a NaN.
      unusual_ |= (texel[channel] & 0x7fff) > 0x7c00;
      texel[channel] = as<Ints>(widenHalves(texel[channel])[0]);
    }
    return texel;
  }

  OCELOT_AVX2 Channels unfiltered(Channels texel) const {
    if (!format().normalized) return texel;
    const unsigned digits = format().channelBits() - (format().kind == ChannelKind::Signed ? 1 : 0);
    for (unsigned channel = 0; channel < format().channels; ++channel) {
      texel[channel] = as<Ints>(fractionOf(texel[channel], (1 << digits) - 1));
    }
    return texel;
  }

  OCELOT_AVX2 static Floats fractionOf(Ints value, int whole) {
    return _mm256_max_ps(toFloats(value) / static_cast<float>(whole), splat(-1.0F));
  }

  OCELOT_AVX2 Floats blendIntegers(const Footprint& footprint, unsigned channel) const {
    Ints sum = {};
    for (unsigned i = 0; i < footprint.starts[footprint.quads]; ++i) {
      sum += footprint.corners[i].weight * footprint.corners[i].texel[channel];
    }
    const bool ofBytes = format().channelBytes == 1;
    if (format().kind == ChannelKind::Unsigned)
      return fractionOf(shareOf(sum, splat(ofBytes ? 257 : 1)), 65535);
    return fractionOf(
        ofBytes ? sum + (((sum >> 4) + (sum >> 12) + 4) >> 3) : shareOf(sum, splat(1)), 32767);
  }

  OCELOT_AVX2 Floats blendFloats(const Footprint& footprint, unsigned channel) {
    const Precision precision = format().channelBytes == 2 ? kOfHalves : kOfFloats;
    // Below this exponent, the unit of a quad is not a normal number.
    constexpr int kLeastScaled = kOfFloats.leastExponent + kOfFloats.alignedBits;
    std::array<Doubles, 2> sums = {_mm256_set1_pd(-0.0), _mm256_set1_pd(-0.0)};
    for (unsigned quad = 0; quad < footprint.quads; ++quad) {
      const auto* begin = footprint.corners.data() + footprint.starts[quad];
      const auto* end = footprint.corners.data() + footprint.starts[quad + 1];
      Ints size = {};
      for (const auto* corner = begin; corner != end; ++corner) {
        size = greatest(size, corner->texel[channel] & INT32_MAX & (corner->weight > 0));
      }
      const Ints exponent = (size >> 23) - 127;
      unusual_ |= (size >= kExponentMask) | ((exponent < kLeastScaled) & (size > 0));
      const Ints unit = greatest(exponent, splat(std::max(precision.leastExponent, kLeastScaled))) -
                        precision.alignedBits;
      for (const auto* corner = begin; corner != end; ++corner) {
        const auto value =
            as<Floats>(corner->weight > 0 ? corner->texel[channel] : splat(INT32_MIN));
        const Floats term = truncated(value * powersOfTwo(-unit)) * powersOfTwo(unit);
        const Floats share = toFloats(corner->weight) / kWhole;
        for (size_t half = 0; half < sums.size(); ++half) {
          sums[half] = _mm256_fmadd_pd(widened(term, half), widened(share, half), sums[half]);
        }
      }
    }
    return flushed(_mm256_set_m128(rounded(sums[1], precision), rounded(sums[0], precision)));
  }

  /// Ties round away from zero.
  OCELOT_AVX2 static __m128 rounded(Doubles sum, Precision precision) {
    using Longs = int64_t __attribute__((vector_size(32)));
    constexpr int64_t kOne = int64_t{1} << 52;
    const auto bits = as<Longs>(sum);
    const Longs least = Longs{} + (precision.leastExponent + 1023) * kOne;
    const Longs unit = greatest(bits & (2047 * kOne), least) - precision.fractionBits * kOne;
    const auto half = as<Doubles>((bits & INT64_MIN) | (1022 * kOne));
    const Doubles units = _mm256_round_pd(sum * as<Doubles>(2046 * kOne - unit) + half,
                                          _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC);
    return _mm256_cvtpd_ps(units * as<Doubles>(unit));
  }

  const Texture& texture_;
  const Image image_;
  const LaneFetch& fetch_;
  const int32_t bytes_;
  TexelMemory& memory_;
  std::optional<Texel> border_;
  /// The offsets from `low_` to `high_` have been checked, and start at `window_`.
  const std::byte* window_;
  int32_t low_ = 0;
  int32_t high_;
  unsigned first_ = 0;
  unsigned taps_ = 0;
  Ints unusual_ = {};
};

template <bool IsFloatPlane>
OCELOT_AVX2 [[gnu::flatten]] LaneMask sampleAll(const Texture& texture, const LaneFetch& fetch,
                                                int32_t bytes, LaneMask mask, TexelMemory& memory) {
  LaneSampler<IsFloatPlane> sampler(texture, fetch, bytes, memory);
  LaneMask left = 0;
#pragma GCC unroll 1
  for (unsigned first = 0; first < kWarpSize; first += kWidth) {
    if (const LaneMask part = mask >> first & 0xff) left |= sampler.sample(first, part) << first;
  }
  return left;
}

}  // namespace

LaneMask sampleInLanes(const Texture& texture, const LaneFetch& fetch, LaneMask mask,
                       TexelMemory& memory) {
  const TexelFormat format = texture.format;
  const Image& image = texture.levels.front();
  const uint64_t bytes = image.rowAddress(image.height - 1, image.slices - 1) - image.address +
                         uint64_t{image.width} * format.bytes();
  const bool isPlain = texture.levels.size() == 1 && texture.geometry != Geometry::Cube &&
                       !texture.sampler.srgb && canAddress(fetch.geometry, texture.geometry) &&
                       !(format.normalized && format.channelBytes == 4);
  const bool fits =
      image.width != 0 && bytes <= INT32_MAX &&
      ((image.address | image.pitch) & (format.bytes() - 1)) == 0 &&
      (fetch.indexed || std::max({image.width, image.height, image.slices}) <= kLongestAxis);
  if (!isPlain || !fits || !isAvailable()) return mask;
  const bool isFloatPlane = format == kPlainFloat && texture.geometry == Geometry::Plane;
  return (isFloatPlane ? sampleAll<true> : sampleAll<false>)(texture, fetch,
                                                             static_cast<int32_t>(bytes), mask,
                                                             memory);
}

}  // namespace ocelot::semantics
