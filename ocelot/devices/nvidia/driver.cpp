#include "ocelot/devices/nvidia/driver.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <vector>

#include "hydrazine/text.h"

namespace ocelot::nvidia {

Driver driver;

namespace {

constexpr const char* kLibraryName = "libcuda.so.1";
constexpr const char* kLoaderCache = "/etc/ld.so.cache";
constexpr const char* kOldestDriver = "the driver must be for CUDA 12.4 or later (release 550)";

[[noreturn]] void refuse(const std::string& cause) {
  fail(Status::NoDevice, "the nvidia device cannot be used: " + cause);
}

/// Of this or any other installation: a stand-in brings in the core, which defines this name.
bool isStandIn(void* library) { return dlsym(library, "ocelot_take_over") != nullptr; }

/// Where the dynamic loader would go on looking, in its order.
std::vector<std::string> candidatePaths() {
  const std::string ending = std::string("/") + kLibraryName;
  std::vector<std::string> paths;
  const char* folders = std::getenv("LD_LIBRARY_PATH");
  for (const std::string_view folder : hydrazine::split(folders ? folders : "", ':')) {
    if (!folder.empty()) paths.push_back(std::string(folder) + ending);
  }
  if (std::error_code ignored; std::filesystem::exists(kLoaderCache, ignored)) {
    // Every format of the cache holds its paths as C strings.
    const std::string cache = hydrazine::readFile(kLoaderCache);
    for (const std::string_view text : hydrazine::split(cache, '\0')) {
      if (text.starts_with('/') && text.ends_with(ending)) paths.emplace_back(text);
    }
  }
  for (const char* folder : {"/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib"}) {
    paths.push_back(folder + ending);
  }
  return paths;
}

void* openLibrary(const std::string& path) {
  // A name stands for the first library loaded under it. Loading by name first thus keeps a
  // stand-in ahead of the real driver for whatever the program opens later.
  void* named = dlopen(kLibraryName, RTLD_NOW | RTLD_LOCAL);
  if (!path.empty()) {
    void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (!library) refuse(dlerror());
    if (isStandIn(library)) refuse(path + " is Ocelot's stand-in, not NVIDIA's driver");
    return library;
  }
  if (named && !isStandIn(named)) return named;
  for (const std::string& candidate : candidatePaths()) {
    void* library = dlopen(candidate.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library && !isStandIn(library)) return library;
  }
  refuse(fmt::format(
      "NVIDIA's driver ({}) is not installed. Name it with --nvidia-driver if it is, or use "
      "--device cpu",
      kLibraryName));
}

}  // namespace

void loadDriver(const std::string& path) {
  const auto lookUp = reinterpret_cast<PFN_cuGetProcAddress_v12000>(
      dlsym(openLibrary(path), "cuGetProcAddress_v2"));
  if (!lookUp) refuse(fmt::format("its library lacks cuGetProcAddress_v2; {}", kOldestDriver));
  const auto addressOf = [&](const char* name, int version) {
    void* address = nullptr;
    const CUresult result =
        lookUp(name, &address, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, nullptr);
    if (result == CUDA_ERROR_STUB_LIBRARY) refuse("the toolkit's stub is not NVIDIA's driver");
    if (!address) refuse(fmt::format("its library lacks {}; {}", name, kOldestDriver));
    return address;
  };
#define OCELOT_LOOK_UP(name, version) \
  driver.name = reinterpret_cast<decltype(driver.name)>(addressOf("cu" #name, version));
  OCELOT_DRIVER_FUNCTIONS(OCELOT_LOOK_UP)
#undef OCELOT_LOOK_UP

  int count = 0;
  CUresult result = driver.Init(0);
  if (result == CUDA_SUCCESS) result = driver.DeviceGetCount(&count);
  if (result != CUDA_SUCCESS && result != CUDA_ERROR_NO_DEVICE) {
    refuse("NVIDIA's driver does not start: " + describe(result));
  }
  if (count == 0) {
    const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
    refuse("NVIDIA's driver finds no GPU" +
           (visible ? fmt::format(" (CUDA_VISIBLE_DEVICES is '{}')", visible) : ""));
  }
}

std::string describe(CUresult result) {
  const char* text = nullptr;
  driver.GetErrorString(result, &text);
  return text ? text : fmt::format("error {}", static_cast<int>(result));
}

void checkResult(CUresult result, const char* action) {
  if (result == CUDA_SUCCESS) return;
  // Programs probe for memory, and may call from destructors after the driver has shut down.
  const bool isQuiet =
      !action || result == CUDA_ERROR_OUT_OF_MEMORY || result == CUDA_ERROR_DEINITIALIZED;
  fail(static_cast<Status>(result),
       isQuiet ? "" : fmt::format("NVIDIA's driver cannot {}: {}", action, describe(result)));
}

}  // namespace ocelot::nvidia
