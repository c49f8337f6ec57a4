#pragma once

#include <cstdint>
#include <string>
#include <string_view>

/// Taking a command line apart, and putting an answer together.
namespace ocelot::debugger {

/// Removes the first word from `text` and returns it.
std::string_view takeWord(std::string_view& text);

/// Throws `hydrazine::Error`, saying that `what` is expected, unless it is all decimal digits.
uint32_t parseNumber(std::string_view text, std::string_view what);

/// "0-3,8" for 0x10f.
std::string describeLanes(uint32_t lanes);

/// Whether `name` is the path, or its last parts.
bool isFileNamed(std::string_view path, std::string_view name);

}  // namespace ocelot::debugger
