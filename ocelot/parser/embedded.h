#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "ocelot/parser/fat_binary.h"

/// Finds the PTX in a file that is not loaded.
namespace ocelot::parser {

/// The PTX of one module, which is one compiled source file, for one target.
struct EmbeddedPtx {
  /// Counts from 1. A module's targets share it, and follow one another.
  unsigned number = 0;
  /// The archive member or source file that it came from, if that is recorded.
  std::string origin;
  /// "sm_90a".
  std::string target;
  /// Compiled with `-rdc=true`, and so to be linked with the others that were.
  bool isSeparable = false;
  /// Decompresses it. The file's bytes must still be in place.
  std::function<std::string()> text;
};

struct EmbeddedModules {
  std::vector<EmbeddedPtx> texts;
  /// How many more modules hold machine code alone.
  unsigned withoutPtx = 0;
};

/// Whether a file starts as an ELF file, an archive or a fat binary does.
bool isBinary(Bytes file);

/// Searches a fat binary, a cubin, an object file, an archive, a shared library or an executable.
/// NVIDIA's device runtime is left out. Throws `NoPtxError` if nothing is found, and
/// `hydrazine::Error` if the file is damaged.
EmbeddedModules findEmbeddedPtx(Bytes file);

/// The architecture that PTX text names, found without parsing it; empty if there is none.
std::string targetIn(std::string_view text);

/// Fat binaries pad their text with NULs, and so do programs that save what NVRTC gave them.
std::string withoutPadding(std::string text);

}  // namespace ocelot::parser
