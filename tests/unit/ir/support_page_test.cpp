// docs/ptx-support.md ends with the instruction table. To write that part again, run this test
// with OCELOT_UPDATE_DOCS=1.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>

#include "ocelot/ir/table/table.h"

namespace ocelot::ir {
namespace {

constexpr std::string_view kMarker = "<!-- The rest is generated from ocelot/ir/table/. -->\n";

std::string listWordSets() {
  std::string text = "\n## Sets of words\n\n```\n";
  for (const WordSet& set : Table::wordSets()) {
    text.append(set.name).append(11 - set.name.size(), ' ').append(set.words) += '\n';
  }
  return text + "```\n";
}

/// Rows that differ only in their operands share a line.
std::string listFamilies() {
  std::string text;
  std::string_view family;
  std::vector<std::string_view> listed;
  for (const Row& row : Table::instance().rows()) {
    if (row.family != family) {
      text.append(family.empty() ? "" : "```\n").append("\n## ").append(row.family) += "\n\n```\n";
      family = row.family;
    }
    if (std::ranges::count(listed, row.spelling) != 0) continue;
    listed.emplace_back(row.spelling);
    text += row.spelling;
    if (!row.implied.empty()) text.append("    (early PTX; means ").append(row.implied) += ')';
    text += '\n';
  }
  return text + "```\n";
}

TEST(SupportPage, IsCurrent) {
  const auto path = std::filesystem::path(OCELOT_SOURCE_DIR) / "docs/ptx-support.md";
  std::ifstream file(path);
  const std::string page(std::istreambuf_iterator<char>(file), {});
  const size_t marker = page.find(kMarker);
  ASSERT_NE(marker, std::string::npos) << path;

  const std::string current =
      page.substr(0, marker + kMarker.size()) + listWordSets() + listFamilies();
  if (std::getenv("OCELOT_UPDATE_DOCS") != nullptr) {
    std::ofstream(path) << current;
    GTEST_SKIP() << "wrote " << path;
  }
  EXPECT_TRUE(page == current) << "run this test with OCELOT_UPDATE_DOCS=1 to update " << path;
}

}  // namespace
}  // namespace ocelot::ir
