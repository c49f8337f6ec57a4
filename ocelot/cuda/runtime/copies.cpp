// Copies and fills of linear memory and of variables.

#include "ocelot/cuda/runtime/api.h"
#include "ocelot/runtime/registry.h"

using namespace ocelot::cuda;
using namespace ocelot::runtime;

namespace ocelot::cuda {

void applyCopyKind(cudaMemcpyKind kind, Place& destination, Place& source) {
  require(static_cast<unsigned>(kind) <= cudaMemcpyDefault, Status::InvalidCopyDirection);
  destination.mustBeKnown = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
  source.mustBeKnown = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
}

const void* inVariable(const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind,
                       cudaMemcpyKind wrongKind) {
  const auto& variable = Registry::instance().variableFor(symbol, *usableContext());
  require(offset <= variable.bytes() && bytes <= variable.bytes() - offset);
  require(kind != wrongKind && kind != cudaMemcpyHostToHost, Status::InvalidCopyDirection);
  return reinterpret_cast<const void*>(variable.address() + offset);
}

}  // namespace ocelot::cuda

namespace {

cudaError_t copyByKind(Place to, Place from, const Extent& extent, cudaMemcpyKind kind,
                       Order order = {}) {
  return contextCall([&] {
    if (!extent.empty()) {
      applyCopyKind(kind, to, from);
    }
    copy(to, from, extent, streamIn(order), timingOf(order));
  });
}

cudaError_t copyRows(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width,
                     size_t height, cudaMemcpyKind kind, Order order = {}) {
  return copyByKind({addressOf(to), toPitch}, {addressOf(from), fromPitch}, {width, height}, kind,
                    order);
}

Extent extentOf(const cudaExtent& extent) { return {extent.width, extent.height, extent.depth}; }

cudaError_t copyVolume(const cudaMemcpy3DParms* copy, Order order) {
  return contextCall([&] {
    if (deref(copy).srcArray || copy->dstArray) {
      return copyWithArray(*copy, order);
    }
    return copyByKind(pitchedPlace(copy->dstPtr, copy->dstPos),
                      pitchedPlace(copy->srcPtr, copy->srcPos), extentOf(copy->extent), copy->kind,
                      order);
  });
}

cudaError_t copyVolumeToPeer(const cudaMemcpy3DPeerParms* peer, Order order) {
  return contextCall([&] {
    for (const int device : {deref(peer).srcDevice, peer->dstDevice}) {
      const auto context = deviceOf(device).usePrimary();
      if (!order) {
        context->legacyStream()->synchronize();
      }
    }
    const cudaMemcpy3DParms copy{
        peer->srcArray, peer->srcPos, peer->srcPtr, peer->dstArray,
        peer->dstPos,   peer->dstPtr, peer->extent, cudaMemcpyDeviceToDevice};
    check(copyVolume(&copy, order));
    return order ? CUDA_SUCCESS : cuStreamSynchronize(nullptr);
  });
}

const ocelot::executive::Memory& variableFor(const void* symbol) {
  return Registry::instance().variableFor(symbol, *usableContext());
}

/// A copy of no bytes succeeds whatever its symbol.
Place placeInVariable(const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind,
                      cudaMemcpyKind wrongKind) {
  return {bytes == 0 ? 0 : addressOf(inVariable(symbol, bytes, offset, kind, wrongKind))};
}

cudaError_t copyToVariable(const void* symbol, const void* from, size_t bytes, size_t offset,
                           cudaMemcpyKind kind, Order order = {}) {
  return contextCall([&] {
    return copyByKind(placeInVariable(symbol, bytes, offset, kind, cudaMemcpyDeviceToHost),
                      {addressOf(from)}, {bytes}, kind, order);
  });
}

cudaError_t copyFromVariable(void* to, const void* symbol, size_t bytes, size_t offset,
                             cudaMemcpyKind kind, Order order = {}) {
  return contextCall([&] {
    return copyByKind({addressOf(to)},
                      placeInVariable(symbol, bytes, offset, kind, cudaMemcpyHostToDevice), {bytes},
                      kind, order);
  });
}

cudaError_t setBytes(const Place& to, int value, const Extent& extent, Order order = {}) {
  return contextCall(
      [&] { fill(to, extent, static_cast<uint8_t>(value), 1, streamIn(order), timingOf(order)); });
}

}  // namespace

extern "C" {

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return copyByKind({addressOf(to)}, {addressOf(from)}, {bytes}, kind);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return copyByKind({addressOf(to)}, {addressOf(from)}, {bytes}, kind, stream);
}

cudaError_t cudaMemcpyBatchAsync(void* const* to, const void* const* from, const size_t* sizes,
                                 size_t count, cudaMemcpyAttributes* attributes,
                                 size_t* firstCopies, size_t attributeCount, cudaStream_t stream) {
  return contextCall([&] {
    return cuMemcpyBatchAsync_v2(
        driverForm<CUdeviceptr*>(const_cast<void**>(to)),
        driverForm<CUdeviceptr*>(const_cast<const void**>(from)), const_cast<size_t*>(sizes), count,
        driverForm<CUmemcpyAttributes*>(attributes), firstCopies, attributeCount, stream);
  });
}

cudaError_t cudaMemcpy2D(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width,
                         size_t height, cudaMemcpyKind kind) {
  return copyRows(to, toPitch, from, fromPitch, width, height, kind);
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t toPitch, const void* from, size_t fromPitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return copyRows(to, toPitch, from, fromPitch, width, height, kind, stream);
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* copy) { return copyVolume(copy, {}); }

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t stream) {
  return copyVolume(copy, stream);
}

cudaError_t cudaMemcpyPeer(void* to, int toDevice, const void* from, int fromDevice, size_t bytes) {
  return contextCall([&] {
    return cuMemcpyPeer(addressOf(to), primaryOf(toDevice), addressOf(from), primaryOf(fromDevice),
                        bytes);
  });
}

cudaError_t cudaMemcpyPeerAsync(void* to, int toDevice, const void* from, int fromDevice,
                                size_t bytes, cudaStream_t stream) {
  return contextCall([&] {
    return cuMemcpyPeerAsync(addressOf(to), primaryOf(toDevice), addressOf(from),
                             primaryOf(fromDevice), bytes, stream);
  });
}

cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms* copy) {
  return copyVolumeToPeer(copy, {});
}

cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms* copy, cudaStream_t stream) {
  return copyVolumeToPeer(copy, stream);
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
  return copyToVariable(symbol, from, bytes, offset, kind);
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return copyToVariable(symbol, from, bytes, offset, kind, stream);
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind) {
  return copyFromVariable(to, symbol, bytes, offset, kind);
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return copyFromVariable(to, symbol, bytes, offset, kind, stream);
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return contextCall([&] { store(deref(pointer), variableFor(symbol).address()); });
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  return contextCall([&] { deref(bytes) = variableFor(symbol).bytes(); });
}

cudaError_t cudaMemset(void* to, int value, size_t bytes) {
  return setBytes({addressOf(to)}, value, {bytes});
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  return setBytes({addressOf(to)}, value, {bytes}, stream);
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return setBytes({addressOf(to), pitch}, value, {width, height});
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
  return setBytes({addressOf(to), pitch}, value, {width, height}, stream);
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
  return setBytes(pitchedPlace(to), value, extentOf(extent));
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent,
                              cudaStream_t stream) {
  return setBytes(pitchedPlace(to), value, extentOf(extent), stream);
}

}  // extern "C"
