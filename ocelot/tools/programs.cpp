#include "ocelot/tools/programs.h"

#include <unistd.h>

#include <cstdio>
#include <filesystem>

#include "hydrazine/error.h"
#include "hydrazine/text.h"
#include "ocelot/loading/stand_ins.h"

namespace ocelot::tools {
namespace {

namespace fs = std::filesystem;

std::string outputOfLdd(const std::string& path) {
  // In a variable, the name needs no quoting.
  setenv("EXAMINED_FILE", fs::canonical(path).c_str(), 1);
  std::FILE* pipe = popen("LC_ALL=C ldd \"$EXAMINED_FILE\" 2>&1", "r");
  if (!pipe) {
    throw hydrazine::Error("cannot run ldd");
  }
  std::string text;
  for (int character = 0; (character = std::fgetc(pipe)) != EOF;) {
    text += static_cast<char>(character);
  }
  if (pclose(pipe) != 0) {
    throw hydrazine::Error("ldd cannot list its libraries: " + std::string(hydrazine::trim(text)));
  }
  return text;
}

}  // namespace

std::string findProgram(const std::string& name) {
  const char* folders = std::getenv("PATH");
  if (folders && name.find('/') == std::string::npos) {
    for (const std::string_view folder : hydrazine::split(folders, ':')) {
      const fs::path path = fs::path(folder) / name;
      if (access(path.c_str(), X_OK) == 0 && !fs::is_directory(path)) {
        return path;
      }
    }
  }
  return name;
}

void exportLibraryPath() {
  const fs::path folder = loading::standInFolder();
  prependTo("LD_LIBRARY_PATH", folder.string() + ":" + folder.parent_path().string());
}

void prependTo(const char* variable, const std::string& entry) {
  const char* others = std::getenv(variable);
  setenv(variable, (others && *others ? entry + ":" + others : entry).c_str(), 1);
}

std::vector<NeededLibrary> neededLibraries(const std::string& path) {
  constexpr std::string_view kArrow = " => ";
  const std::string listing = outputOfLdd(path);
  std::vector<NeededLibrary> libraries;
  // A line is "NAME => PATH (ADDRESS)", "NAME => not found" or "PATH (ADDRESS)".
  for (std::string_view line : hydrazine::split(listing, '\n')) {
    if (!line.starts_with('\t')) {
      continue;
    }
    line = hydrazine::trim(line.substr(0, line.rfind(" (0x")));
    if (const size_t arrow = line.find(kArrow); arrow != std::string_view::npos) {
      const std::string found(line.substr(arrow + kArrow.size()));
      libraries.push_back({std::string(line.substr(0, arrow)), found == "not found" ? "" : found});
    } else if (line.find('/') != std::string_view::npos) {
      libraries.push_back({std::string(line), std::string(line)});
    }
  }
  return libraries;
}

}  // namespace ocelot::tools
