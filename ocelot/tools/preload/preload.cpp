// The library that `ocelot run` preloads into a program and all that it starts. It looks at each
// file as that is loaded, and brings in the rest of Ocelot if one seems to hold a CUDA runtime.
//
// Most of those processes have nothing to do with CUDA. So this needs only libc, allocates nothing,
// and makes its own system calls: libc's may be wrapped by a library that is not yet initialised.

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstring>

#include "ocelot/loading/take_over.h"

namespace {

/// Every runtime defines this, and hardly any other file names it.
constexpr char kTelltale[] = "cudaGetExportTable";

bool hasTelltale(const char* file, size_t size) {
  const auto fits = [&](size_t offset, size_t length) {
    return offset <= size && length <= size - offset;
  };
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(file);
  if (!fits(0, sizeof *header) || !fits(header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr))) {
    return false;
  }
  const auto* sections = reinterpret_cast<const Elf64_Shdr*>(file + header->e_shoff);
  for (const Elf64_Shdr* section = sections; section != sections + header->e_shnum; ++section) {
    if (section->sh_type == SHT_STRTAB && fits(section->sh_offset, section->sh_size) &&
        memmem(file + section->sh_offset, section->sh_size, kTelltale, sizeof kTelltale)) {
      return true;
    }
  }
  return false;
}

bool seemsToHoldRuntime(const char* path) {
  const long file = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  if (file < 0) {
    return false;
  }
  const long size = syscall(SYS_lseek, file, 0L, SEEK_END);
  const long start = syscall(SYS_mmap, nullptr, size, long{PROT_READ}, long{MAP_PRIVATE}, file, 0L);
  syscall(SYS_close, file);
  if (start == -1) {
    return false;
  }
  const bool found = hasTelltale(reinterpret_cast<const char*>(start), size);
  syscall(SYS_munmap, start, size);
  return found;
}

void takeOver(const link_map* object, const char* path) {
  Dl_info self{};
  dladdr(kTelltale, &self);
  const auto folderLength = static_cast<int>(strrchr(self.dli_fname, '/') - self.dli_fname);
  char corePath[PATH_MAX];
  snprintf(corePath, sizeof corePath, "%.*s/../libocelot-core.so", folderLength, self.dli_fname);
  void* core = dlopen(corePath, RTLD_NOW | RTLD_LOCAL);
  if (void* function = core ? dlsym(core, "ocelot_take_over") : nullptr) {
    reinterpret_cast<decltype(&ocelot_take_over)>(function)(object, path);
  } else {
    fprintf(stderr, "ocelot: error: cannot take over the CUDA runtime: %s\n", dlerror());
  }
}

void inspect(const link_map* object, const char* path) {
  const int error = errno;
  if (seemsToHoldRuntime(path)) {
    takeOver(object, path);
  }
  errno = error;
}

/// Runs before the program's constructors, even if that has a `__gmon_start__` of its own (-pg).
[[gnu::constructor]] void inspectProgram() {
  const bool startedByLoader = getauxval(AT_BASE) == 0;
  inspect(_r_debug.r_map, startedByLoader ? program_invocation_name : "/proc/self/exe");
}

}  // namespace

/// Each library calls this hook for profilers once it is relocated and before its constructors,
/// which register its kernels. That holds whether it is linked or opened with `dlopen`.
extern "C" void __gmon_start__() {
  Dl_info info;
  void* caller = nullptr;
  if (dladdr1(__builtin_return_address(0), &info, &caller, RTLD_DL_LINKMAP) &&
      caller != _r_debug.r_map) {
    inspect(static_cast<link_map*>(caller), info.dli_fname);
  }
}
