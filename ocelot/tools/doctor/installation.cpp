// Whether Ocelot's own libraries load, and each device runs a kernel.

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>

#include "hydrazine/error.h"
#include "ocelot/loading/stand_ins.h"
#include "ocelot/runtime/configuration.h"
#include "ocelot/tools/doctor/checks.h"
#include "ocelot/tools/programs.h"

namespace ocelot::tools {
namespace {

constexpr const char* kDevices[] = {"emulator", "cpu"};
constexpr unsigned kThreads = 64;

constexpr const char* kKernel = R"(
.version 7.0
.target sm_75
.address_size 64
.entry count(.param .u64 numbers) {
  .reg .u32 index;
  .reg .u64 address;
  ld.param.u64 address, [numbers];
  mov.u32 index, %tid.x;
  mad.wide.u32 address, index, 4, address;
  st.global.u32 [address], index;
  ret;
})";

void* openLibrary(const std::filesystem::path& path) {
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!library) {
    throw hydrazine::Error(std::string(dlerror()) + ". Build Ocelot again");
  }
  return library;
}

template <typename... Arguments>
void callDriver(const char* name, Arguments... arguments) {
  void* function = dlsym(openLibrary(loading::standInFolder() / loading::kDriverName), name);
  if (const int error = reinterpret_cast<int (*)(Arguments...)>(function)(arguments...)) {
    throw hydrazine::Error(fmt::format("{} returns error {}", name, error));
  }
}

void runKernelOn(int device) {
  void* context = nullptr;
  void* module = nullptr;
  void* function = nullptr;
  void* numbers = nullptr;
  void* arguments[] = {&numbers};
  std::array<uint32_t, kThreads> results{};
  std::array<uint32_t, kThreads> expected{};
  std::iota(expected.begin(), expected.end(), 0);
  callDriver("cuInit", 0U);
  callDriver("cuDevicePrimaryCtxRetain", &context, device);
  callDriver("cuCtxSetCurrent", context);
  callDriver("cuModuleLoadData", &module, kKernel);
  callDriver("cuModuleGetFunction", &function, module, "count");
  callDriver("cuMemAlloc_v2", &numbers, sizeof results);
  callDriver("cuLaunchKernel", function, 1U, 1U, 1U, kThreads, 1U, 1U, 0U, nullptr, arguments,
             nullptr);
  callDriver("cuMemcpyDtoH_v2", results.data(), numbers, sizeof results);
  if (results != expected) {
    throw hydrazine::Error("the results are wrong");
  }
}

template <typename Step>
bool attempt(const std::string& subject, const char* success, Report& report, const Step& step) {
  try {
    step();
  } catch (const hydrazine::Error& error) {
    report.problem(subject + ": " + error.what());
    return false;
  }
  report.good(subject + " " + success);
  return true;
}

void checkDevices(Report& report) {
  setenv("OCELOT_DEVICE", fmt::format("{},{}", kDevices[0], kDevices[1]).c_str(), 1);
  setenv("OCELOT_DEVICE_COUNT", "2", 1);
  unsetenv("CUDA_VISIBLE_DEVICES");
  for (int device = 0; device < std::ssize(kDevices); ++device) {
    attempt(fmt::format("the {} device", kDevices[device]), "runs a kernel", report,
            [&] { runKernelOn(device); });
  }
}

}  // namespace

void checkInstallation(Report& report) {
  const std::filesystem::path folder = loading::standInFolder();
  report.good(fmt::format("Ocelot {} has its stand-ins in {}", OCELOT_VERSION, folder.string()));
  for (const char* name : {loading::kPreloadName, loading::kDriverName, "libcudart.so.13"}) {
    attempt(name, "loads", report, [&] { openLibrary(folder / name); });
  }
  if (std::filesystem::exists(folder / "libcudart.so.12")) {
    attempt("libcudart.so.12", "loads", report, [&] { openLibrary(folder / "libcudart.so.12"); });
  } else {
    report.note(
        "libcudart.so.12 is not built, so programs from CUDA 12 do not run. It needs the "
        "headers of CUDA 12, which scripts/demo and scripts/test install");
  }

  const std::string settings = runtime::configurationPath().value_or("the configuration");
  if (attempt(settings, "is valid", report, [&] {
        runtime::loadConfiguration([&](std::string_view text) { report.note(std::string(text)); });
      })) {
    checkDevices(report);
  }
  if (findProgram("nvcc") == "nvcc") {
    report.note("nvcc is not on PATH. It is needed to build programs, not to run them");
  }
}

}  // namespace ocelot::tools
