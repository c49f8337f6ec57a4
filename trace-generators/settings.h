#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ocelot::generators {

/// The numbers from `first` to `last`, both included.
struct NumberRange {
  uint64_t first = 0;
  uint64_t last = 0;

  bool operator==(const NumberRange&) const = default;
};

/// What generators are shown. An empty list lets everything through.
struct Selection {
  /// Names, with `*` and `?`.
  std::vector<std::string> kernels;
  std::vector<NumberRange> launches;
  /// Linear indices, in which x varies fastest.
  std::vector<NumberRange> blocks;

  bool operator==(const Selection&) const = default;
};

struct CacheSettings {
  uint64_t l1Bytes = uint64_t{256} << 10;
  uint32_t l1Ways = 4;
  uint64_t l2Bytes = uint64_t{50} << 20;
  uint32_t l2Ways = 16;
  uint32_t lineBytes = 128;

  bool operator==(const CacheSettings&) const = default;
};

/// See docs/tracing.md. An empty path or list asks for nothing.
struct Settings {
  std::string traceFolder;
  std::string timelineFile;
  std::string coverageFile;
  std::string blockCountFile;
  /// Whether an earlier trace or timeline may be replaced.
  bool overwrite = false;
  /// The names of built-in generators.
  std::vector<std::string> generators;
  /// For their tables as CSV files. Without it they are printed.
  std::string generatorFolder;
  std::vector<std::string> plugins;
  Selection selection;
  CacheSettings cache;

  bool operator==(const Settings&) const = default;
};

}  // namespace ocelot::generators
