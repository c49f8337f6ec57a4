#include "ocelot/semantics/texture/filter.h"

#include <algorithm>
#include <cmath>

#include "ocelot/semantics/numerics.h"

namespace ocelot::semantics {
namespace {

constexpr Precision kOfSrgb = {7, 10, -14};

/// A multiple of this keeps `bits` bits below the exponent of `value`.
double unitOf(double value, int bits, Precision precision) {
  constexpr unsigned kShift = Format<double>::kFractionBits;
  const auto biased = std::max(static_cast<int>(magnitudeOf(value) >> kShift),
                               precision.leastExponent + Format<double>::kBias);
  return fromBits<double>(static_cast<uint64_t>(biased - bits) << kShift);
}

struct Term {
  float value;
  /// Has the exponent by which the term is aligned.
  float scale;
};

template <typename TermOf>
float blendFloats(std::span<const Quad> quads, Precision precision, TermOf termOf) {
  double sum = -0.0;
  for (const Quad& quad : quads) {
    std::array<Term, 4> terms = {};
    float greatest = 0;
    for (size_t i = 0; i < terms.size(); ++i) {
      if (quad.weights[i] != 0) terms[i] = termOf(quad.texels[i]);
      greatest = std::max(greatest, terms[i].scale);
    }
    const double unit = unitOf(greatest, precision.alignedBits, precision);
    for (size_t i = 0; i < terms.size(); ++i) {
      if (quad.weights[i] == 0) continue;
      sum += std::trunc(terms[i].value / unit) * unit * quad.weights[i] / kWhole;
    }
  }
  // Ties round away from zero.
  const double unit = unitOf(sum, precision.fractionBits, precision);
  const double rounded = std::trunc(sum / unit + std::copysign(0.5, sum)) * unit;
  return canonical(flushed(static_cast<float>(rounded)));
}

/// The result is a 16-bit normalised integer, whatever the texels' width.
float blendIntegers(std::span<const Quad> quads, TexelFormat format, unsigned channel) {
  int sum = 0;
  for (const Quad& quad : quads) {
    for (size_t i = 0; i < quad.weights.size(); ++i) {
      if (quad.weights[i] != 0) sum += quad.weights[i] * static_cast<int>(quad.texels[i][channel]);
    }
  }
  const bool ofBytes = format.channelBytes == 1;
  if (format.kind == ChannelKind::Unsigned) {
    return static_cast<float>(shareOf(sum, ofBytes ? 257 : 1)) / 65535;
  }
  // The shifts approximate a product with 32767 / 32512.
  const int scaled = ofBytes ? sum + (((sum >> 4) + (sum >> 12) + 4) >> 3) : shareOf(sum, 1);
  return std::max(static_cast<float>(scaled) / 32767, -1.0F);
}

float blendChannel(const Texture& texture, std::span<const Quad> quads, unsigned channel) {
  if (isSrgb(texture, channel)) {
    return blendFloats(quads, kOfSrgb, [channel](const Texel& texel) {
      return Term{linearFromSrgb(texel[channel]), srgbScale(texel[channel])};
    });
  }
  if (texture.format.normalized) return blendIntegers(quads, texture.format, channel);
  return blendFloats(quads, texture.format.channelBytes == 2 ? kOfHalves : kOfFloats,
                     [channel](const Texel& texel) {
                       const float value = flushed(fromBits<float>(texel[channel]));
                       return Term{value, std::fabs(value)};
                     });
}

}  // namespace

std::array<int, 4> bilinearWeights(int weight, int x, int y) {
  const int right = shareOf(weight, x);
  const int left = weight - right;
  const int first = shareOf(left, kWhole - y);
  const int last = shareOf(right, y);
  return {first, right - last, left - first, last};
}

Texel blend(const Texture& texture, std::span<const Quad> quads) {
  Texel result = {};
  for (unsigned channel = 0; channel < texture.format.channels; ++channel) {
    result[channel] = toBits(blendChannel(texture, quads, channel));
  }
  return result;
}

}  // namespace ocelot::semantics
