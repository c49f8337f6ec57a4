#include <gtest/gtest.h>

#include <algorithm>

#include "ocelot/executive/loaded_module.h"
#include "ocelot/executive/service.h"
#include "ocelot/parser/parser.h"
#include "ocelot/semantics/operation.h"
#include "tests/unit/ir/examples.h"

namespace ocelot {
namespace {

class NoVariables : public executive::VariableAllocator {
  uint64_t allocate(Kind, uint64_t, uint32_t, std::string_view) override { throw std::bad_alloc(); }
  void release(Kind, uint64_t) noexcept override {}
};

/// The one exception that the coverage page names.
bool namesSampler(const ir::Form& form) {
  return std::ranges::count(form.slots, ir::Slot::Kind::Handle, &ir::Slot::kind) == 2;
}

/// The coverage page promises that whatever the table lists as supported runs.
TEST(Table, EverySupportedRowHasAnOperationOrAService) {
  NoVariables allocator;
  const auto host =
      std::make_shared<ir::Module>(parser::parse(test::exampleModule("wgmma.fence.sync.aligned;")));
  const executive::LoadedModule loaded(host, allocator);
  const executive::Kernel& kernel = *loaded.findKernel("k");
  const auto refusal = findService(kernel, host->functions[0].blocks[0].instructions[0]).function;

  for (const ir::Row& row : ir::Table::instance().rows()) {
    // These are the scheduler's own work.
    if ((row.effects & (ir::Terminates | ir::Synchronises)) != 0 || row.opcodes[0] == "call")
      continue;
    std::string body;
    for (const std::string& spelling : test::sampleOf(test::spellingsOf(row), 256)) {
      const ir::Mnemonic& mnemonic = ir::mnemonic(spelling);
      for (const ir::Form* form : mnemonic.forms) {
        if (!namesSampler(*form)) body += test::exampleOf(mnemonic, *form);
      }
    }
    const ir::Module module = parser::parse(test::exampleModule(body));
    const ir::Function& function = module.functions[0];
    for (const ir::Instruction& instruction : function.blocks[0].instructions) {
      if (instruction.does(ir::Terminates) || semantics::findOperation(instruction) ||
          findService(kernel, instruction).function != refusal) {
        continue;
      }
      ADD_FAILURE() << "nothing executes " << instruction.mnemonic->text;
      break;
    }
  }
}

}  // namespace
}  // namespace ocelot
