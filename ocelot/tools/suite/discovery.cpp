#include "ocelot/tools/suite/discovery.h"

#include <elf.h>
#include <unistd.h>

#include <algorithm>

#include "hydrazine/elf.h"
#include "hydrazine/error.h"
#include "hydrazine/mapped_file.h"
#include "ocelot/loading/runtime_copy.h"

namespace ocelot::tools::suite {
namespace {

namespace fs = std::filesystem;

bool isCudaLibrary(std::string_view name) {
  return name.starts_with("libcudart.so") || name.starts_with("libcuda.so") ||
         name.starts_with("libocelot.so");
}

/// One that cannot be read counts, so that it fails and does not just drop out of the suite.
bool isCudaProgram(const fs::path& path) try {
  const hydrazine::MappedFile mapped(path);
  if (!hydrazine::ElfFile::hasMagic(mapped.bytes())) {
    return false;
  }
  const hydrazine::ElfFile file(mapped.bytes());
  const std::vector<std::string_view> needed = file.dynamicStrings(DT_NEEDED);
  const bool isProgram =
      file.findSection(".interp") || (needed.empty() && file.findSection(".init"));
  return isProgram && (file.findSection(".nvFatBinSegment") || loading::findRuntimeCopy(file) ||
                       std::ranges::any_of(needed, isCudaLibrary));
} catch (const hydrazine::Error&) {
  return true;
}

/// CMake leaves programs of its own in its folder, from probing the compiler.
bool isPassedOver(const fs::path& folder) {
  return folder.filename().string().starts_with('.') || folder.filename() == "CMakeFiles";
}

}  // namespace

std::vector<Run> discoverRuns(const fs::path& folder, const std::vector<Column>& columns,
                              const fs::path& logs) {
  const fs::path home = fs::canonical(folder);
  std::vector<fs::path> programs;
  for (fs::recursive_directory_iterator entry(home); entry != end(entry); ++entry) {
    const fs::path& path = entry->path();
    std::error_code ignored;
    if (entry->is_directory(ignored) && isPassedOver(path)) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file(ignored) && access(path.c_str(), X_OK) == 0 &&
               isCudaProgram(path)) {
      programs.push_back(path);
    }
  }
  if (programs.empty()) {
    throw hydrazine::Error(folder.string() + " holds no suite.yaml and no CUDA executable");
  }
  std::ranges::sort(programs);
  std::vector<Run> runs;
  for (const fs::path& program : programs) {
    for (const Column& column : columns) {
      Run& run = runs.emplace_back(Run::make(program.lexically_relative(home), column, home, logs));
      run.directory = program.parent_path();
      run.command.words = {program};
    }
  }
  return runs;
}

}  // namespace ocelot::tools::suite
