#pragma once

#include <yaml-cpp/yaml.h>

#include <string>
#include <string_view>
#include <vector>

namespace ocelot::runtime {

/// Whether the text is in UTF-16 or UTF-32, which only the library can read.
inline bool isWideText(std::string_view text) { return text.find('\0') != text.npos; }

/// The library knows no line end but LF and CRLF, so a lone CR becomes LF.
std::string withKnownLineEnds(std::string_view text);

/// `YAML::LoadAll`, without its faults: it never returns from a stray comma, lets an open quote
/// take in the rest of the file, and misreads odd indentation. Throws `hydrazine::Error` with
/// `name`, the line and the likely cause.
std::vector<YAML::Node> loadYamlDocuments(std::string_view text, std::string_view name);

}  // namespace ocelot::runtime
