// Launches, and how many blocks of one would fit.

#include <algorithm>
#include "ocelot/cuda/driver/api.h"
#include "ocelot/runtime/launch.h"

using namespace ocelot::cuda;
using namespace ocelot::runtime;

using ocelot::executive::DeviceAttribute;

Arguments ocelot::cuda::argumentsOf(void** addresses, void** extra) {
  if (!extra) {
    return addresses;
  }
  require(addresses == nullptr);
  const std::byte* buffer = nullptr;
  size_t bytes = 0;
  for (; extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) {
      buffer = static_cast<const std::byte*>(extra[1]);
    } else {
      require(extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE);
      bytes = deref(static_cast<const size_t*>(extra[1]));
    }
  }
  return std::span(buffer, buffer ? bytes : 0);
}

namespace {

struct ExtendedLaunch {
  LaunchShape shape;
  /// To be signalled at some time during the kernel, for which its end will do.
  std::vector<CUevent> events;
};

ExtendedLaunch readLaunchConfig(const CUlaunchConfig& config) {
  ExtendedLaunch result{{.grid = {config.gridDimX, config.gridDimY, config.gridDimZ},
                         .block = {config.blockDimX, config.blockDimY, config.blockDimZ},
                         .dynamicSharedBytes = config.sharedMemBytes}};
  require(config.attrs || config.numAttrs == 0);
  for (const CUlaunchAttribute& attribute : std::span(config.attrs, config.numAttrs)) {
    const CUlaunchAttributeValue& value = attribute.value;
    switch (attribute.id) {
      case CU_LAUNCH_ATTRIBUTE_COOPERATIVE:
        result.shape.cooperative = value.cooperative != 0;
        break;
      case CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION:
        if (const auto [x, y, z] = value.clusterDim; (x | y | z) != 0) {
          result.shape.cluster = {x, y, z};
        }
        break;
      case CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT:
        result.events.push_back(value.programmaticEvent.event);
        break;
      case CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT:
        result.events.push_back(value.launchCompletionEvent.event);
        break;
      case CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE:
        if (value.deviceUpdatableKernelNode.deviceUpdatable) {
          fail(reportUnsupported("a device-updatable kernel node"));
        }
        break;
      default:
        // The others are hints, or allow an overlap with the previous kernel that need not happen.
        require(static_cast<unsigned>(attribute.id) < CU_LAUNCH_ATTRIBUTE_MAX);
    }
  }
  return result;
}

}  // namespace

extern "C" {

CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ,
                        unsigned blockX, unsigned blockY, unsigned blockZ, unsigned sharedBytes,
                        CUstream stream, void** arguments, void** extra) {
  return driverCall([&] {
    launch(handleOf(function), {{gridX, gridY, gridZ}, {blockX, blockY, blockZ}, {}, sharedBytes},
           argumentsOf(arguments, extra), handleOf(stream));
  });
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned gridX, unsigned gridY,
                                   unsigned gridZ, unsigned blockX, unsigned blockY,
                                   unsigned blockZ, unsigned sharedBytes, CUstream stream,
                                   void** arguments) {
  return driverCall([&] {
    launch(handleOf(function),
           {{gridX, gridY, gridZ}, {blockX, blockY, blockZ}, {}, sharedBytes, true}, arguments,
           handleOf(stream));
  });
}

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** arguments,
                          void** extra) {
  return driverCall([&] {
    const ExtendedLaunch extended = readLaunchConfig(deref(config));
    launch(handleOf(function), extended.shape, argumentsOf(arguments, extra),
           handleOf(config->hStream));
    for (CUevent event : extended.events) {
      check(cuEventRecord(event, config->hStream));
    }
  });
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, CUfunction function,
                                                              int threads, size_t sharedBytes,
                                                              unsigned flags) {
  return driverCall([&] {
    require(threads > 0 && flags <= CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE);
    deref(blocks) = blocksPerMultiprocessor(*functionOf(function), threads, sharedBytes);
  });
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction function, int threads,
                                                     size_t sharedBytes) {
  return cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads,
                                                              sharedBytes, 0);
}

CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(int* gridBlocks, int* blockThreads,
                                                   CUfunction handle, CUoccupancyB2DSize sharedFor,
                                                   size_t sharedBytes, int limit, unsigned flags) {
  return driverCall([&] {
    const auto function = functionOf(handle);
    require(limit >= 0 && flags <= CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE);
    const int warp = function->deviceProperties()[DeviceAttribute::WarpSize];
    const int most = std::min(function->maxThreadsPerBlock(), limit == 0 ? INT32_MAX : limit);
    deref(gridBlocks) = deref(blockThreads) = 0;
    for (int threads = most; threads > 0; threads = (threads - 1) / warp * warp) {
      const int blocks =
          blocksPerDevice(*function, threads, sharedFor ? sharedFor(threads) : sharedBytes);
      if (blocks * threads > *gridBlocks * *blockThreads) {
        *gridBlocks = blocks;
        *blockThreads = threads;
      }
    }
  });
}

CUresult cuOccupancyMaxPotentialBlockSize(int* gridBlocks, int* blockThreads, CUfunction function,
                                          CUoccupancyB2DSize sharedFor, size_t sharedBytes,
                                          int limit) {
  return cuOccupancyMaxPotentialBlockSizeWithFlags(gridBlocks, blockThreads, function, sharedFor,
                                                   sharedBytes, limit, 0);
}

CUresult cuOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, CUfunction handle, int blocks,
                                                 int threads) {
  return driverCall([&] {
    const auto function = functionOf(handle);
    require(blocks > 0 && threads > 0 && blocksPerMultiprocessor(*function, threads, 0) >= blocks);
    size_t fits = 0;
    for (size_t step = size_t{1} << 20; step != 0; step /= 2) {
      fits += blocksPerMultiprocessor(*function, threads, fits + step) >= blocks ? step : 0;
    }
    deref(bytes) = fits;
  });
}

CUresult cuOccupancyMaxPotentialClusterSize(int* blocks, CUfunction handle,
                                            const CUlaunchConfig* config) {
  return driverCall([&] {
    const auto function = functionOf(handle);
    require(config != nullptr);
    const auto required = clusterOf(*function, {});
    deref(blocks) = static_cast<int>(required ? required->count() : maxClusterBlocks(*function));
  });
}

CUresult cuOccupancyMaxActiveClusters(int* clusters, CUfunction handle,
                                      const CUlaunchConfig* config) {
  return driverCall([&] {
    const auto function = functionOf(handle);
    LaunchShape shape = readLaunchConfig(deref(config)).shape;
    const auto cluster = shape.cluster = clusterOf(*function, shape);
    require(cluster && cluster->count() != 0 && cluster->count() <= maxClusterBlocks(*function),
            Status::InvalidClusterSize);
    const int blocks = blocksPerDevice(*function, shape.block.count(), shape.dynamicSharedBytes);
    deref(clusters) = blocks == 0 ? 0
                                  : function->code()->residentClusters(shape).value_or(
                                        blocks / static_cast<int>(cluster->count()));
  });
}

}  // extern "C"
