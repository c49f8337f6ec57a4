#pragma once

#include <string>
#include <vector>

#include "ocelot/ir/form.h"
#include "ocelot/ir/table/table.h"

namespace ocelot::test {

/// Every spelling of a row, with the words in the row's order.
std::vector<std::string> spellingsOf(const ir::Row& row);

/// At most `count` of them, the same in every run.
std::vector<std::string> sampleOf(const std::vector<std::string>& spellings, size_t count);

/// An instruction of the given form, for the body of `exampleModule`.
std::string exampleOf(const ir::Mnemonic& mnemonic, const ir::Form& form);

/// A module whose one kernel has `body`, the label `L` and registers of each width: `%p0`, `%c0`
/// (8 bits), `%h0`, `%r0`, `%d0`, `%q0` and so on.
std::string exampleModule(const std::string& body);

}  // namespace ocelot::test
