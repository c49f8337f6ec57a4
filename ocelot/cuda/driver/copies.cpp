// Copies and fills of linear memory, and copies of boxes, which may lie in arrays.

#include "ocelot/cuda/driver/api.h"
#include "ocelot/runtime/array.h"
#include "ocelot/runtime/transfers.h"

using namespace ocelot::cuda;
using namespace ocelot::runtime;

namespace {

constexpr Timing kSync = Timing::Synchronous;
constexpr Timing kAsync = Timing::Asynchronous;

Place onDevice(CUdeviceptr address) { return {.base = address, .mustBeKnown = true}; }
Place anywhere(uint64_t address) { return {.base = address}; }
Place onHost(const void* pointer) { return {.base = addressOf(pointer)}; }

CUresult copyRange(const Place& destination, const Place& source, size_t bytes,
                   CUstream stream = nullptr, Timing timing = kSync) {
  return driverCall([&] { copy(destination, source, {bytes}, handleOf(stream), timing); });
}

Place placeOf(CUmemorytype type, const void* host, CUdeviceptr device, CUarray array,
              Place geometry, const Extent& extent) {
  if (type == CU_MEMORYTYPE_ARRAY) {
    return objectOf<Array>(array)->box(geometry.x, geometry.y, geometry.z, extent);
  }
  require(type == CU_MEMORYTYPE_HOST || type == CU_MEMORYTYPE_DEVICE ||
          type == CU_MEMORYTYPE_UNIFIED);
  geometry.base = type == CU_MEMORYTYPE_HOST ? addressOf(host) : device;
  geometry.mustBeKnown = type == CU_MEMORYTYPE_DEVICE;
  return geometry;
}

/// For `CUDA_MEMCPY3D` and `CUDA_MEMCPY3D_PEER`.
template <typename Box>
std::pair<Place, Place> endsOf(const Box& b) {
  const Extent extent = {b.WidthInBytes, b.Height, b.Depth};
  return {placeOf(b.dstMemoryType, b.dstHost, b.dstDevice, b.dstArray,
                  {0, b.dstPitch, b.dstHeight, b.dstXInBytes, b.dstY, b.dstZ}, extent),
          placeOf(b.srcMemoryType, b.srcHost, b.srcDevice, b.srcArray,
                  {0, b.srcPitch, b.srcHeight, b.srcXInBytes, b.srcY, b.srcZ}, extent)};
}

template <typename Box>
CUresult copyBox(const Box* box, CUstream stream, Timing timing) {
  return driverCall([&] {
    const auto [to, from] = endsOf(deref(box));
    copy(to, from, {box->WidthInBytes, box->Height, box->Depth}, handleOf(stream), timing);
  });
}

CUresult copyRectangle(const CUDA_MEMCPY2D* r, CUstream stream, Timing timing) {
  if (!r) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  const CUDA_MEMCPY3D box{.srcXInBytes = r->srcXInBytes,
                          .srcY = r->srcY,
                          .srcMemoryType = r->srcMemoryType,
                          .srcHost = r->srcHost,
                          .srcDevice = r->srcDevice,
                          .srcArray = r->srcArray,
                          .srcPitch = r->srcPitch,
                          .dstXInBytes = r->dstXInBytes,
                          .dstY = r->dstY,
                          .dstMemoryType = r->dstMemoryType,
                          .dstHost = r->dstHost,
                          .dstDevice = r->dstDevice,
                          .dstArray = r->dstArray,
                          .dstPitch = r->dstPitch,
                          .WidthInBytes = r->WidthInBytes,
                          .Height = r->Height,
                          .Depth = 1};
  return copyBox(&box, stream, timing);
}

/// A synchronous copy between contexts follows the work of both, and precedes their later work.
CUresult betweenContexts(CUcontext to, CUcontext from, const std::function<CUresult()>& copy) {
  return driverCall([&] {
    contextOf(to)->legacyStream()->synchronize();
    contextOf(from)->legacyStream()->synchronize();
    check(copy());
    return cuStreamSynchronize(nullptr);
  });
}

template <typename Word>
CUresult fillRectangle(CUdeviceptr address, size_t pitch, Word value, size_t words, size_t rows,
                       CUstream stream, Timing timing) {
  return driverCall([&] {
    require(words <= SIZE_MAX / sizeof(Word));
    fill({.base = address, .pitch = pitch}, {words * sizeof(Word), rows}, value, sizeof(Word),
         handleOf(stream), timing);
  });
}

}  // namespace

std::pair<Place, Place> ocelot::cuda::placesOf(const CUDA_MEMCPY3D& box) { return endsOf(box); }

extern "C" {

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return copyRange(anywhere(to), anywhere(from), bytes);
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copyRange(anywhere(to), anywhere(from), bytes, stream, kAsync);
}

CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void* from, size_t bytes) {
  return copyRange(onDevice(to), onHost(from), bytes);
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  return copyRange(onDevice(to), onHost(from), bytes, stream, kAsync);
}

CUresult cuMemcpyDtoH_v2(void* to, CUdeviceptr from, size_t bytes) {
  return copyRange(onHost(to), onDevice(from), bytes);
}

CUresult cuMemcpyDtoHAsync_v2(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copyRange(onHost(to), onDevice(from), bytes, stream, kAsync);
}

CUresult cuMemcpyDtoD_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return copyRange(onDevice(to), onDevice(from), bytes);
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copyRange(onDevice(to), onDevice(from), bytes, stream, kAsync);
}

CUresult cuMemcpyPeer(CUdeviceptr to, CUcontext toContext, CUdeviceptr from, CUcontext fromContext,
                      size_t bytes) {
  return betweenContexts(toContext, fromContext, [&] { return cuMemcpyDtoD_v2(to, from, bytes); });
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext toContext, CUdeviceptr from,
                           CUcontext fromContext, size_t bytes, CUstream stream) {
  return driverCall([&] {
    contextOf(toContext);
    contextOf(fromContext);
    return cuMemcpyDtoDAsync_v2(to, from, bytes, stream);
  });
}

/// Each is made in stream order, with a pageable source read during the call, which satisfies
/// whichever order the attributes ask for.
CUresult cuMemcpyBatchAsync_v2(CUdeviceptr* to, CUdeviceptr* from, size_t* sizes, size_t count,
                               CUmemcpyAttributes* attributes, size_t* firstCopies,
                               size_t attributeCount, CUstream stream) {
  return driverCall([&] {
    require(streamOf(stream)->kind() != Stream::Kind::Legacy);
    require(to && from && sizes && attributes && attributeCount != 0 && attributeCount <= count &&
            deref(firstCopies) == 0);
    for (size_t i = 0; i < attributeCount; ++i) {
      require(attributes[i].srcAccessOrder >= CU_MEMCPY_SRC_ACCESS_ORDER_STREAM &&
              attributes[i].srcAccessOrder <= CU_MEMCPY_SRC_ACCESS_ORDER_ANY);
    }
    for (size_t i = 0; i < count; ++i) {
      check(cuMemcpyAsync(to[i], from[i], sizes[i], stream));
    }
  });
}

CUresult cuMemcpy2D_v2(const CUDA_MEMCPY2D* copy) { return copyRectangle(copy, nullptr, kSync); }

CUresult cuMemcpy2DUnaligned_v2(const CUDA_MEMCPY2D* copy) { return cuMemcpy2D_v2(copy); }

CUresult cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D* copy, CUstream stream) {
  return copyRectangle(copy, stream, kAsync);
}

CUresult cuMemcpy3D_v2(const CUDA_MEMCPY3D* copy) { return copyBox(copy, nullptr, kSync); }

CUresult cuMemcpy3DAsync_v2(const CUDA_MEMCPY3D* copy, CUstream stream) {
  return copyBox(copy, stream, kAsync);
}

CUresult cuMemcpy3DPeer(const CUDA_MEMCPY3D_PEER* copy) {
  if (!copy) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  return betweenContexts(copy->dstContext, copy->srcContext,
                         [&] { return copyBox(copy, nullptr, kSync); });
}

CUresult cuMemcpy3DPeerAsync(const CUDA_MEMCPY3D_PEER* copy, CUstream stream) {
  return copyBox(copy, stream, kAsync);
}

#define OCELOT_DEFINE_FILLS(bits, Word)                                                        \
  CUresult cuMemsetD##bits##_v2(CUdeviceptr to, Word value, size_t count) {                    \
    return fillRectangle(to, 0, value, count, 1, nullptr, kSync);                              \
  }                                                                                            \
  CUresult cuMemsetD##bits##Async(CUdeviceptr to, Word value, size_t count, CUstream stream) { \
    return fillRectangle(to, 0, value, count, 1, stream, kAsync);                              \
  }                                                                                            \
  CUresult cuMemsetD2D##bits##_v2(CUdeviceptr to, size_t pitch, Word value, size_t width,      \
                                  size_t height) {                                             \
    return fillRectangle(to, pitch, value, width, height, nullptr, kSync);                     \
  }                                                                                            \
  CUresult cuMemsetD2D##bits##Async(CUdeviceptr to, size_t pitch, Word value, size_t width,    \
                                    size_t height, CUstream stream) {                          \
    return fillRectangle(to, pitch, value, width, height, stream, kAsync);                     \
  }

OCELOT_DEFINE_FILLS(8, uint8_t)
OCELOT_DEFINE_FILLS(16, uint16_t)
OCELOT_DEFINE_FILLS(32, uint32_t)

}  // extern "C"
