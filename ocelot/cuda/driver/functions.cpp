// The attributes of functions, and of the kernels that stand for them in any context.

#include "ocelot/cuda/driver/api.h"
#include "ocelot/runtime/module.h"
#include "ocelot/runtime/program.h"

using namespace ocelot::cuda;
using namespace ocelot::runtime;

namespace {

/// In the current context if that is on the device, or else in the device's primary one.
std::shared_ptr<Function> functionOn(CUkernel kernel, CUdevice device) {
  const bool current = !ThreadState::get().contexts.empty() && currentDevice() == device;
  const auto context = current ? bindRuntimeContext() : deviceOf(device).usePrimary();
  return context->functionOf(*objectOf<KernelSymbol>(kernel));
}

void describeParameter(const Function& function, size_t index, size_t* offset, size_t* bytes) {
  require(index < function.info().parameters.size());
  deref(offset) = function.info().parameters[index].offset;
  if (bytes) {
    *bytes = function.info().parameters[index].bytes;
  }
}

void preferCache(const Function& function, CUfunc_cache config) {
  require(static_cast<unsigned>(config) <= CU_FUNC_CACHE_PREFER_EQUAL);
  function.code()->preferCache(config);
}

}  // namespace

extern "C" {

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  return driverCall([&] { deref(value) = functionOf(function)->attribute(attribute); });
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  return driverCall([&] { functionOf(function)->setAttribute(attribute, value); });
}

CUresult cuFuncSetCacheConfig(CUfunction function, CUfunc_cache config) {
  return driverCall([&] { preferCache(*functionOf(function), config); });
}

CUresult cuFuncSetSharedMemConfig(CUfunction function, CUsharedconfig config) {
  return driverCall([&] {
    functionOf(function);
    return cuCtxSetSharedMemConfig(config);
  });
}

CUresult cuFuncGetModule(CUmodule* module, CUfunction function) {
  return driverCall([&] { store(deref(module), functionOf(function)->module()); });
}

CUresult cuFuncGetName(const char** name, CUfunction function) {
  return driverCall([&] { deref(name) = functionOf(function)->info().name.c_str(); });
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t* offset, size_t* bytes) {
  return driverCall([&] { describeParameter(*functionOf(function), index, offset, bytes); });
}

/// A function is loaded by the time that it has a handle.
CUresult cuFuncLoad(CUfunction function) {
  return driverCall([&] { functionOf(function); });
}

CUresult cuFuncIsLoaded(CUfunctionLoadingState* state, CUfunction function) {
  return driverCall([&] {
    functionOf(function);
    deref(state) = CU_FUNCTION_LOADING_STATE_LOADED;
  });
}

CUresult cuKernelGetFunction(CUfunction* function, CUkernel kernel) {
  return driverCall([&] {
    store(deref(function), usableContext()->functionOf(*objectOf<KernelSymbol>(kernel))->handle());
  });
}

CUresult cuKernelGetLibrary(CUlibrary* library, CUkernel kernel) {
  return driverCall(
      [&] { store(deref(library), objectOf<KernelSymbol>(kernel)->program()->handle()); });
}

CUresult cuKernelGetName(const char** name, CUkernel kernel) {
  return driverCall([&] { deref(name) = objectOf<KernelSymbol>(kernel)->name().c_str(); });
}

CUresult cuKernelGetAttribute(int* value, CUfunction_attribute attribute, CUkernel kernel,
                              CUdevice device) {
  return driverCall([&] { deref(value) = functionOn(kernel, device)->attribute(attribute); });
}

CUresult cuKernelSetAttribute(CUfunction_attribute attribute, int value, CUkernel kernel,
                              CUdevice device) {
  return driverCall([&] { functionOn(kernel, device)->setAttribute(attribute, value); });
}

CUresult cuKernelSetCacheConfig(CUkernel kernel, CUfunc_cache config, CUdevice device) {
  return driverCall([&] { preferCache(*functionOn(kernel, device), config); });
}

CUresult cuKernelGetParamInfo(CUkernel kernel, size_t index, size_t* offset, size_t* bytes) {
  return driverCall(
      [&] { describeParameter(*functionOn(kernel, currentDevice()), index, offset, bytes); });
}

}  // extern "C"
