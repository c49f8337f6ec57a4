#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "ocelot/ir/module.h"
#include "ocelot/parser/lexer.h"

namespace ocelot::parser {

/// Reads the directives that tie PTX to its source. Each `parse` starts after the directive's name.
class DebugInfo {
 public:
  DebugInfo(Lexer& lexer, ir::Module& module) : lexer_(lexer), module_(module) {}

  void parseFile();
  /// Returns a value for `Instruction::location`.
  uint32_t parseLocation();
  /// Keeps the strings of `.debug_str`, and skips all else.
  void parseSection();
  /// Names the inlined functions, whose strings come after the code.
  void finish();

 private:
  /// File, line and column.
  using Place = std::array<uint32_t, 3>;
  /// A label in `.debug_str` and an offset from it.
  using StringReference = std::pair<std::string_view, int64_t>;

  uint32_t parseFileIndex();
  Place parsePlace();
  uint32_t intern(Place place, uint32_t inlinedAt, StringReference function);

  Lexer& lexer_;
  ir::Module& module_;
  std::map<uint64_t, uint32_t> fileIndices_;
  std::map<std::tuple<Place, uint32_t, StringReference>, uint32_t> locations_;
  /// The last location at each place, which is the one that `inlined_at` means.
  std::map<Place, uint32_t> latest_;
  std::string strings_;
  std::map<std::string_view, size_t> stringLabels_ = {{".debug_str", 0}};
};

}  // namespace ocelot::parser
