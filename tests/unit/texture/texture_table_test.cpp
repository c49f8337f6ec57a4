#include "ocelot/executive/texture_table.h"

#include <gtest/gtest.h>

namespace ocelot::executive {
namespace {

semantics::Texture ofWidth(uint32_t width) { return {.levels = {{.width = width}}}; }

TEST(TextureTable, KnowsOnlyLiveHandlesOfTheRightUse) {
  TextureTable table;
  const uint64_t handle = table.add(TextureUse::Texture, ofWidth(7));
  ASSERT_NE(table.find(TextureUse::Texture, handle), nullptr);
  EXPECT_EQ(table.find(TextureUse::Surface, handle), nullptr);
  EXPECT_EQ(table.find(TextureUse::Texture, 0), nullptr);
  table.remove(handle);
  EXPECT_EQ(table.find(TextureUse::Texture, handle), nullptr);
  EXPECT_NE(table.add(TextureUse::Texture, ofWidth(8)), handle);
}

TEST(TextureTable, TablesDoNotShareHandles) {
  TextureTable first;
  TextureTable second;
  const uint64_t handle = first.add(TextureUse::Texture, ofWidth(1));
  ASSERT_EQ(second.add(TextureUse::Texture, ofWidth(2)), handle);
  EXPECT_EQ(first.find(TextureUse::Texture, handle)->levels.front().width, 1U);
  EXPECT_EQ(second.find(TextureUse::Texture, handle)->levels.front().width, 2U);
}

}  // namespace
}  // namespace ocelot::executive
