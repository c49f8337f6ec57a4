#include "ocelot/loading/runtime_copy.h"

#include <elf.h>

#include <algorithm>
#include <cstring>

namespace ocelot::loading {
namespace {

using hydrazine::ElfFile;
using Symbols = std::vector<ElfFile::Symbol>;

constexpr uint64_t kFunctionAlignment = 16;

struct ClosedLibrary {
  std::string_view prefix;
  std::string_view product;
};

constexpr ClosedLibrary kClosedLibraries[] = {
    {"libcublas", "cuBLAS"},     {"libnvblas", "cuBLAS"}, {"libcudnn", "cuDNN"},
    {"libcufft", "cuFFT"},       {"libcurand", "cuRAND"}, {"libcusolver", "cuSOLVER"},
    {"libcusparse", "cuSPARSE"}, {"libcudss", "cuDSS"},   {"libcutensor", "cuTENSOR"},
    {"libnpp", "NPP"},           {"libnvjpeg", "nvJPEG"}, {"libnvinfer", "TensorRT"},
    {"libnvoptix", "OptiX"},     {"libcufile", "cuFile"}, {"libcupti", "CUPTI"},
};

bool defines(const Symbols& symbols, std::string_view name) {
  return std::ranges::any_of(symbols, [&](const auto& s) { return s.isDefined && s.name == name; });
}

bool isOurs(const ElfFile& file) {
  return std::ranges::count(file.dynamicStrings(DT_NEEDED), "libocelot-core.so") != 0 &&
         defines(file.symbols(".dynsym"), "cudaGetExportTable");
}

/// The runtime is one object file, so a copy has all of its functions, used or not.
bool namesRuntime(const Symbols& symbols) {
  return defines(symbols, "__cudaRegisterFatBinary") && defines(symbols, "cudaGetExportTable");
}

/// The table that names all the functions of the runtime, if any does.
Symbols runtimeSymbols(const ElfFile& file) {
  // `strip -x` removes the local symbols, among them just those of the runtime that are in use.
  Symbols symbols = file.symbols(".symtab");
  if (namesRuntime(symbols) &&
      std::ranges::any_of(symbols, [](const auto& s) { return s.isLocal && s.isFunction; })) {
    return symbols;
  }
  symbols = file.symbols(".dynsym");
  return namesRuntime(symbols) ? symbols : Symbols();
}

int majorVersion(const Symbols& symbols) {
  if (defines(symbols, "cudaGetDeviceProperties_v2")) {
    return 12;
  }
  return defines(symbols, "cudaThreadExit") ? 11 : 13;
}

}  // namespace

std::optional<RuntimeCopy> findRuntimeCopy(const ElfFile& file) {
  Symbols symbols = isOurs(file) ? Symbols() : runtimeSymbols(file);
  if (symbols.empty()) {
    return std::nullopt;
  }
  RuntimeCopy copy{majorVersion(symbols)};
  std::erase_if(symbols, [](const auto& s) { return !s.isDefined || !s.isFunction; });
  std::ranges::sort(symbols, {}, &ElfFile::Symbol::address);
  for (const ElfFile::Symbol& symbol : symbols) {
    if (symbol.name.starts_with("cuda") || symbol.name.starts_with("__cuda")) {
      uint64_t end = (symbol.address + symbol.size + kFunctionAlignment - 1) & -kFunctionAlignment;
      const auto next =
          std::ranges::upper_bound(symbols, symbol.address, {}, &ElfFile::Symbol::address);
      end = next != symbols.end() ? std::min(end, next->address) : end;
      copy.functions.push_back({symbol.name, symbol.address, end - symbol.address});
    }
  }
  return copy;
}

bool holdsStrippedRuntime(const ElfFile& file) {
  const ElfFile::Section* constants = file.findSection(".rodata");
  const auto mentions = [&](std::string_view text) {
    return memmem(constants->contents.data(), constants->contents.size(), text.data(), text.size());
  };
  // The runtime looks the first up in the driver, and the second is in its table of errors.
  return constants && !constants->contents.empty() && mentions("cuGetExportTable") &&
         mentions("cudaErrorInsufficientDriver") && runtimeSymbols(file).empty();
}

std::string strippedAdvice() {
  return "is stripped, so the CUDA runtime in it cannot be taken over. " + relinkAdvice() +
         ", or keep its symbols, as `strip -g` does";
}

std::string relinkAdvice() {
  return "Relink it with `-cudart shared` (CMake: -DCMAKE_CUDA_RUNTIME_LIBRARY=Shared)";
}

std::optional<std::string> closedLibraryAdvice(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  for (const auto& [prefix, product] : kClosedLibraries) {
    if (name.starts_with(prefix)) {
      return "is " + std::string(product) +
             ", a closed library that works only with NVIDIA's driver and a GPU. Calls into it "
             "fail, and no flag changes that";
    }
  }
  return std::nullopt;
}

}  // namespace ocelot::loading
