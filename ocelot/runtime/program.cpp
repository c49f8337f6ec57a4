#include "ocelot/runtime/program.h"

#include <algorithm>

#include "ocelot/devices/nvidia/gpus.h"
#include "ocelot/runtime/allocations.h"
#include "ocelot/runtime/capture/hooks.h"
#include "ocelot/runtime/context.h"
#include "ocelot/runtime/images.h"
#include "ocelot/runtime/load_passes.h"
#include "ocelot/runtime/platform.h"
#include "ocelot/transforms/link.h"

namespace ocelot::runtime {
namespace {

std::shared_ptr<const ir::Module> afterLoadPasses(ir::Module code) {
  applyLoadPasses(code);
  capture::annotate(code);
  return std::make_shared<const ir::Module>(std::move(code));
}

}  // namespace

Program::Program(ir::Module code) : code_(afterLoadPasses(std::move(code))) {
  checkCallsResolve(*code_);
}

std::shared_ptr<const ir::Module> Program::code() {
  const std::lock_guard lock(mutex_);
  if (!code_ && !failure_) {
    try {
      code_ = afterLoadPasses(readImage(image_));
    } catch (const StatusError& error) {
      failure_ = error;
    }
  }
  if (failure_) {
    fail(failure_->status(), failure_->what());
  }
  return code_;
}

std::shared_ptr<const ir::Module> Program::codeIfAny() try {
  return code();
} catch (const StatusError& error) {
  if (error.status() != Status::NoKernelImage || !runsMachineCode()) throw;
  return nullptr;
}

std::vector<std::string> Program::kernelNames() {
  if (!codeIfAny()) return nvidia::machineCodeKernels(image_, targetCapability());
  std::vector<std::string> names;
  for (const ir::Function& function : code()->functions) {
    if (function.isKernel && function.isDefined()) {
      names.push_back(function.name);
    }
  }
  return names;
}

std::string Program::linkedName(const std::string& name, unsigned occurrence) {
  if (occurrence == 0 || !codeIfAny()) {
    return name;
  }
  std::vector<std::string_view> matches;
  const auto gather = [&](const auto& symbols) {
    for (const auto& symbol : symbols) {
      if (transforms::originalName(symbol.name) == name) {
        matches.push_back(symbol.name);
      }
    }
  };
  gather(code()->functions);
  gather(code()->variables);
  return occurrence < matches.size() ? std::string(matches[occurrence]) : name;
}

std::shared_ptr<KernelSymbol> Program::kernel(const std::string& name) {
  const std::lock_guard lock(mutex_);
  if (!kernels_.contains(name)) {
    require(std::ranges::count(kernelNames(), name) != 0, Status::NotFound);
    kernels_[name] = publish(std::make_shared<KernelSymbol>(shared_from_this(), name), this);
  }
  return find<KernelSymbol>(kernels_[name]);
}

void Program::borrowManagedVariables(executive::Device& host) {
  if (!borrowed_.empty() || std::ranges::none_of(code()->variables, &ir::Variable::managed)) return;
  const Platform& platform = Platform::get();
  for (int ordinal = 0; ordinal < platform.deviceCount(); ++ordinal) {
    VisibleDevice& gpu = platform.device(ordinal);
    if (gpu.adapter().isHost()) continue;
    if (managed_.empty()) gpu.usePrimary()->device().loadImage(image_, code(), managed_);
    for (const auto& [name, memory] : managed_) {
      borrowed_.push_back(host.registerHostMemory(memory->address(), memory->bytes(), true));
    }
    return;
  }
}

std::shared_ptr<executive::DeviceModule> Program::loadIn(const Context& context) {
  executive::Device& device = context.device();
  const std::lock_guard lock(mutex_);
  try {
    if (!context.visibleDevice().adapter().isHost()) {
      return device.loadImage(image_, codeIfAny(), managed_);
    }
    borrowManagedVariables(device);
    return device.load(code(), managed_);
  } catch (const StatusError&) {
    throw;
  } catch (const hydrazine::Error& error) {
    fail(Status::InvalidPtx, error.what());
  }
}

void Program::unload() {
  for (const auto& context : Context::all()) {
    context->unload(*this);
  }
  withdraw(*this);
  const std::lock_guard lock(mutex_);
  for (const auto& [name, memory] : managed_) {
    Allocations::instance().erase(memory->address());
  }
  borrowed_.clear();
  managed_.clear();
}

}  // namespace ocelot::runtime
