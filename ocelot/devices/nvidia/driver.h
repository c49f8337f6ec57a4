#pragma once

#include <cudaTypedefs.h>

#include <string>

#include "ocelot/executive/status.h"

namespace ocelot::nvidia {

using executive::fail;
using executive::require;
using executive::Status;

/// Each function that is used, without its "cu", and the version of CUDA whose signature it has.
#define OCELOT_DRIVER_FUNCTIONS(X)                   \
  X(Array3DCreate, 3020)                             \
  X(ArrayDestroy, 2000)                              \
  X(CtxCreate, 3020)                                 \
  X(CtxDestroy, 4000)                                \
  X(CtxDisablePeerAccess, 4000)                      \
  X(CtxEnablePeerAccess, 4000)                       \
  X(CtxGetLimit, 3010)                               \
  X(CtxSetCurrent, 4000)                             \
  X(CtxSetLimit, 3010)                               \
  X(CtxSynchronize, 2000)                            \
  X(DeviceCanAccessPeer, 4000)                       \
  X(DeviceGet, 2000)                                 \
  X(DeviceGetAttribute, 2000)                        \
  X(DeviceGetCount, 2000)                            \
  X(DeviceGetName, 2000)                             \
  X(DeviceGetUuid, 11040)                            \
  X(DeviceTotalMem, 3020)                            \
  X(EventCreate, 2000)                               \
  X(EventElapsedTime, 2000)                          \
  X(EventQuery, 2000)                                \
  X(EventRecord, 2000)                               \
  X(EventSynchronize, 2000)                          \
  X(FuncGetAttribute, 2020)                          \
  X(FuncGetParamInfo, 12040)                         \
  X(FuncSetAttribute, 9000)                          \
  X(FuncSetCacheConfig, 3000)                        \
  X(GetErrorString, 6000)                            \
  X(GraphDestroy, 10000)                             \
  X(GraphExecDestroy, 10000)                         \
  X(GraphInstantiateWithFlags, 11040)                \
  X(GraphLaunch, 10000)                              \
  X(Init, 2000)                                      \
  X(IpcCloseMemHandle, 4010)                         \
  X(IpcGetMemHandle, 4010)                           \
  X(IpcOpenMemHandle, 11000)                         \
  X(LaunchKernelEx, 11060)                           \
  X(LibraryGetModule, 12000)                         \
  X(LibraryLoadData, 12000)                          \
  X(LibraryUnload, 12000)                            \
  X(LinkAddData, 6050)                               \
  X(LinkAddFile, 6050)                               \
  X(LinkComplete, 5050)                              \
  X(LinkCreate, 6050)                                \
  X(LinkDestroy, 5050)                               \
  X(MemAddressFree, 10020)                           \
  X(MemAddressReserve, 10020)                        \
  X(MemAdvise, 12020)                                \
  X(MemAlloc, 3020)                                  \
  X(MemAllocManaged, 6000)                           \
  X(MemCreate, 10020)                                \
  X(MemExportToShareableHandle, 10020)               \
  X(MemFree, 3020)                                   \
  X(MemFreeHost, 2000)                               \
  X(MemGetInfo, 3020)                                \
  X(MemHostAlloc, 2020)                              \
  X(MemHostRegister, 6050)                           \
  X(MemHostUnregister, 4000)                         \
  X(MemImportFromShareableHandle, 10020)             \
  X(MemMap, 10020)                                   \
  X(MemPrefetchAsync, 12020)                         \
  X(MemRelease, 10020)                               \
  X(MemSetAccess, 10020)                             \
  X(MemUnmap, 10020)                                 \
  X(Memcpy3DAsync, 3020)                             \
  X(MemcpyAsync, 4000)                               \
  X(MemcpyDtoHAsync, 3020)                           \
  X(MemcpyHtoDAsync, 3020)                           \
  X(MemsetD16Async, 3020)                            \
  X(MemsetD2D16Async, 3020)                          \
  X(MemsetD2D32Async, 3020)                          \
  X(MemsetD2D8Async, 3020)                           \
  X(MemsetD32Async, 3020)                            \
  X(MemsetD8Async, 3020)                             \
  X(MipmappedArrayCreate, 5000)                      \
  X(MipmappedArrayDestroy, 5000)                     \
  X(MipmappedArrayGetLevel, 5000)                    \
  X(ModuleGetFunction, 2000)                         \
  X(ModuleGetGlobal, 3020)                           \
  X(OccupancyMaxActiveBlocksPerMultiprocessor, 6050) \
  X(OccupancyMaxActiveClusters, 11070)               \
  X(PointerGetAttribute, 4000)                       \
  X(StreamAddCallback, 5000)                         \
  X(StreamBeginCapture, 10010)                       \
  X(StreamCreateWithPriority, 5050)                  \
  X(StreamDestroy, 4000)                             \
  X(StreamEndCapture, 10000)                         \
  X(StreamGetCaptureInfo, 11030)                     \
  X(StreamQuery, 2000)                               \
  X(StreamSynchronize, 2000)                         \
  X(StreamUpdateCaptureDependencies, 11030)          \
  X(StreamWaitEvent, 3020)                           \
  X(StreamWaitValue32, 11070)                        \
  X(StreamWaitValue64, 11070)                        \
  X(StreamWriteValue64, 11070)                       \
  X(SurfObjectCreate, 5000)                          \
  X(SurfObjectDestroy, 5000)                         \
  X(TexObjectCreate, 5000)                           \
  X(TexObjectDestroy, 5000)

/// NVIDIA's driver. In this process the functions' own names are Ocelot's.
struct Driver {
#define OCELOT_DECLARE(name, version) PFN_cu##name##_v##version name = nullptr;
  OCELOT_DRIVER_FUNCTIONS(OCELOT_DECLARE)  // NOLINT(readability-identifier-naming)
#undef OCELOT_DECLARE
};

/// Filled by `loadDriver`.
extern Driver driver;

/// Finds and initialises the driver. Throws `Status::NoDevice` with the cause.
void loadDriver(const std::string& path);

std::string describe(CUresult result);

/// Throws a result other than success. With an `action`, such as "copy memory", the user is told.
void checkResult(CUresult result, const char* action = nullptr);

}  // namespace ocelot::nvidia
