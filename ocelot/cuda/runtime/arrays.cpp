// Arrays and mipmapped arrays.

#include "ocelot/cuda/runtime/channel_formats.h"
#include "ocelot/runtime/array.h"

using namespace ocelot::cuda;
using namespace ocelot::runtime;

namespace {

ArrayShape shapeOf(const cudaChannelFormatDesc* format, const cudaExtent& extent, unsigned flags) {
  return {texelFormatOf(deref(format)), extent.width, extent.height, extent.depth, flags};
}

}  // namespace

extern "C" {

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format,
                              cudaExtent extent, unsigned flags) {
  return contextCall([&] {
    cudaArray_t& result = deref(array);
    store(result, Array::create(*usableContext(), shapeOf(format, extent, flags)));
  });
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width,
                            size_t height, unsigned flags) {
  return cudaMalloc3DArray(array, format, {width, height, 0}, flags);
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return contextCall([&] {
    if (array != nullptr) Array::destroy(*usableContext(), handleOf(array));
  });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags,
                             cudaArray_t array) {
  return contextCall([&] {
    const ArrayShape shape = objectOf<Array>(array)->shape();
    if (format != nullptr) *format = channelFormatOf(shape.format);
    if (extent != nullptr) *extent = {shape.width, shape.height, shape.depth};
    if (flags != nullptr) *flags = shape.flags;
  });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
  return contextCall(
      [&] { deref(format) = channelFormatOf(objectOf<Array>(array)->shape().format); });
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t* array,
                                     const cudaChannelFormatDesc* format, cudaExtent extent,
                                     unsigned levels, unsigned flags) {
  return contextCall([&] {
    cudaMipmappedArray_t& result = deref(array);
    store(result, MipmappedArray::create(*usableContext(), shapeOf(format, extent, flags), levels));
  });
}

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t* array, cudaMipmappedArray_const_t mipmapped,
                                       unsigned level) {
  return contextCall(
      [&] { store(deref(array), objectOf<MipmappedArray>(mipmapped)->level(level).handle()); });
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t array) {
  return contextCall([&] {
    if (array != nullptr) MipmappedArray::destroy(*usableContext(), handleOf(array));
  });
}

}  // extern "C"
