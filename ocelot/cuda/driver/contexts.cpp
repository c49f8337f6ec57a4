// Contexts: the primary one, the stack of each thread, limits and preferences.

#include <bit>
#include "ocelot/cuda/driver/api.h"
#include "ocelot/runtime/stream.h"

using namespace ocelot::cuda;
using namespace ocelot::runtime;

using ocelot::executive::Limit;

namespace ocelot::cuda {

std::shared_ptr<Context> contextOf(CUcontext context) {
  return context ? find<Context>(handleOf(context), Status::InvalidContext) : currentContext();
}

}  // namespace ocelot::cuda

namespace {

unsigned checkedContextFlags(unsigned flags) {
  require((flags & ~CU_CTX_FLAGS_MASK) == 0 && std::popcount(flags & CU_CTX_SCHED_MASK) <= 1);
  return flags;
}

Limit limitOf(CUlimit limit) {
  require(static_cast<unsigned>(limit) < CU_LIMIT_MAX);
  require(limit <= CU_LIMIT_PERSISTING_L2_CACHE_SIZE, Status::UnsupportedLimit);
  return static_cast<Limit>(limit);
}

/// A primary context may be made current while it is reset.
Handle currentable(CUcontext context) {
  if (Platform::get().deviceWithPrimary(handleOf(context))) return handleOf(context);
  return contextOf(context)->handle();
}

}  // namespace

extern "C" {

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return driverCall([&] {
    CUcontext& result = deref(context);
    store(result, deviceOf(device).retainPrimary()->handle());
  });
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
  return driverCall([&] { deviceOf(device).releasePrimary(); });
}

CUresult cuDevicePrimaryCtxReset_v2(CUdevice device) {
  return driverCall([&] { deviceOf(device).resetPrimary(); });
}

CUresult cuDevicePrimaryCtxSetFlags_v2(CUdevice device, unsigned flags) {
  return driverCall([&] { deviceOf(device).setPrimaryFlags(checkedContextFlags(flags)); });
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* active) {
  return driverCall([&] {
    deref(flags) = deviceOf(device).primaryFlags();
    deref(active) = deviceOf(device).isPrimaryActive();
  });
}

CUresult cuCtxCreate_v2(CUcontext* context, unsigned flags, CUdevice device) {
  return driverCall([&] {
    CUcontext& result = deref(context);
    const Handle handle = Context::open(deviceOf(device), checkedContextFlags(flags))->handle();
    ThreadState::get().contexts.push_back(handle);
    store(result, handle);
  });
}

CUresult cuCtxCreate_v3(CUcontext* context, CUexecAffinityParam* /*affinities*/, int count,
                        unsigned flags, CUdevice device) {
  return count > 0 ? static_cast<CUresult>(reportUnsupported("a context with execution affinity"))
                   : cuCtxCreate_v2(context, flags, device);
}

CUresult cuCtxCreate_v4(CUcontext* context, CUctxCreateParams* parameters, unsigned flags,
                        CUdevice device) {
  if (parameters && parameters->cigParams) {
    return static_cast<CUresult>(reportUnsupported("a context shared with graphics"));
  }
  return cuCtxCreate_v3(context, nullptr, parameters ? parameters->numExecAffinityParams : 0, flags,
                        device);
}

CUresult cuCtxDestroy_v2(CUcontext context) {
  return driverCall([&] {
    require(context != nullptr);
    const auto doomed = contextOf(context);
    require(!doomed->isPrimary(), Status::InvalidContext);
    doomed->drain();
    doomed->close();
    std::vector<Handle>& stack = ThreadState::get().contexts;
    if (!stack.empty() && stack.back() == doomed->handle()) {
      stack.pop_back();
    }
  });
}

CUresult cuCtxPushCurrent_v2(CUcontext context) {
  return driverCall([&] {
    require(context != nullptr);
    ThreadState::get().contexts.push_back(currentable(context));
  });
}

CUresult cuCtxPopCurrent_v2(CUcontext* context) {
  return driverCall([&] {
    std::vector<Handle>& stack = ThreadState::get().contexts;
    require(!stack.empty(), Status::InvalidContext);
    if (context) {
      store(*context, stack.back());
    }
    stack.pop_back();
  });
}

CUresult cuCtxSetCurrent(CUcontext context) {
  return driverCall([&] { ThreadState::get().setCurrent(context ? currentable(context) : 0); });
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  return driverCall([&] {
    const std::vector<Handle>& stack = ThreadState::get().contexts;
    store(deref(context), stack.empty() ? 0 : stack.back());
  });
}

CUresult cuCtxGetDevice_v2(CUdevice* device, CUcontext context) {
  return driverCall([&] { deref(device) = contextOf(context)->visibleDevice().ordinal(); });
}

CUresult cuCtxGetDevice(CUdevice* device) { return cuCtxGetDevice_v2(device, nullptr); }

CUresult cuCtxGetFlags(unsigned* flags) {
  return driverCall([&] { deref(flags) = currentContext()->flags; });
}

CUresult cuCtxSetFlags(unsigned flags) {
  return driverCall([&] { currentContext()->flags = checkedContextFlags(flags); });
}

CUresult cuCtxGetId(CUcontext context, unsigned long long* id) {
  return driverCall([&] { deref(id) = contextOf(context)->id(); });
}

CUresult cuCtxGetApiVersion(CUcontext context, unsigned* version) {
  return driverCall([&] {
    // The version that last changed what a context is.
    constexpr unsigned kContextApiVersion = 3020;
    contextOf(context);
    deref(version) = kContextApiVersion;
  });
}

CUresult cuCtxSynchronize_v2(CUcontext context) {
  return driverCall([&] { contextOf(context)->synchronize(); });
}

CUresult cuCtxSynchronize() { return cuCtxSynchronize_v2(nullptr); }

CUresult cuCtxGetLimit(size_t* value, CUlimit limit) {
  return driverCall([&] { deref(value) = usableContext()->device().limit(limitOf(limit)); });
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
  return driverCall([&] {
    const auto context = usableContext();
    context->drain();
    context->device().setLimit(limitOf(limit), value);
  });
}

CUresult cuCtxGetCacheConfig(CUfunc_cache* config) {
  return driverCall(
      [&] { deref(config) = static_cast<CUfunc_cache>(usableContext()->cacheConfig.load()); });
}

CUresult cuCtxSetCacheConfig(CUfunc_cache config) {
  return driverCall([&] {
    require(static_cast<unsigned>(config) <= CU_FUNC_CACHE_PREFER_EQUAL);
    usableContext()->cacheConfig = config;
  });
}

CUresult cuCtxGetSharedMemConfig(CUsharedconfig* config) {
  return driverCall([&] {
    usableContext();
    deref(config) = CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE;
  });
}

/// The size of a bank has been fixed since Maxwell.
CUresult cuCtxSetSharedMemConfig(CUsharedconfig config) {
  return driverCall([&] {
    usableContext();
    require(static_cast<unsigned>(config) <= CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE);
  });
}

CUresult cuCtxGetStreamPriorityRange(int* least, int* greatest) {
  return driverCall([&] {
    currentContext();
    if (least) {
      *least = Stream::kLeastPriority;
    }
    if (greatest) {
      *greatest = Stream::kGreatestPriority;
    }
  });
}

/// Nothing persists in a cache here.
CUresult cuCtxResetPersistingL2Cache() {
  return driverCall([] { usableContext(); });
}

// Older revisions with the same signatures.
CUresult cuCtxCreate(CUcontext* context, unsigned flags, CUdevice device) {
  return cuCtxCreate_v2(context, flags, device);
}
CUresult cuCtxDestroy(CUcontext context) { return cuCtxDestroy_v2(context); }
CUresult cuCtxDetach(CUcontext context) { return cuCtxDestroy_v2(context); }
CUresult cuCtxPushCurrent(CUcontext context) { return cuCtxPushCurrent_v2(context); }
CUresult cuCtxPopCurrent(CUcontext* context) { return cuCtxPopCurrent_v2(context); }
CUresult cuDevicePrimaryCtxRelease(CUdevice device) { return cuDevicePrimaryCtxRelease_v2(device); }
CUresult cuDevicePrimaryCtxReset(CUdevice device) { return cuDevicePrimaryCtxReset_v2(device); }
CUresult cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned flags) {
  return cuDevicePrimaryCtxSetFlags_v2(device, flags);
}

}  // extern "C"
