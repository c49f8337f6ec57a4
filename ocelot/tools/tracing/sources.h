#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace ocelot::tools {

/// The source files that PTX names, as they are on this machine now.
class Sources {
 public:
  /// Empty if the file cannot be read.
  const std::vector<std::string>& linesOf(std::string_view path);
  /// Counts from 1. Empty if there is no such line.
  std::string_view line(std::string_view path, uint32_t number);

 private:
  std::map<std::string, std::vector<std::string>, std::less<>> files_;
};

/// The part after the last slash.
inline std::string_view baseName(std::string_view path) {
  return path.substr(path.find_last_of("/\\") + 1);
}

}  // namespace ocelot::tools
