#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace ocelot::tools::ptx {

using Names = std::vector<std::string>;
using Numbers = std::vector<int64_t>;
/// The first stands for "none".
using Cell = std::variant<std::monostate, bool, int64_t, std::string, Names, Numbers>;

/// The result of one analysis for one function, in a form that prints as text and as JSON.
struct Table {
  /// Keys in JSON; in text, their underscores become spaces.
  std::vector<std::string_view> columns;
  std::vector<std::vector<Cell>> rows;
  std::vector<std::pair<std::string_view, Cell>> summary;

  std::string text(std::string_view indent) const;
  /// An object with the summary's keys, and "rows".
  std::string json() const;
};

}  // namespace ocelot::tools::ptx
