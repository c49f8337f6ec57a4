// Copies to, from and between arrays.

#include "ocelot/cuda/runtime/api.h"
#include "ocelot/runtime/array.h"

using namespace ocelot::cuda;
using namespace ocelot::runtime;

namespace {

/// One end of a copy: in an array, or else in linear memory.
struct End {
  Place place;
  bool isArray = false;
};

End inBox(cudaArray_const_t array, const cudaPos& at, const Extent& extent) {
  return {objectOf<Array>(array)->box(at.x, at.y, at.z, extent), true};
}

End inRun(cudaArray_const_t array, size_t x, size_t y, size_t bytes) {
  return {objectOf<Array>(array)->run(x, y, bytes), true};
}

End inMemory(const void* pointer, size_t pitch = 0) { return {{addressOf(pointer), pitch}}; }

void copyEnds(End to, End from, const Extent& extent, cudaMemcpyKind kind, Order order) {
  if (!extent.empty()) {
    applyCopyKind(kind, to.place, from.place);
    const auto agrees = [](const End& end) { return !end.isArray || end.place.mustBeKnown; };
    require(kind == cudaMemcpyDefault || (agrees(to) && agrees(from)),
            Status::InvalidCopyDirection);
  }
  copy(to.place, from.place, extent, streamIn(order), timingOf(order));
}

cudaError_t rowsToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch,
                        const Extent& extent, cudaMemcpyKind kind, Order order = {}) {
  return contextCall(
      [&] { copyEnds(inBox(to, {x, y}, extent), inMemory(from, pitch), extent, kind, order); });
}

cudaError_t rowsFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y,
                          const Extent& extent, cudaMemcpyKind kind, Order order = {}) {
  return contextCall(
      [&] { copyEnds(inMemory(to, pitch), inBox(from, {x, y}, extent), extent, kind, order); });
}

cudaError_t runToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes,
                       cudaMemcpyKind kind, Order order = {}) {
  return contextCall(
      [&] { copyEnds(inRun(to, x, y, bytes), inMemory(from), {bytes}, kind, order); });
}

cudaError_t runFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                         cudaMemcpyKind kind, Order order = {}) {
  return contextCall(
      [&] { copyEnds(inMemory(to), inRun(from, x, y, bytes), {bytes}, kind, order); });
}

}  // namespace

cudaError_t ocelot::cuda::copyWithArray(const cudaMemcpy3DParms& copy, Order order) {
  return contextCall([&] {
    // Widths and positions within an array count its texels.
    const auto texelBytes = [](cudaArray_t array) {
      return objectOf<Array>(array)->shape().format.bytes();
    };
    const size_t unit = texelBytes(copy.srcArray != nullptr ? copy.srcArray : copy.dstArray);
    const auto inBytes = [unit](size_t texels) {
      require(texels <= SIZE_MAX / unit);
      return texels * unit;
    };
    const Extent extent = {inBytes(copy.extent.width), copy.extent.height, copy.extent.depth};
    const auto endOf = [&](cudaArray_t array, const cudaPitchedPtr& memory, const cudaPos& at) {
      if (array == nullptr) return End{pitchedPlace(memory, at)};
      require(memory.ptr == nullptr && texelBytes(array) == unit);
      return inBox(array, {inBytes(at.x), at.y, at.z}, extent);
    };
    copyEnds(endOf(copy.dstArray, copy.dstPtr, copy.dstPos),
             endOf(copy.srcArray, copy.srcPtr, copy.srcPos), extent, copy.kind, order);
  });
}

extern "C" {

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch,
                                size_t width, size_t height, cudaMemcpyKind kind) {
  return rowsToArray(to, x, y, from, pitch, {width, height}, kind);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from,
                                     size_t pitch, size_t width, size_t height, cudaMemcpyKind kind,
                                     cudaStream_t stream) {
  return rowsToArray(to, x, y, from, pitch, {width, height}, kind, stream);
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t height, cudaMemcpyKind kind) {
  return rowsFromArray(to, pitch, from, x, y, {width, height}, kind);
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                       size_t y, size_t width, size_t height, cudaMemcpyKind kind,
                                       cudaStream_t stream) {
  return rowsFromArray(to, pitch, from, x, y, {width, height}, kind, stream);
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t toX, size_t toY, cudaArray_const_t from,
                                     size_t fromX, size_t fromY, size_t width, size_t height,
                                     cudaMemcpyKind kind) {
  return contextCall([&] {
    const Extent extent = {width, height};
    copyEnds(inBox(to, {toX, toY}, extent), inBox(from, {fromX, fromY}, extent), extent, kind, {});
  });
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes,
                              cudaMemcpyKind kind) {
  return runToArray(to, x, y, from, bytes, kind);
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from,
                                   size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return runToArray(to, x, y, from, bytes, kind, stream);
}

cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                cudaMemcpyKind kind) {
  return runFromArray(to, from, x, y, bytes, kind);
}

cudaError_t cudaMemcpyFromArrayAsync(void* to, cudaArray_const_t from, size_t x, size_t y,
                                     size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return runFromArray(to, from, x, y, bytes, kind, stream);
}

cudaError_t cudaMemcpyArrayToArray(cudaArray_t to, size_t toX, size_t toY, cudaArray_const_t from,
                                   size_t fromX, size_t fromY, size_t bytes, cudaMemcpyKind kind) {
  return contextCall([&] {
    copyEnds(inRun(to, toX, toY, bytes), inRun(from, fromX, fromY, bytes), {bytes}, kind, {});
  });
}

}  // extern "C"
