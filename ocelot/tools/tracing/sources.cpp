#include "ocelot/tools/tracing/sources.h"

#include <filesystem>

#include "hydrazine/error.h"
#include "hydrazine/text.h"

namespace ocelot::tools {
namespace {

constexpr uintmax_t kMostSourceBytes = uintmax_t{16} << 20;

std::vector<std::string> readSourceLines(const std::string& path) try {
  // The size of anything but a plain file is given as the largest number.
  std::error_code ignored;
  if (std::filesystem::file_size(path, ignored) > kMostSourceBytes) return {};
  const std::string contents = hydrazine::readFile(path);
  const std::string_view text = hydrazine::withoutByteOrderMark(contents);
  std::vector<std::string> lines;
  for (const std::string_view line : hydrazine::split(text, '\n')) {
    lines.emplace_back(line.substr(0, line.find_last_not_of(" \t\r") + 1));
  }
  return lines;
} catch (const hydrazine::Error&) {
  return {};
}

}  // namespace

const std::vector<std::string>& Sources::linesOf(std::string_view path) {
  auto file = files_.find(path);
  if (file == files_.end()) file = files_.emplace(path, readSourceLines(std::string(path))).first;
  return file->second;
}

std::string_view Sources::line(std::string_view path, uint32_t number) {
  const std::vector<std::string>& lines = linesOf(path);
  return number == 0 || number > lines.size() ? std::string_view() : lines[number - 1];
}

}  // namespace ocelot::tools
