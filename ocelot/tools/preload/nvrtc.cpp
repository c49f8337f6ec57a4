// A program that asks NVRTC for machine code gives the driver no PTX. With line information,
// though, the cubin carries the PTX that it was made from. So calls to the compiler pass through
// here, and gain that option.
//
// The function is exported under NVRTC's symbol versions and has no default one. Files linked with
// NVRTC bind to it, while `dlsym` never finds it, and so cannot take it for a sign of NVRTC.

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <span>

namespace {

using Options = std::span<const char* const>;
using Compile = int(void* program, int count, const char* const* options);

// Of `nvrtcResult`.
constexpr int kOutOfMemory = 1;
constexpr int kInternalError = 11;

Compile* compilerSeenBy(const char* file) {
  void* library = dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
  if (!library) return nullptr;
  void* function = dlsym(library, "nvrtcCompileProgram");
  dlclose(library);
  return reinterpret_cast<Compile*>(function);
}

/// A Python wheel may hold NVRTC under another name, which only its user's dependencies tell.
Compile* findCompiler(const char* library, const void* caller) {
  if (Compile* compile = compilerSeenBy(library)) return compile;
  Dl_info info;
  void* file = nullptr;
  if (!dladdr1(caller, &info, &file, RTLD_DL_LINKMAP)) return nullptr;
  return compilerSeenBy(static_cast<link_map*>(file)->l_name);
}

bool namesRealArchitecture(const char* option) {
  const auto startsWith = [&](const char* text) { return strstr(option, text) == option; };
  // The value may also be an option of its own, after `-arch`.
  return startsWith("sm_") ||
         ((startsWith("-arch") || startsWith("--gpu-architecture")) && strstr(option, "sm_"));
}

/// These keep the PTX too, and NVRTC warns if line information is asked for beside them.
bool asksForDebugging(const char* option) {
  return strcmp(option, "-G") == 0 || strcmp(option, "--device-debug") == 0;
}

bool wouldLosePtx(Options options) {
  return std::ranges::count(options, nullptr) == 0 &&
         std::ranges::any_of(options, namesRealArchitecture) &&
         std::ranges::none_of(options, asksForDebugging);
}

int compileKeepingPtx(Compile* compile, void* program, int count, const char* const* options) {
  if (!compile) return kInternalError;
  if (count <= 0 || !options || !wouldLosePtx(Options(options, count))) {
    return compile(program, count, options);
  }
  auto* extended = static_cast<const char**>(calloc(size_t{1} + count, sizeof *options));
  if (!extended) return kOutOfMemory;
  extended[0] = "--generate-line-info";
  std::copy_n(options, count, extended + 1);
  const int result = compile(program, count + 1, extended);
  free(extended);
  return result;
}

}  // namespace

extern "C" int ocelot_nvrtc12(void* program, int count, const char* const* options) {
  Compile* compile = findCompiler("libnvrtc.so.12", __builtin_return_address(0));
  return compileKeepingPtx(compile, program, count, options);
}

extern "C" int ocelot_nvrtc13(void* program, int count, const char* const* options) {
  Compile* compile = findCompiler("libnvrtc.so.13", __builtin_return_address(0));
  return compileKeepingPtx(compile, program, count, options);
}

asm(".symver ocelot_nvrtc12, nvrtcCompileProgram@libnvrtc.so.12");
asm(".symver ocelot_nvrtc13, nvrtcCompileProgram@libnvrtc.so.13");
