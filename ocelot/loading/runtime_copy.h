#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hydrazine/elf.h"

namespace ocelot::loading {

/// NVIDIA's runtime in a file: linked into a program or library, or its own libcudart.so.
struct RuntimeCopy {
  struct Function {
    std::string_view name;
    /// Relative to the file's base.
    uint64_t address = 0;
    /// How many bytes from there are this function's or padding.
    uint64_t room = 0;
  };

  /// 11 stands for all before 12.
  int major = 0;
  /// Those with names like the runtime's, which may include some of the program's own.
  std::vector<Function> functions;
};

/// Finds it by its symbols, so not in a stripped file. The names point into the file.
std::optional<RuntimeCopy> findRuntimeCopy(const hydrazine::ElfFile& file);

/// Whether the file has a copy that `findRuntimeCopy` cannot find.
bool holdsStrippedRuntime(const hydrazine::ElfFile& file);

/// What to tell the user of such a file, to follow its name.
std::string strippedAdvice();

/// A sentence on how to do without a copy.
std::string relinkAdvice();

/// If the file is one of NVIDIA's libraries that work only on a GPU, what to tell the user, to
/// follow its name.
std::optional<std::string> closedLibraryAdvice(std::string_view path);

}  // namespace ocelot::loading
