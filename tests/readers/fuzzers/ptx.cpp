// Any text is refused, or gives a module that verifies and whose printed text is a fixed point.

#include <algorithm>

#include "ocelot/ir/printer.h"
#include "ocelot/ir/verifier.h"
#include "ocelot/parser/annotated.h"
#include "ocelot/parser/parser.h"
#include "tests/readers/fuzzers/target.h"

namespace ocelot::fuzzers {
namespace {

/// Two values far apart stand for millions of zeros, which would leave no time for other inputs.
bool isSlowToPrint(const ir::Variable& variable) { return variable.initializer.size() > 10000; }

/// `again` is what parsing and printing have made of `printed`.
void requireSame(const std::string& printed, const std::string& again) {
  if (again != printed) std::fprintf(stderr, "%s\nbecame\n\n%s", printed.c_str(), again.c_str());
  require(again == printed, "printing is a fixed point");
}

void check(std::string_view text) {
  ir::Module module;
  ir::Annotations annotations;
  if (!accepts([&] { module = parser::parse(text, "<input>", annotations); })) return;
  verify(module);
  if (std::ranges::any_of(module.variables, isSlowToPrint)) return;

  const std::string bare = print(module);
  requireSame(bare, print(parser::parse(bare, "<printed>")));
  if (annotations.sections.empty() && annotations.pragmas.empty()) return;
  const std::string annotated = print(module, annotations);
  module = parser::parse(annotated, "<printed>", annotations);
  requireSame(annotated, print(module, annotations));
}

}  // namespace
}  // namespace ocelot::fuzzers

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  ocelot::fuzzers::check({reinterpret_cast<const char*>(data), size});
  return 0;
}
