#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ocelot/ir/module.h"

/// Where in the source an instruction comes from.
namespace ocelot::trace {

struct SourcePosition {
  /// Demangled. Empty for an inlined function whose name the PTX does not give.
  std::string function;
  /// Empty, with `line` 0, if the module has no line information.
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;

  bool operator==(const SourcePosition&) const = default;
};

/// The position of an instruction and then those of the calls by which it was inlined, ending in
/// the function with the mangled name `function`. Never empty. `location` is
/// `Instruction::location`.
std::vector<SourcePosition> sourcePositions(const ir::Module& module, const std::string& function,
                                            uint32_t location);

/// A C++ name as it was written; any other as it is.
std::string demangle(const std::string& name);

/// "scale<float>" for "void scale<float>(float*, int)".
std::string withoutSignature(const std::string& demangled);

/// What a user may call a function: by its mangled `symbol`, by its name with and without the
/// signature, by that without template arguments, and then also without namespaces.
std::vector<std::string> namesOf(const std::string& symbol);
/// Whether any of those is `pattern`, or matches it as a shell's wildcards do.
bool isNamed(const std::string& symbol, const std::string& pattern);

}  // namespace ocelot::trace
