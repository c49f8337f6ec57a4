#include "hydrazine/text.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "hydrazine/error.h"

namespace hydrazine {

std::string_view trim(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  text = text.substr(0, text.find_last_not_of(kBlanks) + 1);
  return text.empty() ? text : text.substr(text.find_first_not_of(kBlanks));
}

std::string lowerCase(std::string_view text) {
  std::string result;
  for (const unsigned char letter : text) {
    result += static_cast<char>(std::tolower(letter));
  }
  return result;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string_view withoutByteOrderMark(std::string_view text) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  return text.starts_with(kMark) ? text.substr(kMark.size()) : text;
}

std::string counted(uint64_t count, std::string_view noun) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

std::string_view fileNameOf(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string readFile(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"),
                                                             std::fclose);
  std::string contents;
  std::array<char, 1 << 14> block;
  while (file && !std::feof(file.get()) && !std::ferror(file.get())) {
    contents.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
  }
  if (!file || std::ferror(file.get())) {
    throw Error("cannot read " + path + ": " + std::strerror(errno));
  }
  return contents;
}

std::string readText(const std::string& path) {
  std::string text(withoutByteOrderMark(readFile(path)));
  if (text.find('\0') != text.npos) throw Error(path + " is not text in UTF-8");
  if (text.find('\n') == text.npos) std::ranges::replace(text, '\r', '\n');
  return text;
}

}  // namespace hydrazine
