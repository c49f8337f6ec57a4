#pragma once

#include <gmock/gmock.h>

#include <string>

#include "hydrazine/error.h"
#include "ocelot/ir/printer.h"
#include "ocelot/ir/verifier.h"
#include "ocelot/parser/parser.h"

namespace ocelot::test {

/// One line, so that the text after it starts at line 2.
inline const std::string kHeader = ".version 9.0 .target sm_90 .address_size 64\n";

/// Also checks that the module verifies, and that printing it is a fixed point.
inline ir::Module parseChecked(const std::string& text, const std::string& name = "<ptx>") {
  ir::Module module = parser::parse(text, name);
  verify(module);
  const std::string printed = print(module);
  EXPECT_EQ(print(parser::parse(printed)), printed);
  return module;
}

/// Matches a callable that throws an error whose text contains `part`.
template <typename Error = hydrazine::Error>
auto failsWith(const std::string& part) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(part));
}

}  // namespace ocelot::test
