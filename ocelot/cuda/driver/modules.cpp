// Modules, which belong to one context, and libraries, which serve all.

#include "hydrazine/text.h"
#include "ocelot/cuda/driver/api.h"
#include "ocelot/cuda/driver/jit_options.h"
#include "ocelot/parser/fat_binary.h"
#include "ocelot/runtime/images.h"
#include "ocelot/runtime/module.h"
#include "ocelot/runtime/program.h"

using namespace ocelot::cuda;
using namespace ocelot::runtime;

namespace {

using ReadCode = std::function<std::shared_ptr<Program>()>;

/// Where a GPU may need an image's machine code, the program keeps the `bytes` and not their IR.
std::shared_ptr<Program> programFrom(const std::function<ocelot::ir::Module()>& read,
                                     const std::function<std::string()>& bytes) {
  try {
    ocelot::ir::Module code = read();
    if (code.architecture <= targetCapability() || !runsMachineCode()) {
      return std::make_shared<Program>(std::move(code));
    }
  } catch (const StatusError& error) {
    if (error.status() != Status::NoKernelImage || !runsMachineCode()) throw;
  }
  return std::make_shared<Program>(bytes());
}

std::shared_ptr<Program> programAt(const void* image) {
  return programFrom([&] { return readImage(image); },
                     [&] {
                       const auto bytes = ocelot::parser::containerOf(image);
                       return std::string(bytes.begin(), bytes.end());
                     });
}

std::shared_ptr<Program> programInFile(const std::string& path) {
  return programFrom([&] { return readImageFile(path); },
                     [&] { return hydrazine::readFile(path); });
}

void loadModule(CUmodule* module, const JitOptions& options, const ReadCode& read) {
  const auto context = usableContext();
  CUmodule& result = deref(module);
  options.run([&] { store(result, context->moduleOf(read())->handle()); });
}

void loadLibrary(CUlibrary* library, const JitOptions& options, const ReadCode& read) {
  CUlibrary& result = deref(library);
  options.run([&] { store(result, publish(read())); });
}

std::string nameOf(const char* name) { return &deref(name); }

std::shared_ptr<Module> libraryModule(CUlibrary library) {
  return usableContext()->moduleOf(objectOf<Program>(library));
}

void describeVariable(CUdeviceptr* address, size_t* bytes,
                      const ocelot::executive::Memory* memory) {
  require(address || bytes);
  require(memory != nullptr, Status::NotFound);
  if (address) {
    *address = memory->address();
  }
  if (bytes) {
    *bytes = memory->bytes();
  }
}

}  // namespace

extern "C" {

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned count,
                            CUjit_option* options, void** values) {
  return driverCall(
      [&] { loadModule(module, {count, options, values}, [&] { return programAt(image); }); });
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return cuModuleLoadDataEx(module, image, 0, nullptr, nullptr);
}

CUresult cuModuleLoadFatBinary(CUmodule* module, const void* image) {
  return cuModuleLoadData(module, image);
}

CUresult cuModuleLoad(CUmodule* module, const char* path) {
  return driverCall([&] {
    loadModule(module, {0, nullptr, nullptr}, [&] { return programInFile(nameOf(path)); });
  });
}

CUresult cuModuleUnload(CUmodule module) {
  return driverCall([&] {
    const auto doomed = objectOf<Module>(module);
    // A library's module goes with the library.
    require(findObject(doomed->program().handle()) == nullptr, Status::NotPermitted);
    doomed->program().unload();
  });
}

CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode* mode) {
  return driverCall([&] { deref(mode) = CU_MODULE_LAZY_LOADING; });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  return driverCall([&] {
    const auto found = objectOf<Module>(module)->findFunction(nameOf(name));
    require(found != nullptr, Status::NotFound);
    store(deref(function), found->handle());
  });
}

CUresult cuModuleGetFunctionCount(unsigned* count, CUmodule module) {
  return driverCall(
      [&] { deref(count) = objectOf<Module>(module)->program().kernelNames().size(); });
}

CUresult cuModuleEnumerateFunctions(CUfunction* functions, unsigned count, CUmodule module) {
  return driverCall([&] {
    const auto names = objectOf<Module>(module)->program().kernelNames();
    require(functions != nullptr);
    for (size_t i = 0; i < count && i < names.size(); ++i) {
      check(cuModuleGetFunction(&functions[i], module, names[i].c_str()));
    }
  });
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr* address, size_t* bytes, CUmodule module,
                              const char* name) {
  return driverCall([&] {
    describeVariable(address, bytes, objectOf<Module>(module)->findVariable(nameOf(name)));
  });
}

/// The library options say that the image will be kept, which is never relied on, or describe host
/// functions for unified function pointers, which the devices do not claim to have.
CUresult cuLibraryLoadData(CUlibrary* library, const void* image, CUjit_option* options,
                           void** values, unsigned count, CUlibraryOption* /*libraryOptions*/,
                           void** /*libraryValues*/, unsigned /*libraryCount*/) {
  return driverCall(
      [&] { loadLibrary(library, {count, options, values}, [&] { return programAt(image); }); });
}

CUresult cuLibraryLoadFromFile(CUlibrary* library, const char* path, CUjit_option* options,
                               void** values, unsigned count, CUlibraryOption* /*libraryOptions*/,
                               void** /*libraryValues*/, unsigned /*libraryCount*/) {
  return driverCall([&] {
    loadLibrary(library, {count, options, values}, [&] { return programInFile(nameOf(path)); });
  });
}

CUresult cuLibraryUnload(CUlibrary library) {
  return driverCall([&] { objectOf<Program>(library)->unload(); });
}

CUresult cuLibraryGetKernel(CUkernel* kernel, CUlibrary library, const char* name) {
  return driverCall(
      [&] { store(deref(kernel), objectOf<Program>(library)->kernel(nameOf(name))->handle()); });
}

CUresult cuLibraryGetKernelCount(unsigned* count, CUlibrary library) {
  return driverCall([&] { deref(count) = objectOf<Program>(library)->kernelNames().size(); });
}

CUresult cuLibraryEnumerateKernels(CUkernel* kernels, unsigned count, CUlibrary library) {
  return driverCall([&] {
    const auto names = objectOf<Program>(library)->kernelNames();
    require(kernels != nullptr);
    for (size_t i = 0; i < count && i < names.size(); ++i) {
      check(cuLibraryGetKernel(&kernels[i], library, names[i].c_str()));
    }
  });
}

CUresult cuLibraryGetModule(CUmodule* module, CUlibrary library) {
  return driverCall([&] { store(deref(module), libraryModule(library)->handle()); });
}

CUresult cuLibraryGetGlobal(CUdeviceptr* address, size_t* bytes, CUlibrary library,
                            const char* name) {
  return driverCall([&] {
    describeVariable(address, bytes, libraryModule(library)->findVariable(nameOf(name)));
  });
}

CUresult cuLibraryGetManaged(CUdeviceptr* address, size_t* bytes, CUlibrary library,
                             const char* name) {
  return driverCall([&] {
    const auto* memory = libraryModule(library)->findVariable(nameOf(name));
    const bool managed = memory && memory->kind() == ocelot::executive::MemoryKind::Managed;
    describeVariable(address, bytes, managed ? memory : nullptr);
  });
}

}  // extern "C"
