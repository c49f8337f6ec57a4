#include "ocelot/tools/ptx/table.h"

#include <fmt/format.h>

#include <algorithm>

#include "hydrazine/quoting.h"

namespace ocelot::tools::ptx {
namespace {

/// A longer cell pushes the rest of its own row along, and not the whole column.
constexpr size_t kWidestColumn = 48;

struct AsText {
  std::string operator()(std::monostate) const { return "-"; }
  std::string operator()(bool value) const { return value ? "yes" : "no"; }
  std::string operator()(int64_t value) const { return std::to_string(value); }
  std::string operator()(const std::string& value) const { return value; }
  template <typename Item>
  std::string operator()(const std::vector<Item>& items) const {
    return items.empty() ? "-" : fmt::to_string(fmt::join(items, " "));
  }
};

struct AsJson {
  std::string operator()(std::monostate) const { return "null"; }
  std::string operator()(bool value) const { return value ? "true" : "false"; }
  std::string operator()(int64_t value) const { return std::to_string(value); }
  std::string operator()(const std::string& value) const { return hydrazine::jsonString(value); }
  template <typename Item>
  std::string operator()(const std::vector<Item>& items) const {
    Names parts;
    for (const Item& item : items) parts.push_back((*this)(item));
    return fmt::format("[{}]", fmt::join(parts, ", "));
  }
};

std::string heading(std::string_view key) {
  std::string text(key);
  std::ranges::replace(text, '_', ' ');
  return text;
}

std::string member(std::string_view key, const Cell& value) {
  return fmt::format("\"{}\": {}", key, std::visit(AsJson(), value));
}

}  // namespace

std::string Table::text(std::string_view indent) const {
  std::string text;
  for (const auto& [key, value] : summary) {
    text += fmt::format("{}{}: {}\n", indent, heading(key), std::visit(AsText(), value));
  }
  if (rows.empty()) return summary.empty() ? fmt::format("{}none\n", indent) : text;

  std::vector<Names> lines(1);
  for (const std::string_view column : columns) lines.back().push_back(heading(column));
  for (const std::vector<Cell>& row : rows) {
    lines.emplace_back();
    for (const Cell& cell : row) lines.back().push_back(std::visit(AsText(), cell));
  }
  std::vector<size_t> widths(columns.size());
  for (const Names& line : lines) {
    for (size_t i = 0; i < line.size(); ++i) {
      if (line[i].size() <= kWidestColumn) widths[i] = std::max(widths[i], line[i].size());
    }
  }
  for (const Names& line : lines) {
    text += indent;
    for (size_t i = 0; i + 1 < line.size(); ++i) text += fmt::format("{:{}}  ", line[i], widths[i]);
    text += line.back() + '\n';
  }
  return text;
}

std::string Table::json() const {
  std::string text = "{";
  for (const auto& [key, value] : summary) text += member(key, value) + ", ";
  Names objects;
  for (const std::vector<Cell>& row : rows) {
    Names members;
    for (size_t i = 0; i < row.size(); ++i) members.push_back(member(columns[i], row[i]));
    objects.push_back(fmt::format("\n{{{}}}", fmt::join(members, ", ")));
  }
  return text + fmt::format("\"rows\": [{}]}}", fmt::join(objects, ","));
}

}  // namespace ocelot::tools::ptx
