#pragma once

#include "ocelot/cuda/driver/texture_forms.h"
#include "ocelot/cuda/runtime/api.h"

namespace ocelot::cuda {

/// Throws `Status::InvalidChannelDescriptor`.
TexelFormat texelFormatOf(const cudaChannelFormatDesc& desc);
cudaChannelFormatDesc channelFormatOf(TexelFormat format);

}  // namespace ocelot::cuda
