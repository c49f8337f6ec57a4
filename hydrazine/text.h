#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace hydrazine {

std::string_view trim(std::string_view text);
std::string lowerCase(std::string_view text);
/// There is always one more part than there are separators.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string_view withoutByteOrderMark(std::string_view text);
/// "1 kernel", "2 kernels".
std::string counted(uint64_t count, std::string_view noun);
/// Without its folders.
std::string_view fileNameOf(std::string_view path);

/// Throws `Error`, naming the file and the cause.
std::string readFile(const std::string& path);
/// The same for a file that a person has written: drops a byte-order mark, turns the line ends of
/// classic Mac OS into "\n", and refuses a file with a NUL, as those in UTF-16 have.
std::string readText(const std::string& path);

}  // namespace hydrazine
