#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "ocelot/tools/suite/pattern.h"

namespace ocelot::tools::suite {

/// How to read a file: a value of the key `format`.
struct FileFormat;

/// Throws `hydrazine::Error`, which lists the formats.
const FileFormat& findFileFormat(std::string_view name);

/// An item of a case's `compare`.
struct Comparison {
  std::string file;
  std::string reference;
  const FileFormat* format = nullptr;
  double absolute = 0;
  double relative = 0;
  double outliers = 0;
  uint64_t header = 0;
  std::optional<Pattern> only;
  std::optional<Pattern> ignore;
};

/// Throws `hydrazine::Error`, which says where the files differ or why they cannot be read.
void compareFiles(const Comparison& comparison, const std::filesystem::path& directory);

}  // namespace ocelot::tools::suite
