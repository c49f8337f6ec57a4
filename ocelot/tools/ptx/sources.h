#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ocelot/ir/module.h"
#include "ocelot/parser/embedded.h"

namespace ocelot::tools::ptx {

/// One text of PTX in one of the files. Module numbers run on from file to file.
struct Source : parser::EmbeddedPtx {
  /// As the user named it.
  std::string file;
  /// False if the file is nothing but this text.
  bool isEmbedded = false;
  /// Keeps the file's bytes in place.
  std::shared_ptr<const void> contents;

  /// For messages: "scale.ptx", or "app[2:sm_80]".
  std::string name() const;
  ir::Module parse() const;
  /// The line that precedes it in a text of several modules. `readSources` splits such a text.
  std::string banner() const;
};

/// Reads text and binaries; "-" is standard input. Throws `hydrazine::Error` if a file is damaged
/// or holds no PTX.
std::vector<Source> readSources(const std::vector<std::string>& files);

}  // namespace ocelot::tools::ptx
