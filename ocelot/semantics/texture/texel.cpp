#include "ocelot/semantics/texture/texel.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "hydrazine/bits.h"
#include "ocelot/semantics/numerics.h"

namespace ocelot::semantics {
namespace {

using hydrazine::lowBits;
using hydrazine::signExtend;

/// Neighbouring codes share one exponent in the hardware's table, and have eight bits below it.
constexpr unsigned kSrgbGroup = 8;

std::array<float, 256> makeSrgbCurve() noexcept {
  const auto exact = [](size_t code) {
    const double value = static_cast<double>(code) / 255;
    return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
  };
  std::array<float, 256> curve;
  for (size_t code = 0; code < curve.size(); ++code) {
    const int exponent = std::max(std::ilogb(exact(code | (kSrgbGroup - 1))), -7);
    const double unit = std::ldexp(1.0, exponent - 7);
    curve[code] = static_cast<float>(std::round(exact(code) / unit) * unit);
  }
  return curve;
}

const std::array<float, 256> kSrgb = makeSrgbCurve();

int64_t greatestOf(TexelFormat format) {
  const unsigned signBits = format.kind == ChannelKind::Signed ? 1 : 0;
  return static_cast<int64_t>(lowBits(format.channelBits() - signBits));
}

uint32_t widen(TexelFormat format, uint32_t stored) {
  if (format.channelBytes == 4) return stored;
  if (format.kind == ChannelKind::Float) return toBits(toFloat(fromBits<Half>(stored)));
  return format.kind == ChannelKind::Signed ? signExtend(stored, format.channelBits())
                                            : stored & lowBits(format.channelBits());
}

/// The value is first cut to four bits more than the channel has.
uint32_t quantize(TexelFormat format, float value) {
  if (std::isnan(value)) return 0;
  const float clamped = std::clamp(value, format.kind == ChannelKind::Signed ? -1.0F : 0.0F, 1.0F);
  const auto unit = static_cast<double>((greatestOf(format) + 1) * 16);
  const double cut = std::trunc(clamped * unit) / unit;
  const double scaled = std::fabs(cut) * static_cast<double>(greatestOf(format));
  return static_cast<int32_t>(std::copysign(std::ceil(scaled - 0.5), cut));
}

uint32_t narrow(TexelFormat format, uint32_t value) {
  if (format.normalized) return quantize(format, fromBits<float>(value));
  if (format.channelBytes == 4) return value;
  if (format.kind == ChannelKind::Float) {
    // A NaN, too, keeps its sign.
    const uint32_t sign = value >> 16 & Format<Half>::kSign;
    return sign | toBits(roundTo<Half>(fromBits<float>(value), Rounding::Zero));
  }
  const int64_t greatest = greatestOf(format);
  return format.kind == ChannelKind::Signed
             ? std::clamp(signExtend(value, 32), -greatest - 1, greatest)
             : std::min<int64_t>(value, greatest);
}

uint32_t srgbFromLinear(float value) {
  const auto* const above = std::ranges::lower_bound(kSrgb, value);
  return std::min<size_t>(above - kSrgb.begin(), kSrgb.size() - 1);
}

}  // namespace

Texel loadTexel(TexelFormat format, const std::byte* memory) {
  Texel texel = {};
  for (unsigned channel = 0; channel < format.channels; ++channel) {
    uint32_t stored = 0;
    // Sizes that the compiler knows make these plain loads.
    if (format.channelBytes == 4) {
      std::memcpy(&stored, memory + size_t{4} * channel, 4);
    } else if (format.channelBytes == 2) {
      std::memcpy(&stored, memory + size_t{2} * channel, 2);
    } else {
      stored = std::to_integer<uint32_t>(memory[channel]);
    }
    texel[channel] = widen(format, stored);
  }
  return texel;
}

void storeTexel(TexelFormat format, const Texel& texel, std::byte* memory) {
  for (size_t channel = 0; channel < format.channels; ++channel) {
    const uint32_t stored = narrow(format, texel[channel]);
    std::memcpy(memory + channel * format.channelBytes, &stored, format.channelBytes);
  }
}

Texel borderTexel(const Texture& texture) {
  const TexelFormat format = texture.format;
  // An integer channel takes the low bits of the float.
  const bool converts = format.normalized || format.kind == ChannelKind::Float;
  Texel texel = {};
  for (unsigned channel = 0; channel < format.channels; ++channel) {
    const float colour = texture.sampler.border[channel];
    texel[channel] =
        isSrgb(texture, channel)
            ? srgbFromLinear(colour)
            : widen(format, converts ? narrow(format, toBits(colour)) : toBits(colour));
  }
  return texel;
}

bool isSrgb(const Texture& texture, unsigned channel) {
  const TexelFormat format = texture.format;
  // The last of several channels is alpha.
  return texture.sampler.srgb && format.normalized && format.kind == ChannelKind::Unsigned &&
         format.channelBytes == 1 && (channel == 0 || channel + 1 < format.channels);
}

float linearFromSrgb(uint8_t code) { return kSrgb[code]; }

float srgbScale(uint8_t code) { return kSrgb[code | (kSrgbGroup - 1)]; }

uint32_t unfilteredChannel(const Texture& texture, unsigned channel, uint32_t value) {
  if (!texture.format.normalized) return value;
  if (isSrgb(texture, channel)) return toBits(linearFromSrgb(value));
  const auto integer = static_cast<float>(static_cast<int32_t>(value));
  return toBits(std::max(integer / static_cast<float>(greatestOf(texture.format)), -1.0F));
}

}  // namespace ocelot::semantics
