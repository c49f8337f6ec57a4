#include "ocelot/loading/take_over.h"

#include <dlfcn.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "hydrazine/error.h"
#include "hydrazine/log.h"
#include "hydrazine/mapped_file.h"
#include "ocelot/loading/runtime_copy.h"
#include "ocelot/loading/stand_ins.h"

namespace ocelot::loading {
namespace {

using hydrazine::ElfFile;
using hydrazine::Error;

using Jump = std::array<uint8_t, 14>;

struct Patch {
  uint8_t* code;
  Jump jump;
};

Jump jumpTo([[maybe_unused]] const void* target) {
#ifdef __x86_64__
  Jump jump = {0xff, 0x25};  // jmp *0(%rip), and then the address
  std::memcpy(&jump[jump.size() - sizeof target], &target, sizeof target);
  return jump;
#else
  throw Error("that works on x86-64 only. " + relinkAdvice());
#endif
}

/// Null if the address is in no loaded file.
const link_map* objectAt(const void* address) {
  Dl_info info{};
  void* object = nullptr;
  return dladdr1(address, &info, &object, RTLD_DL_LINKMAP) ? static_cast<link_map*>(object)
                                                           : nullptr;
}

/// The file may have been replaced since it was loaded.
bool isAsInFile(const link_map& object, const ElfFile& file, uint64_t address) {
  const auto* code = reinterpret_cast<const uint8_t*>(object.l_addr + address);
  return objectAt(code) == &object &&
         std::ranges::any_of(file.sections(), [&](const ElfFile::Section& section) {
           const uint64_t offset = address - section.address;
           // The first byte may be a debugger's breakpoint.
           return offset < section.contents.size() &&
                  sizeof(Jump) <= section.contents.size() - offset &&
                  std::memcmp(code + 1, &section.contents[offset + 1], sizeof(Jump) - 1) == 0;
         });
}

std::vector<Patch> planPatches(const link_map& object, const ElfFile& file,
                               const RuntimeCopy& copy) {
  // It is never closed.
  void* standIn = dlopen(runtimeStandIn(copy.major).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!standIn) {
    throw Error(dlerror());
  }
  std::vector<Patch> patches;
  for (const auto& [name, address, room] : copy.functions) {
    if (const void* ours = dlsym(standIn, std::string(name).c_str())) {
      if (room < sizeof(Jump)) {
        throw Error(std::string(name) + " has no room for a jump. " + relinkAdvice());
      }
      patches.push_back({reinterpret_cast<uint8_t*>(object.l_addr + address), jumpTo(ours)});
    }
  }
  dlerror();  // The program is not to see that some of the names were its own.
  if (patches.empty()) {
    throw Error("it has none of the runtime's functions. " + relinkAdvice());
  }
  for (const Patch& patch : {patches.front(), patches.back()}) {
    if (!isAsInFile(object, file, reinterpret_cast<uint64_t>(patch.code) - object.l_addr)) {
      throw Error("the file differs from what was loaded");
    }
  }
  return patches;
}

/// The patches are in the order of their addresses. ThreadSanitizer has no shadow for code.
[[gnu::no_sanitize_thread]] void apply(const std::vector<Patch>& patches) {
  uint8_t* start = patches.front().code;
  start -= reinterpret_cast<uintptr_t>(start) % getpagesize();
  const size_t length = patches.back().code + sizeof(Jump) - start;
  // A system that forbids this refuses before the code has lost its right to run.
  if (mprotect(start, length, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
    throw Error(std::string("its code cannot be changed (") + std::strerror(errno) + "). " +
                relinkAdvice());
  }
  for (const Patch& patch : patches) {
    __builtin_memcpy(patch.code, &patch.jump, sizeof(Jump));
  }
  mprotect(start, length, PROT_READ | PROT_EXEC);
}

std::string displayName(const link_map& object) {
  return *object.l_name != '\0' ? object.l_name : program_invocation_name;
}

bool isStripped(const link_map& object) {
  try {
    const hydrazine::MappedFile file(*object.l_name != '\0' ? object.l_name : "/proc/self/exe");
    return holdsStrippedRuntime(ElfFile(file.bytes()));
  } catch (const Error&) {
    return false;
  }
}

/// Many programs never clear what `malloc` gives them, and are saved by the zeros of a new heap. So
/// what we have used and freed before they start is returned to the system and never given out.
void retireUsedHeap() {
  malloc_trim(0);
  const void* const end = sbrk(0);
  // 0 if the program brings another allocator.
  size_t left = mallinfo2().fordblks;
  for (size_t size = 64 << 10; size >= 2 << 10; size /= 2) {
    for (; left > 0; left -= std::min(left, size)) {
      if (void* volatile block = std::malloc(size); !block || block >= end) {
        std::free(block);
        break;
      }
    }
  }
}

}  // namespace

std::string whyNotTakenOver(const void* code) {
  const link_map* object = objectAt(code);
  if (!object) {
    return "cuGetExportTable is not supported";
  }
  const std::string name = displayName(*object);
  if (const auto advice = closedLibraryAdvice(name)) {
    return name + " " + *advice;
  }
  if (isStripped(*object)) {
    return name + " " + strippedAdvice();
  }
  return name + " needs private tables of NVIDIA's driver, as a CUDA runtime does that " +
         "`ocelot run` has not taken over. " + relinkAdvice();
}

}  // namespace ocelot::loading

void ocelot_take_over(const link_map* object, const char* path) noexcept {
  using namespace ocelot::loading;
  try {
    const hydrazine::MappedFile mapped(path);
    const hydrazine::ElfFile file(mapped.bytes());
    if (const auto copy = findRuntimeCopy(file)) {
      apply(planPatches(*object, file, *copy));
    }
  } catch (const std::exception& error) {
    hydrazine::logError("cannot take over the CUDA runtime in " + displayName(*object) + ": " +
                        error.what());
  }
  // The program itself is the first in the list.
  if (!object->l_prev) {
    retireUsedHeap();
  }
}
