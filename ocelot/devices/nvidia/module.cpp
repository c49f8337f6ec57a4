// A library in one context: its kernels and variables.

#include <algorithm>

#include "hydrazine/log.h"
#include "ocelot/devices/nvidia/function.h"
#include "ocelot/devices/nvidia/library.h"
#include "ocelot/devices/nvidia/machine_code.h"
#include "ocelot/devices/nvidia/memory.h"
#include "ocelot/devices/nvidia/ptx.h"
#include "ocelot/executive/external_functions.h"

namespace ocelot::nvidia {
namespace {

using executive::MemoryKind;
using executive::Variables;

/// Through it, later loads of the program find the library that has the variable.
struct ManagedVariable final : GpuMemory {
  ManagedVariable(std::shared_ptr<const Library> library, uint64_t address, uint64_t bytes)
      : GpuMemory(nullptr, MemoryKind::Managed, address, bytes), library(std::move(library)) {}

  std::shared_ptr<const Library> library;
};

class GpuModule final : public executive::DeviceModule,
                        public std::enable_shared_from_this<GpuModule> {
 public:
  GpuModule(std::shared_ptr<GpuDevice> device, std::shared_ptr<const Library> library,
            Variables& managed)
      : device_(std::move(device)),
        library_(std::move(library)),
        handle_(library_->moduleIn(*device_)) {
    if (!library_->source() || callsPrintf(*library_->source())) device_->expectOutput();
    for (const std::string& name : library_->variableNames()) addVariable(name, managed);
  }
  GpuModule(const GpuModule&) = delete;
  ~GpuModule() override {
    device_->retire([library = std::move(library_)] {});
  }

  std::shared_ptr<const executive::DeviceFunction> findFunction(std::string_view wanted) override {
    std::string name(wanted);
    const ir::Function* source = nullptr;
    std::string refusal;
    if (const ir::Module* module = library_->source()) {
      const auto found = std::ranges::find(module->functions, name, &ir::Function::name);
      if (found == module->functions.end() || !found->isKernel) return nullptr;
      source = &*found;
      refusal = refusalOf(*module, *source);
    }
    CUfunction function = nullptr;
    device_->enter();
    const CUresult result = driver.ModuleGetFunction(&function, handle_, name.c_str());
    if (result == CUDA_ERROR_NOT_FOUND) return nullptr;
    device_->check(result, "load a kernel");
    return std::make_shared<GpuFunction>(*device_, shared_from_this(), function, std::move(name),
                                         source, std::move(refusal));
  }

  const Variables& variables() const override { return variables_; }

 private:
  void addVariable(const std::string& name, Variables& managed) {
    CUdeviceptr address = 0;
    size_t bytes = 0;
    const CUresult result = driver.ModuleGetGlobal(&address, &bytes, handle_, name.c_str());
    if (result == CUDA_ERROR_NOT_FOUND) return;
    device_->check(result, "find a variable");
    if (bytes == 0) return;
    unsigned isManaged = 0;
    driver.PointerGetAttribute(&isManaged, CU_POINTER_ATTRIBUTE_IS_MANAGED, address);
    if (isManaged == 0) {
      variables_[name] = std::make_shared<GpuMemory>(device_, MemoryKind::Variable, address, bytes,
                                                     [library = library_] {});
      return;
    }
    auto& shared = managed[name];
    if (!shared) shared = std::make_shared<ManagedVariable>(library_, address, bytes);
    variables_[name] = shared;
  }

  std::shared_ptr<GpuDevice> device_;
  std::shared_ptr<const Library> library_;
  CUmodule handle_;
  Variables variables_;
};

}  // namespace

std::shared_ptr<executive::DeviceModule> GpuDevice::load(std::shared_ptr<const ir::Module> module,
                                                         Variables& managed) {
  return loadImage(nullptr, std::move(module), managed);
}

std::shared_ptr<executive::DeviceModule> GpuDevice::loadImage(
    const void* image, std::shared_ptr<const ir::Module> module, Variables& managed) {
  const auto instantiate = [&](std::shared_ptr<const Library> library) {
    return std::make_shared<GpuModule>(shared_from_this(), std::move(library), managed);
  };
  if (module) executive::refuseExternalCalls(*module, "nvidia");
  enter();
  if (!managed.empty()) {
    const auto* variable = dynamic_cast<const ManagedVariable*>(managed.begin()->second.get());
    if (!variable) {
      fail(Status::NotSupported, "a GPU cannot share the __managed__ variable " +
                                     managed.begin()->first + " with a CPU device");
    }
    return instantiate(variable->library);
  }
  try {
    if (module) return instantiate(std::make_shared<Library>(*this, std::move(module), image));
  } catch (const executive::StatusError& error) {
    // The PTX is for a later GPU or driver. Without Ocelot, the machine code beside it would run.
    const bool isTooNew =
        error.status() == Status::NoKernelImage || error.status() == Status::UnsupportedPtxVersion;
    if (!isTooNew || !image || !readMachineCode(image, adapter_->properties().capability())) throw;
    hydrazine::logWarning(std::string(error.what()) + "; its machine code runs, without passes");
  }
  return instantiate(std::make_shared<Library>(*this, image));
}

}  // namespace ocelot::nvidia
