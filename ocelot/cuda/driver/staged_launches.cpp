// The launch calls of CUDA 3, which set a shape and arguments on the function beforehand.

#include <cstring>
#include "ocelot/cuda/driver/api.h"
#include "ocelot/runtime/launch.h"

using namespace ocelot::cuda;
using namespace ocelot::runtime;

namespace {

constexpr size_t kMaxStagedParameterBytes = 4096;

template <typename Change>
CUresult stage(CUfunction function, const Change& change) {
  return driverCall([&] { change(objectOf<Function>(function)->staged); });
}

}  // namespace

extern "C" {

CUresult cuFuncSetBlockShape(CUfunction function, int x, int y, int z) {
  return stage(function, [&](StagedLaunch& next) {
    require(x > 0 && y > 0 && z > 0);
    next.shape.block = {static_cast<uint32_t>(x), static_cast<uint32_t>(y),
                        static_cast<uint32_t>(z)};
  });
}

CUresult cuFuncSetSharedSize(CUfunction function, unsigned bytes) {
  return stage(function, [&](StagedLaunch& next) { next.shape.dynamicSharedBytes = bytes; });
}

CUresult cuParamSetSize(CUfunction function, unsigned bytes) {
  return stage(function, [&](StagedLaunch& next) {
    require(bytes <= kMaxStagedParameterBytes);
    next.parameterBytes = bytes;
  });
}

CUresult cuParamSetv(CUfunction function, int offset, void* value, unsigned bytes) {
  return stage(function, [&](StagedLaunch& next) {
    require(value && offset >= 0 && size_t{bytes} + offset <= kMaxStagedParameterBytes);
    next.parameters.resize(kMaxStagedParameterBytes);
    std::memcpy(next.parameters.data() + offset, value, bytes);
  });
}

CUresult cuParamSeti(CUfunction function, int offset, unsigned value) {
  return cuParamSetv(function, offset, &value, sizeof value);
}

CUresult cuParamSetf(CUfunction function, int offset, float value) {
  return cuParamSetv(function, offset, &value, sizeof value);
}

CUresult cuLaunchGridAsync(CUfunction function, int width, int height, CUstream stream) {
  return stage(function, [&](StagedLaunch& next) {
    next.shape.grid = {static_cast<uint32_t>(width), static_cast<uint32_t>(height)};
    next.parameters.resize(kMaxStagedParameterBytes);
    launch(handleOf(function), next.shape,
           std::span<const std::byte>(next.parameters).first(next.parameterBytes),
           handleOf(stream));
  });
}

CUresult cuLaunchGrid(CUfunction function, int width, int height) {
  return cuLaunchGridAsync(function, width, height, nullptr);
}

CUresult cuLaunch(CUfunction function) { return cuLaunchGrid(function, 1, 1); }

}  // extern "C"
