#pragma once

#include <map>
#include <string>
#include <vector>

#include "ocelot/debugger/launch.h"

namespace ocelot::debugger {

/// Shows source and PTX. Each text is whole lines, without the end of the last.
class Listing {
 public:
  /// Throws `hydrazine::Error` if the file cannot be read, or ends before `first`.
  std::string source(const std::string& path, uint32_t first, uint32_t last);
  /// One line, or in its place why it cannot be shown.
  std::string sourceLine(const std::string& path, uint32_t line);

  /// The instructions that were written in these lines of PTX, under their source lines. An arrow
  /// marks `current`.
  std::string ptx(const ir::Module& module, const ir::Function& function, uint32_t first,
                  uint32_t last, uint32_t current);

 private:
  const std::vector<std::string>& linesOf(const std::string& path);

  std::map<std::string, std::vector<std::string>> files_;
};

/// The frame's instruction as it was written, with the number of its line.
std::string describeInstruction(const ir::Module& module, const Frame& frame);

/// "scale<float> at app.cu:12", or "scale<float> at PTX line 80".
std::string describe(const Frame& frame);

}  // namespace ocelot::debugger
