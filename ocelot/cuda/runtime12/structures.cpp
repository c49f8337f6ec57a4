// Functions that take a structure to which CUDA 13 has added fields at the end.

#include "ocelot/cuda/runtime12/api.h"

namespace {

/// A copy of a program's structure with zeroes after it, to pass as CUDA 13's. Null stays null.
template <typename T>
class Lengthened {
 public:
  explicit Lengthened(const T* original) : isNull_(!original), copy_{original ? *original : T{}} {}

  T* get() { return isNull_ ? nullptr : &copy_.fields; }

 private:
  bool isNull_;
  struct {
    T fields;
    /// None has grown by more.
    std::byte added[80] = {};
  } copy_;
};

/// For a structure that `call` fills.
template <typename T, typename Call>
cudaError_t fillShort(T* result, const Call& call) {
  Lengthened<T> whole(result);
  const cudaError_t error = call(whole.get());
  if (result) {
    *result = *whole.get();
  }
  return error;
}

}  // namespace

extern "C" {

decltype(cudaPointerGetAttributes) ocelot_13_cudaPointerGetAttributes;
decltype(cudaCreateTextureObject) ocelot_13_cudaCreateTextureObject;
decltype(cudaCreateSurfaceObject) ocelot_13_cudaCreateSurfaceObject;
decltype(cudaGetTextureObjectResourceDesc) ocelot_13_cudaGetTextureObjectResourceDesc;
decltype(cudaGetTextureObjectResourceViewDesc) ocelot_13_cudaGetTextureObjectResourceViewDesc;
decltype(cudaGetSurfaceObjectResourceDesc) ocelot_13_cudaGetSurfaceObjectResourceDesc;

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return fillShort(attributes,
                   [&](auto* whole) { return ocelot_13_cudaPointerGetAttributes(whole, pointer); });
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampler,
                                    const cudaResourceViewDesc* view) {
  return ocelot_13_cudaCreateTextureObject(texture, Lengthened(resource).get(), sampler,
                                           Lengthened(view).get());
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* surface,
                                    const cudaResourceDesc* resource) {
  return ocelot_13_cudaCreateSurfaceObject(surface, Lengthened(resource).get());
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* desc, cudaTextureObject_t texture) {
  return fillShort(desc, [&](auto* whole) {
    return ocelot_13_cudaGetTextureObjectResourceDesc(whole, texture);
  });
}

cudaError_t cudaGetTextureObjectResourceViewDesc(cudaResourceViewDesc* desc,
                                                 cudaTextureObject_t texture) {
  return fillShort(desc, [&](auto* whole) {
    return ocelot_13_cudaGetTextureObjectResourceViewDesc(whole, texture);
  });
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* desc, cudaSurfaceObject_t surface) {
  return fillShort(desc, [&](auto* whole) {
    return ocelot_13_cudaGetSurfaceObjectResourceDesc(whole, surface);
  });
}

}  // extern "C"
