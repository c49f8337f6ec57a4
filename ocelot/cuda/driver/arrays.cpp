// Arrays, mipmapped arrays, and copies of a run of bytes to and from them.

#include "ocelot/cuda/driver/texture_forms.h"
#include "ocelot/runtime/array.h"

using namespace ocelot::cuda;
using namespace ocelot::runtime;

namespace {

ArrayShape shapeOf(const CUDA_ARRAY3D_DESCRIPTOR& desc) {
  return {texelFormatOf(desc.Format, desc.NumChannels), desc.Width, desc.Height, desc.Depth,
          desc.Flags};
}

Place inArray(CUarray handle, size_t offset, size_t bytes) {
  const auto array = objectOf<Array>(handle);
  const uint64_t pitch = array->image().pitch;
  return array->run(offset % pitch, offset / pitch, bytes);
}

}  // namespace

extern "C" {

CUresult cuArray3DCreate_v2(CUarray* array, const CUDA_ARRAY3D_DESCRIPTOR* desc) {
  return driverCall([&] {
    CUarray& result = deref(array);
    store(result, Array::create(*usableContext(), shapeOf(deref(desc))));
  });
}

CUresult cuArrayCreate_v2(CUarray* array, const CUDA_ARRAY_DESCRIPTOR* desc) {
  return driverCall([&] {
    const CUDA_ARRAY_DESCRIPTOR& plane = deref(desc);
    const CUDA_ARRAY3D_DESCRIPTOR volume{plane.Width, plane.Height, 0, plane.Format,
                                         plane.NumChannels};
    return cuArray3DCreate_v2(array, &volume);
  });
}

CUresult cuArray3DGetDescriptor_v2(CUDA_ARRAY3D_DESCRIPTOR* desc, CUarray array) {
  return driverCall([&] {
    const ArrayShape shape = objectOf<Array>(array)->shape();
    deref(desc) = {shape.width,           shape.height, shape.depth, arrayFormatOf(shape.format),
                   shape.format.channels, shape.flags};
  });
}

CUresult cuArrayGetDescriptor_v2(CUDA_ARRAY_DESCRIPTOR* desc, CUarray array) {
  return driverCall([&] {
    const ArrayShape shape = objectOf<Array>(array)->shape();
    require(shape.depth == 0);
    deref(desc) = {shape.width, shape.height, arrayFormatOf(shape.format), shape.format.channels};
  });
}

CUresult cuArrayDestroy(CUarray array) {
  return driverCall([&] { Array::destroy(*usableContext(), handleOf(array)); });
}

CUresult cuMipmappedArrayCreate(CUmipmappedArray* array, const CUDA_ARRAY3D_DESCRIPTOR* desc,
                                unsigned levels) {
  return driverCall([&] {
    CUmipmappedArray& result = deref(array);
    store(result, MipmappedArray::create(*usableContext(), shapeOf(deref(desc)), levels));
  });
}

CUresult cuMipmappedArrayGetLevel(CUarray* array, CUmipmappedArray mipmapped, unsigned level) {
  return driverCall(
      [&] { store(deref(array), objectOf<MipmappedArray>(mipmapped)->level(level).handle()); });
}

CUresult cuMipmappedArrayDestroy(CUmipmappedArray array) {
  return driverCall([&] { MipmappedArray::destroy(*usableContext(), handleOf(array)); });
}

CUresult cuMemcpyHtoA_v2(CUarray to, size_t offset, const void* from, size_t bytes) {
  return driverCall([&] { copy(inArray(to, offset, bytes), {addressOf(from)}, {bytes}); });
}

CUresult cuMemcpyHtoAAsync_v2(CUarray to, size_t offset, const void* from, size_t bytes,
                              CUstream stream) {
  return driverCall([&] {
    copy(inArray(to, offset, bytes), {addressOf(from)}, {bytes}, handleOf(stream),
         Timing::Asynchronous);
  });
}

CUresult cuMemcpyAtoH_v2(void* to, CUarray from, size_t offset, size_t bytes) {
  return driverCall([&] { copy({addressOf(to)}, inArray(from, offset, bytes), {bytes}); });
}

CUresult cuMemcpyAtoHAsync_v2(void* to, CUarray from, size_t offset, size_t bytes,
                              CUstream stream) {
  return driverCall([&] {
    copy({addressOf(to)}, inArray(from, offset, bytes), {bytes}, handleOf(stream),
         Timing::Asynchronous);
  });
}

CUresult cuMemcpyDtoA_v2(CUarray to, size_t offset, CUdeviceptr from, size_t bytes) {
  return driverCall([&] { return cuMemcpyDtoD_v2(inArray(to, offset, bytes).base, from, bytes); });
}

CUresult cuMemcpyAtoD_v2(CUdeviceptr to, CUarray from, size_t offset, size_t bytes) {
  return driverCall([&] { return cuMemcpyDtoD_v2(to, inArray(from, offset, bytes).base, bytes); });
}

CUresult cuMemcpyAtoA_v2(CUarray to, size_t toOffset, CUarray from, size_t fromOffset,
                         size_t bytes) {
  return driverCall(
      [&] { copy(inArray(to, toOffset, bytes), inArray(from, fromOffset, bytes), {bytes}); });
}

}  // extern "C"
