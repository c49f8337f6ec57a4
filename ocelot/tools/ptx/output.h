#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ocelot/tools/ptx/options.h"
#include "ocelot/tools/ptx/sources.h"

namespace ocelot::tools::ptx {

/// Files that are replaced together, and only when all of them have been written in full.
class PendingFiles {
 public:
  /// None of `inputs` may be replaced.
  explicit PendingFiles(std::vector<std::string> inputs) : inputs_(std::move(inputs)) {}
  PendingFiles(const PendingFiles&) = delete;
  /// Discards what has not been committed.
  ~PendingFiles();

  /// Throws if `add` is sure to fail, so that a long job can fail before it starts.
  void checkWritable(const std::string& path) const;
  /// An empty path is standard output. That, a device or a pipe is written at once.
  void add(const std::string& path, std::string_view contents);
  void commit();

 private:
  struct File {
    std::string temporary;
    std::string path;
  };

  std::vector<std::string> inputs_;
  std::vector<File> files_;
};

/// To `-o`, or to standard output.
void writeOutput(const Options& options, std::string_view text);

struct ModuleText {
  const Source* source;
  std::string text;
};

/// If `-o` is a folder, each gets a file there. Otherwise several follow one another, with banners.
void writeModules(const Options& options, const std::vector<ModuleText>& modules);

}  // namespace ocelot::tools::ptx
