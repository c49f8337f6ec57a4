#include "ocelot/devices/nvidia/function.h"

#include <algorithm>
#include <array>
#include <boost/container/small_vector.hpp>

#include "ocelot/executive/loader/frame_layout.h"
#include "ocelot/trace/source.h"

namespace ocelot::nvidia {
namespace {

using executive::LaunchShape;

/// It points into itself.
struct LaunchConfig : CUlaunchConfig {
  LaunchConfig(const LaunchShape& shape, CUstream stream)
      : CUlaunchConfig{shape.grid.x,
                       shape.grid.y,
                       shape.grid.z,
                       shape.block.x,
                       shape.block.y,
                       shape.block.z,
                       static_cast<unsigned>(shape.dynamicSharedBytes),
                       stream} {
    if (const auto& cluster = shape.cluster) {
      add(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION).clusterDim = {cluster->x, cluster->y, cluster->z};
    }
    if (shape.cooperative) add(CU_LAUNCH_ATTRIBUTE_COOPERATIVE).cooperative = 1;
  }
  LaunchConfig(const LaunchConfig&) = delete;

  CUlaunchAttributeValue& add(CUlaunchAttributeID id) {
    attrs = attributes.data();
    attributes[numAttrs].id = id;
    return attributes[numAttrs++].value;
  }

  std::array<CUlaunchAttribute, 2> attributes = {};
};

}  // namespace

GpuFunction::GpuFunction(GpuDevice& device, std::shared_ptr<const void> owner, CUfunction handle,
                         std::string name, const ir::Function* source, std::string refusal)
    : device_(device),
      owner_(std::move(owner)),
      handle_(handle),
      refusal_(std::move(refusal)),
      info_{.name = std::move(name)} {
  if (source) {
    info_.parameters = executive::layOutParameters(*source);
    info_.tuning = source->tuning;
  } else {
    describeMachineCode();
  }
  executive::KernelResources& resources = info_.resources;
  resources.staticSharedBytes = attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  resources.constantBytes = attribute(CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES);
  resources.localBytes = attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
  for (const auto& [offset, bytes] : info_.parameters) resources.parameterBytes = offset + bytes;
  info_.registers = attribute(CU_FUNC_ATTRIBUTE_NUM_REGS);
  info_.architecture = attribute(CU_FUNC_ATTRIBUTE_PTX_VERSION);
  info_.threadLimit = attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  allowedSharedBytes_ = attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
}

void GpuFunction::describeMachineCode() {
  size_t offset = 0;
  size_t bytes = 0;
  while (driver.FuncGetParamInfo(handle_, info_.parameters.size(), &offset, &bytes) ==
         CUDA_SUCCESS) {
    info_.parameters.push_back({static_cast<uint32_t>(offset), static_cast<uint32_t>(bytes)});
  }
  if (const uint32_t width = attribute(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH); width != 0) {
    const uint32_t height = attribute(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT);
    const uint32_t depth = attribute(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH);
    info_.tuning.requiredCluster = {width, height, depth};
  }
  info_.tuning.explicitCluster = attribute(CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET) != 0;
}

int GpuFunction::attribute(CUfunction_attribute attribute) const {
  int value = 0;
  device_.check(driver.FuncGetAttribute(&value, attribute, handle_), "describe a kernel");
  return value;
}

/// What a launch depends on is left to `allow`, and the runtime gives each launch its cluster.
void GpuFunction::setAttribute(int attribute, int value) const {
  device_.enter();
  if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) {
    allow({.dynamicSharedBytes = static_cast<uint64_t>(value)});
  } else if (attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT ||
             attribute == CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE) {
    device_.check(
        driver.FuncSetAttribute(handle_, static_cast<CUfunction_attribute>(attribute), value));
  }
}

void GpuFunction::preferCache(int preference) const {
  device_.enter();
  device_.check(driver.FuncSetCacheConfig(handle_, static_cast<CUfunc_cache>(preference)));
}

/// The runtime has checked the shape against what the program has opted in to.
void GpuFunction::allow(const LaunchShape& shape) const {
  if (shape.dynamicSharedBytes > allowedSharedBytes_) {
    const std::lock_guard lock(allowing_);
    const uint64_t bytes = std::max<uint64_t>(shape.dynamicSharedBytes, allowedSharedBytes_);
    device_.check(driver.FuncSetAttribute(handle_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                          static_cast<int>(bytes)),
                  "give a kernel that much shared memory");
    allowedSharedBytes_ = bytes;
  }
  if (shape.cluster && shape.cluster->count() > executive::kPortableClusterBlocks) {
    device_.check(
        driver.FuncSetAttribute(handle_, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1),
        "allow a cluster of that size");
  }
}

std::optional<int> GpuFunction::residentBlocks(const LaunchShape& shape) const {
  int blocks = 0;
  device_.enter();
  device_.check(driver.OccupancyMaxActiveBlocksPerMultiprocessor(
      &blocks, handle_, static_cast<int>(shape.block.count()), shape.dynamicSharedBytes));
  return blocks;
}

std::optional<int> GpuFunction::residentClusters(const LaunchShape& shape) const {
  int clusters = 0;
  const LaunchConfig config(shape, nullptr);
  device_.enter();
  allow({.cluster = shape.cluster});
  device_.check(driver.OccupancyMaxActiveClusters(&clusters, handle_, &config));
  return clusters;
}

void GpuFunction::launch(executive::LaunchCommand& command, CUstream stream) const {
  if (!refusal_.empty()) fail(Status::NotSupported, refusal_);
  allow(command.shape);
  boost::container::small_vector<void*, 32> arguments;
  for (const executive::Slot& slot : info_.parameters) {
    arguments.push_back(command.parameters.data() + slot.offset);
  }
  const LaunchConfig config(command.shape, stream);
  const CUresult result = driver.LaunchKernelEx(&config, handle_, arguments.data(), nullptr);
  if (result != CUDA_SUCCESS) {
    device_.check(result, ("launch " + trace::demangle(info_.name)).c_str());
  }
}

}  // namespace ocelot::nvidia
