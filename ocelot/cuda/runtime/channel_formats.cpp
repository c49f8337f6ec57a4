#include "ocelot/cuda/runtime/channel_formats.h"

namespace ocelot::cuda {
namespace {

using semantics::ChannelKind;

constexpr unsigned kFirstNormalized = cudaChannelFormatKindUnsignedNormalized8X1;

/// The only format that the descriptor can mean, if it is valid.
TexelFormat candidateFor(const cudaChannelFormatDesc& desc) {
  const unsigned kind = desc.f;
  if (kind - kFirstNormalized < kNormalizedFormats)
    return normalizedFormat(kind - kFirstNormalized);
  if (kind > cudaChannelFormatKindNone) {
    fail(reportUnsupported("a block-compressed, packed or video channel format"));
  }
  TexelFormat format;
  if (kind == cudaChannelFormatKindSigned) format.kind = ChannelKind::Signed;
  if (kind == cudaChannelFormatKindFloat) format.kind = ChannelKind::Float;
  format.channelBytes = desc.x == 32 ? 4 : 2;
  if (desc.x == 8 && format.kind != ChannelKind::Float) format.channelBytes = 1;
  if (desc.y != 0) format.channels = desc.z != 0 ? 4 : 2;
  return format;
}

unsigned kindOf(TexelFormat format) {
  if (format.normalized) return kFirstNormalized + normalizedIndexOf(format);
  if (format.kind == ChannelKind::Float) return cudaChannelFormatKindFloat;
  return format.kind == ChannelKind::Signed ? cudaChannelFormatKindSigned
                                            : cudaChannelFormatKindUnsigned;
}

}  // namespace

TexelFormat texelFormatOf(const cudaChannelFormatDesc& desc) {
  const TexelFormat format = candidateFor(desc);
  const auto [x, y, z, w, kind] = channelFormatOf(format);
  require(desc.x == x && desc.y == y && desc.z == z && desc.w == w && desc.f == kind,
          Status::InvalidChannelDescriptor);
  return format;
}

cudaChannelFormatDesc channelFormatOf(TexelFormat format) {
  const auto bits = [format](unsigned channel) {
    return channel < format.channels ? static_cast<int>(format.channelBits()) : 0;
  };
  return {bits(0), bits(1), bits(2), bits(3), static_cast<cudaChannelFormatKind>(kindOf(format))};
}

}  // namespace ocelot::cuda

extern "C" cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                       cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}
