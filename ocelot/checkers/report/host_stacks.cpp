#include "ocelot/checkers/report/host_stacks.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fmt/core.h>

#include <algorithm>

#include "hydrazine/text.h"

// It comes with GCC, in a folder that other compilers and tools do not search.
#if defined(OCELOT_LIBBACKTRACE) && __has_include(<backtrace.h>)
#include <backtrace.h>
#define OCELOT_READS_DEBUG_INFORMATION
#endif

namespace ocelot::checkers {
namespace {

constexpr int kMostFrames = 48;

std::vector<void*> returnAddresses() {
  std::vector<void*> addresses(kMostFrames);
  addresses.resize(backtrace(addresses.data(), kMostFrames));
  return addresses;
}

Dl_info libraryAt(const void* address) {
  Dl_info library{};
  dladdr(address, &library);
  return library;
}

std::string_view fileNameOf(const Dl_info& library) {
  return hydrazine::fileNameOf(library.dli_fname ? library.dli_fname : "");
}

bool isOurs(const void* address) {
  const std::string_view name = fileNameOf(libraryAt(address));
  return std::ranges::any_of(std::array{"libocelot", "libgpuocelot.", "libcudart.", "libcuda."},
                             [&](const char* prefix) { return name.starts_with(prefix); });
}

/// The positions of an instruction, with those of its inlined callers.
std::vector<trace::SourcePosition> positionsAt([[maybe_unused]] uintptr_t address) {
  using Positions = std::vector<trace::SourcePosition>;
  Positions positions;
#ifdef OCELOT_READS_DEBUG_INFORMATION
  const auto ignore = [](void* /*data*/, const char* /*message*/, int /*error*/) {};
  static backtrace_state* const state = backtrace_create_state(nullptr, 1, ignore, nullptr);
  const auto addLine = [](void* data, uintptr_t, const char* file, int line, const char* function) {
    static_cast<Positions*>(data)->push_back({trace::demangle(function ? function : ""),
                                              file ? file : "",
                                              static_cast<uint32_t>(file ? line : 0)});
    return 0;
  };
  const auto addName = [](void* data, uintptr_t, const char* name, uintptr_t, uintptr_t) {
    if (name) static_cast<Positions*>(data)->back().function = trace::demangle(name);
  };
  backtrace_pcinfo(state, address, addLine, ignore, &positions);
  if (positions.empty()) positions.emplace_back();
  backtrace_syminfo(state, address, addName, ignore, &positions);
#else
  positions.emplace_back();
#endif
  return positions;
}

}  // namespace

HostStackId HostStacks::capture() { return intern(returnAddresses()); }

HostStackId HostStacks::captureFault(const void* instruction) {
  Addresses addresses = returnAddresses();
  addresses.erase(addresses.begin(), std::ranges::find(addresses, instruction));
  if (addresses.empty() || std::ranges::any_of(addresses, isOurs)) return 0;
  // Like the others, it is to point past the start of its instruction.
  addresses.front() = static_cast<char*>(addresses.front()) + 1;
  return intern(std::move(addresses));
}

HostStackId HostStacks::intern(Addresses addresses) {
  const auto [entry, isNew] = ids_.try_emplace(std::move(addresses), stacks_.size());
  if (isNew) stacks_.push_back(&entry->first);
  return entry->second;
}

std::vector<StackFrame> HostStacks::frames(HostStackId id) const {
  std::vector<StackFrame> frames;
  if (id == 0) return frames;
  const Addresses& stack = *stacks_[id];
  auto first = std::ranges::find_if_not(stack, isOurs);
  if (first != stack.begin()) --first;
  for (const void* returnAddress : std::span(first, stack.end())) {
    const char* address = static_cast<const char*>(returnAddress) - 1;
    const Dl_info library = libraryAt(address);
    // Reading the debug information of our own libraries would take long and tell users nothing.
    for (auto& source : isOurs(address) ? std::vector<trace::SourcePosition>(1)
                                        : positionsAt(reinterpret_cast<uintptr_t>(address))) {
      frames.push_back({std::move(source)});
    }
    StackFrame& frame = frames.back();
    frame.code = fmt::format("{}+{:#x}", fileNameOf(library),
                             address - static_cast<const char*>(library.dli_fbase));
    if (frame.source.function.empty() && library.dli_sname)
      frame.source.function = trace::demangle(library.dli_sname);
    if (frame.source.function == "main") break;
  }
  return frames;
}

}  // namespace ocelot::checkers
