#pragma once

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ocelot/ir/annotations.h"
#include "ocelot/ir/module.h"
#include "ocelot/parser/expansion.h"
#include "ocelot/parser/lexer.h"

namespace ocelot::parser {

/// Reads the directives that tie PTX to its source. Each `parse` starts after the directive's name.
class DebugInfo {
 public:
  DebugInfo(Lexer& lexer, ir::Module& module) : lexer_(lexer), module_(module) {}

  void parseFile();
  /// Returns a value for `Instruction::location`.
  uint32_t parseLocation();
  /// Keeps the strings of `.debug_str`, and copies the section to `annotations` unless that is
  /// null.
  void parseSection(ir::Annotations* annotations);
  /// Names the inlined functions, whose strings come after the code, and sorts the files.
  void finish(Expansion& expansion);

 private:
  /// File, line and column.
  using Place = std::array<uint32_t, 3>;
  /// A label in `.debug_str`, by its index in `stringOffsets_`, and an offset from it.
  using StringReference = std::array<uint32_t, 2>;
  /// A place, its call site and the inlined function.
  using Key = std::array<uint32_t, 6>;
  struct Hash {
    template <size_t Count>
    size_t operator()(const std::array<uint32_t, Count>& words) const {
      uint64_t hash = 0;
      for (const uint32_t word : words) hash = (hash + word) * 0x9E3779B97F4A7C15;
      return hash;
    }
  };
  /// What is known of a location besides its `ir::Location`.
  struct Inlining {
    StringReference function;
    uint32_t depth;
  };

  uint32_t parseFileIndex();
  Place parsePlace();
  void sortFiles();
  uint32_t indexOfLabel(std::string_view label);
  uint32_t intern(Place place, uint32_t inlinedAt, StringReference function);

  Lexer& lexer_;
  ir::Module& module_;
  boost::unordered_flat_map<uint32_t, uint32_t> fileIndices_;
  boost::unordered_flat_map<Key, uint32_t, Hash> locations_;
  std::vector<Inlining> inlinings_;
  /// The last location at each place, which is the one that `inlined_at` means.
  boost::unordered_flat_map<Place, uint32_t, Hash> latest_;
  std::string strings_;
  boost::unordered_flat_map<std::string_view, uint32_t> labels_ = {{".debug_str", 0}};
  /// Where each label stands in `strings_`, once it is defined.
  std::vector<std::optional<size_t>> stringOffsets_ = {0};
};

}  // namespace ocelot::parser
