// What the harness needs of a device. cuda_device.cpp defines it with CUDA's runtime, and the
// benchmark a second time with OpenCL. Failures are exceptions.
#pragma once

#include <cstddef>

namespace ocelot::workloads::device {

/// Makes the context, so that the first launch does not have to.
void open();

void* allocate(size_t bytes);
void release(void* memory);
void upload(void* to, const void* from, size_t bytes);
void download(void* to, const void* from, size_t bytes);
void copy(void* to, const void* from, size_t bytes);
void clear(void* memory, size_t bytes);

/// Waits for all work, and reports a launch that failed.
void synchronize();

using Texture = unsigned long long;

/// Reads are interpolated, with coordinates in texels, clamped to the edge.
Texture makeTexture(const float* texels, int width, int height);
void destroyTexture(Texture texture);

}  // namespace ocelot::workloads::device
