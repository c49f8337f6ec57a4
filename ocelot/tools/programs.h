#pragma once

#include <string>
#include <vector>

/// Which files make up a program.
namespace ocelot::tools {

/// The file that a shell would run for this name; the name itself if there is none.
std::string findProgram(const std::string& name);

/// Puts Ocelot's libraries first on this process's `LD_LIBRARY_PATH`.
void exportLibraryPath();

/// Adds to the front of a variable's colon-separated list.
void prependTo(const char* variable, const std::string& entry);

struct NeededLibrary {
  std::string name;
  /// Empty if it is not found.
  std::string path;
};

/// What the dynamic linker loads with a program or library, directly or not. None of it is run.
std::vector<NeededLibrary> neededLibraries(const std::string& path);

}  // namespace ocelot::tools
