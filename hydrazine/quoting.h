#pragma once

#include <string>
#include <string_view>

/// Keeps any bytes text in the formats that we write. Each function gives valid UTF-8, with U+FFFD
/// for bytes that are not.
namespace hydrazine {

/// With its quotation marks.
std::string jsonString(std::string_view text);

/// Quoted if it has to be. Text that a spreadsheet would take for a formula gets a `'` in front.
std::string csvField(std::string_view text);

/// A Graphviz label with its quotation marks. A newline ends a line that is set flush left.
std::string dotString(std::string_view text);

/// For a terminal: control characters become spaces.
std::string printable(std::string_view text);

}  // namespace hydrazine
