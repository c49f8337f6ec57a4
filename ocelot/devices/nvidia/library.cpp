#include "ocelot/devices/nvidia/library.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "hydrazine/log.h"
#include "hydrazine/text.h"
#include "ocelot/devices/nvidia/machine_code.h"
#include "ocelot/devices/nvidia/ptx.h"
#include "ocelot/ir/queries.h"
#include "ocelot/parser/fat_binary.h"

namespace ocelot::nvidia {
namespace {

namespace fs = std::filesystem;

void dump(const std::string& folder, const std::string& ptx) {
  if (folder.empty()) return;
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  const fs::path path =
      fs::path(folder) / fmt::format("module-{:016x}.ptx", std::hash<std::string>()(ptx));
  if (!(std::ofstream(path) << ptx)) hydrazine::logWarning("cannot write " + path.string());
}

/// For code that came without the library: from PTX text, or a capture.
std::string findDeviceRuntime() {
  const char* toolkits[] = {std::getenv("CUDA_HOME"), std::getenv("CUDA_PATH"), "/usr/local/cuda"};
  for (const char* toolkit : toolkits) {
    for (const char* file : {"lib64/libcudadevrt.a", "lib/libcudadevrt.a"}) {
      std::error_code ignored;
      if (toolkit && fs::exists(fs::path(toolkit) / file, ignored)) return fs::path(toolkit) / file;
    }
  }
  fail(Status::NotSupported,
       "kernels that launch kernels need libcudadevrt.a on the nvidia device: set CUDA_HOME to a "
       "CUDA toolkit");
}

}  // namespace

Library::Library(GpuDevice& device, std::shared_ptr<const ir::Module> source, const void* image)
    : source_(std::move(source)) {
  const unsigned capability = device.adapter().properties().capability();
  if (source_->architecture > capability) {
    fail(Status::NoKernelImage, fmt::format("the PTX of {} is for sm_{}, and this GPU is sm_{}",
                                            source_->name, source_->architecture, capability));
  }
  for (const ir::Variable& variable : source_->variables) {
    if (variable.space == ir::Space::Global || variable.space == ir::Space::Const) {
      variableNames_.push_back(variable.name);
    }
  }
  if (!source_->locations.empty() && !ir::isDebugBuild(*source_)) {
    options_.push_back(CU_JIT_GENERATE_LINE_INFO);
    values_.push_back(reinterpret_cast<void*>(1));
  }
  std::string ptx = printForDriver(*source_);
  if (image) ptx = withLoadHints(std::move(ptx), image, capability);
  dump(device.adapter().settings().dumpFolder, ptx);
  if (needsDeviceRuntime(*source_)) {
    link(device, std::move(ptx), image);
  } else {
    load(device, ptx.c_str());
  }
}

Library::Library(GpuDevice& device, const void* image) {
  const unsigned capability = device.adapter().properties().capability();
  auto symbols = readMachineCode(image, capability);
  if (!symbols) {
    fail(Status::NoKernelImage,
         fmt::format("the binary has neither PTX nor machine code for this GPU: rebuild it with "
                     "nvcc -arch=sm_{}",
                     capability));
  }
  variableNames_ = std::move(symbols->data);
  load(device, parser::containerOf(image).data());
}

Library::~Library() { driver.LibraryUnload(handle_); }

CUmodule Library::moduleIn(const GpuDevice& device) const {
  CUmodule module = nullptr;
  check(device, driver.LibraryGetModule(&module, handle_));
  return module;
}

void Library::load(const GpuDevice& device, const void* code) {
  check(device, driver.LibraryLoadData(&handle_, code, options_.data(), values_.data(),
                                       options_.size(), nullptr, nullptr, 0));
}

void Library::link(const GpuDevice& device, std::string ptx, const void* image) {
  // The linker writes to the values.
  std::vector<void*> values = values_;
  CUlinkState state = nullptr;
  check(device, driver.LinkCreate(options_.size(), options_.data(), values.data(), &state));
  const std::unique_ptr<CUlinkState_st, decltype(driver.LinkDestroy)> owned(state,
                                                                            driver.LinkDestroy);
  check(device, driver.LinkAddData(state, CU_JIT_INPUT_PTX, ptx.data(), ptx.size() + 1,
                                   source_->name.c_str(), 0, nullptr, nullptr));
  const parser::Bytes own = image ? parser::deviceRuntimeIn(image) : parser::Bytes();
  check(device, own.empty() ? driver.LinkAddFile(state, CU_JIT_INPUT_LIBRARY,
                                                 findDeviceRuntime().c_str(), 0, nullptr, nullptr)
                            : driver.LinkAddData(state, CU_JIT_INPUT_FATBINARY,
                                                 const_cast<uint8_t*>(own.data()), own.size(),
                                                 "cudadevrt", 0, nullptr, nullptr));
  void* cubin = nullptr;
  size_t bytes = 0;
  check(device, driver.LinkComplete(state, &cubin, &bytes));
  load(device, cubin);
}

void Library::check(const GpuDevice& device, CUresult result) const {
  if (result == CUDA_SUCCESS || device.noteFault(result)) return checkResult(result);
  const std::string_view log = hydrazine::trim(log_.data());
  fail(static_cast<Status>(result),
       fmt::format("NVIDIA's driver cannot load {}: {}{}{}",
                   source_ ? "the PTX printed from " + source_->name : "the machine code",
                   describe(result), log.empty() ? "" : "\n", log));
}

}  // namespace ocelot::nvidia
