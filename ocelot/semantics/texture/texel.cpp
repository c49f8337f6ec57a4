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

constexpr float kSrgbUnit = 16384;
/// The hardware's curve. It has eight significant bits, which are not always the nearest.
constexpr std::array<uint16_t, 256> kSrgb = {
    0,     5,     10,    15,    20,    25,    30,    35,    40,    45,    50,    55,    60,
    66,    72,    78,    85,    92,    99,    107,   115,   123,   131,   140,   150,   159,
    169,   180,   190,   201,   213,   224,   236,   250,   262,   276,   290,   304,   318,
    332,   348,   364,   380,   396,   412,   430,   448,   466,   484,   504,   524,   544,
    564,   584,   604,   624,   648,   672,   692,   716,   740,   764,   788,   816,   840,
    864,   896,   920,   944,   976,   1000,  1032,  1064,  1088,  1120,  1152,  1184,  1216,
    1248,  1280,  1312,  1352,  1384,  1416,  1456,  1488,  1528,  1560,  1600,  1640,  1672,
    1712,  1752,  1792,  1832,  1872,  1920,  1952,  2000,  2048,  2080,  2128,  2176,  2224,
    2272,  2320,  2368,  2416,  2464,  2512,  2560,  2608,  2656,  2704,  2752,  2816,  2864,
    2912,  2976,  3024,  3072,  3136,  3184,  3248,  3296,  3360,  3424,  3472,  3536,  3600,
    3664,  3712,  3776,  3840,  3904,  3968,  4032,  4096,  4160,  4224,  4288,  4352,  4416,
    4512,  4576,  4640,  4704,  4768,  4864,  4928,  4992,  5056,  5152,  5216,  5280,  5376,
    5440,  5536,  5600,  5696,  5760,  5824,  5920,  6016,  6080,  6176,  6240,  6336,  6400,
    6496,  6592,  6688,  6752,  6848,  6944,  7008,  7104,  7200,  7296,  7392,  7488,  7584,
    7680,  7744,  7872,  7936,  8064,  8128,  8256,  8320,  8448,  8512,  8640,  8768,  8832,
    8960,  9024,  9152,  9280,  9344,  9472,  9600,  9664,  9792,  9920,  9984,  10112, 10240,
    10304, 10432, 10560, 10688, 10816, 10880, 11008, 11136, 11264, 11392, 11456, 11584, 11712,
    11840, 11968, 12096, 12224, 12352, 12480, 12608, 12736, 12864, 12992, 13120, 13248, 13376,
    13504, 13632, 13760, 13888, 14016, 14144, 14272, 14400, 14528, 14656, 14848, 14976, 15104,
    15232, 15360, 15488, 15616, 15744, 16000, 16128, 16256, 16384};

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
    return toBits(roundTo<Half>(fromBits<float>(value), Rounding::Zero));
  }
  const int64_t greatest = greatestOf(format);
  return format.kind == ChannelKind::Signed
             ? std::clamp(signExtend(value, 32), -greatest - 1, greatest)
             : std::min<int64_t>(value, greatest);
}

uint32_t srgbFromLinear(float value) {
  const auto* const above = std::ranges::lower_bound(kSrgb, value * kSrgbUnit);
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

float linearFromSrgb(uint8_t value) { return static_cast<float>(kSrgb[value]) / kSrgbUnit; }

uint32_t unfilteredChannel(const Texture& texture, unsigned channel, uint32_t value) {
  if (!texture.format.normalized) return value;
  if (isSrgb(texture, channel)) return toBits(linearFromSrgb(value));
  const auto integer = static_cast<float>(static_cast<int32_t>(value));
  return toBits(std::max(integer / static_cast<float>(greatestOf(texture.format)), -1.0F));
}

}  // namespace ocelot::semantics
