#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hydrazine {

std::string_view trim(std::string_view text);
std::string lowerCase(std::string_view text);
/// There is always one more part than there are separators.
std::vector<std::string_view> split(std::string_view text, char separator);

/// Throws `Error`, naming the file and the cause.
std::string readFile(const std::string& path);

}  // namespace hydrazine
