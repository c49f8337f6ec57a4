// Initialisation, versions, error names, and finding functions by name.

#include <dlfcn.h>
#include <algorithm>
#include <string>
#include <vector>
#include "ocelot/cuda/driver/api.h"
#include "ocelot/cuda/driver/symbols.h"
#include "ocelot/loading/take_over.h"

using namespace ocelot::cuda;
using namespace ocelot::runtime;

namespace {

/// From this version of CUDA on, a function has a new signature or meaning.
struct Revision {
  std::string_view name;
  int version;
  bool perThread;
};

constexpr Revision kRevisions[] = {
#include <revisions.inc>
};

/// The exported forms of a function, oldest first: NAME, NAME_v2, NAME_v3.
std::vector<void*> formsOf(std::string_view name, bool perThread) {
  const auto symbols = driverSymbols();
  std::vector<void*> forms;
  for (auto symbol = std::ranges::lower_bound(symbols, name, {}, &DriverSymbol::name);
       symbol != symbols.end() && symbol->name.starts_with(name); ++symbol) {
    const std::string_view suffix = symbol->name.substr(name.size());
    if ((suffix.empty() || suffix[0] == '_') && (suffix.find("_pt") != suffix.npos) == perThread) {
      forms.push_back(symbol->address);
    }
  }
  return forms;
}

/// Revisions and forms pair off from the newest, as the headers omit some of the oldest.
void* formAt(std::string_view name, int version, bool perThread) {
  size_t reached = 0;
  size_t later = 0;
  for (const Revision& revision : kRevisions) {
    if (revision.name == name && revision.perThread == perThread) {
      ++(revision.version <= version ? reached : later);
    }
  }
  const std::vector<void*> forms = formsOf(name, perThread);
  if (reached == 0 || forms.empty()) {
    return nullptr;
  }
  return forms[forms.size() - 1 - std::min(later, forms.size() - 1)];
}

const char* driverErrorName(CUresult error) {
#define OCELOT_ERROR(name) \
  if (error == name) return #name;
#include <errors.inc>
#undef OCELOT_ERROR
  return nullptr;
}

}  // namespace

extern "C" {

CUresult cuInit(unsigned flags) {
  return static_cast<CUresult>(guarded([&] {
    require(flags == 0);
    Platform::initialise();
  }));
}

CUresult cuDriverGetVersion(int* version) {
  return static_cast<CUresult>(guarded([&] { deref(version) = CUDA_VERSION; }));
}

CUresult cuGetErrorName(CUresult error, const char** name) {
  return static_cast<CUresult>(
      guarded([&] { require((deref(name) = driverErrorName(error)) != nullptr); }));
}

CUresult cuGetErrorString(CUresult error, const char** text) {
  const CUresult result = cuGetErrorName(error, text);
  if (result == CUDA_SUCCESS && describeError(error)) {
    *text = describeError(error);
  }
  return result;
}

CUresult cuGetProcAddress_v2(const char* name, void** function, int version, cuuint64_t flags,
                             CUdriverProcAddressQueryResult* outcome) {
  return static_cast<CUresult>(guarded([&] {
    void*& found = deref(function) = nullptr;
    require(name && version <= CUDA_VERSION &&
            flags <= CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM);
    if (flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM) {
      found = formAt(name, version, true);
    }
    found = found ? found : formAt(name, version, false);
    if (outcome && found) {
      *outcome = CU_GET_PROC_ADDRESS_SUCCESS;
    } else if (outcome) {
      *outcome = formAt(name, CUDA_VERSION, false) ? CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT
                                                   : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    }
  }));
}

CUresult cuGetProcAddress(const char* name, void** function, int version, cuuint64_t flags) {
  const CUresult result = cuGetProcAddress_v2(name, function, version, flags, nullptr);
  return result == CUDA_SUCCESS && !*function ? CUDA_ERROR_NOT_FOUND : result;
}

/// The tables are undocumented, and only NVIDIA's own code asks for them.
CUresult cuGetExportTable(const void** table, const CUuuid* /*id*/) {
  Dl_info caller{};
  const void* code = __builtin_return_address(0);
  dladdr(code, &caller);
  return static_cast<CUresult>(guarded([&] {
    deref(table) = nullptr;
    const std::string file = caller.dli_fname ? caller.dli_fname : "";
    // NVIDIA's compilers, which ask only for their cache, and its management library do without.
    for (const char* library : {"libnvrtc", "libnvJitLink", "libnvidia-ml"}) {
      require(file.find(library) == file.npos, Status::NotSupported);
    }
    fail(Status::NotSupported, ocelot::loading::whyNotTakenOver(code));
  }));
}

/// No profiler is attached, which is when these do nothing on a GPU too.
CUresult cuProfilerStart() {
  return driverCall([] { currentContext(); });
}

CUresult cuProfilerStop() { return cuProfilerStart(); }

}  // extern "C"
