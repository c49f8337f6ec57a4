#include "ocelot/cuda/driver/texture_forms.h"

#include <bit>

namespace ocelot::cuda {
namespace {

using semantics::ChannelKind;

struct PlainFormat {
  CUarray_format code;
  ChannelKind kind;
  uint8_t channelBytes;
};

constexpr PlainFormat kPlainFormats[] = {
    {CU_AD_FORMAT_UNSIGNED_INT8, ChannelKind::Unsigned, 1},
    {CU_AD_FORMAT_UNSIGNED_INT16, ChannelKind::Unsigned, 2},
    {CU_AD_FORMAT_UNSIGNED_INT32, ChannelKind::Unsigned, 4},
    {CU_AD_FORMAT_SIGNED_INT8, ChannelKind::Signed, 1},
    {CU_AD_FORMAT_SIGNED_INT16, ChannelKind::Signed, 2},
    {CU_AD_FORMAT_SIGNED_INT32, ChannelKind::Signed, 4},
    {CU_AD_FORMAT_HALF, ChannelKind::Float, 2},
    {CU_AD_FORMAT_FLOAT, ChannelKind::Float, 4},
};

}  // namespace

TexelFormat normalizedFormat(unsigned index) {
  return {index < 6 ? ChannelKind::Unsigned : ChannelKind::Signed,
          static_cast<uint8_t>(1 + index / 3 % 2), static_cast<uint8_t>(1U << index % 3), true};
}

unsigned normalizedIndexOf(TexelFormat format) {
  return (format.kind == ChannelKind::Signed ? 6 : 0) + 3 * (format.channelBytes - 1) +
         std::countr_zero(format.channels);
}

TexelFormat texelFormatOf(CUarray_format format, unsigned channels) {
  const auto* plain = std::ranges::find(kPlainFormats, format, &PlainFormat::code);
  if (plain != std::end(kPlainFormats)) {
    require(channels == 1 || channels == 2 || channels == 4);
    return {plain->kind, plain->channelBytes, static_cast<uint8_t>(channels)};
  }
  require(format > CU_AD_FORMAT_FLOAT);
  const unsigned index = format - CU_AD_FORMAT_UNORM_INT8X1;
  if (index >= kNormalizedFormats) {
    fail(reportUnsupported("a block-compressed, packed or video array format"));
  }
  require(normalizedFormat(index).channels == channels);
  return normalizedFormat(index);
}

CUarray_format arrayFormatOf(TexelFormat format) {
  if (format.normalized) {
    return static_cast<CUarray_format>(CU_AD_FORMAT_UNORM_INT8X1 + normalizedIndexOf(format));
  }
  const auto matches = [format](const PlainFormat& plain) {
    return plain.kind == format.kind && plain.channelBytes == format.channelBytes;
  };
  return std::ranges::find_if(kPlainFormats, matches)->code;
}

}  // namespace ocelot::cuda
