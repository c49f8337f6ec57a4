#include "ocelot/checkers/report/finding.h"

#include <gtest/gtest.h>

#include <array>

namespace ocelot::checkers {
namespace {

TEST(Findings, AreWrittenInUtf8WhateverTheNameOfAFile) {
  const std::string file = "gr\xfcn.cu";
  const StackFrame frame{{"kernel", file, 3, 1}, file};
  const Finding finding{Kind::InvalidAccess, "fault in " + file, {Note{"read", {frame}}}};
  const std::array<const Finding*, 1> findings = {&finding};
  const Results results{findings};
  for (const std::string& text : {toText(finding), toJson(results), toSarif(results)}) {
    EXPECT_EQ(text.find('\xfc'), text.npos) << text;
    EXPECT_NE(text.find("gr\xef\xbf\xbdn.cu"), text.npos) << text;
  }
}

}  // namespace
}  // namespace ocelot::checkers
