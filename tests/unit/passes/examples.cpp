#include "tests/unit/passes/examples.h"

#include <gtest/gtest.h>

#include "ocelot/ir/printer.h"
#include "ocelot/parser/parser.h"
#include "tests/unit/passes/support.h"

namespace ocelot::test {

void check(const transforms::Pass& pass, const std::vector<Case>& cases) {
  for (const Case& each : cases) {
    SCOPED_TRACE(each.name);
    ir::Module module = parseKernel(each.before, each.declarations);
    ir::Function& kernel = module.functions.back();
    const std::string unchanged = listing(module, kernel);
    transforms::run(pass, module, kernel);
    EXPECT_EQ(listing(module, kernel), each.after.empty() ? unchanged : squeezed(each.after));
    EXPECT_NO_THROW(parser::parse(ir::print(module)));
  }
}

}  // namespace ocelot::test
