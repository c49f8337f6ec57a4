#include "tests/unit/ir/examples.h"

#include <algorithm>
#include <map>
#include <random>

namespace ocelot::test {
namespace {

using ir::Slot;

std::string exampleOf(const Slot& slot, size_t index) {
  if (slot.kind == Slot::Kind::Label) return "L";
  if (slot.kind == Slot::Kind::Labels) return "targets";
  if (slot.constant) return "0";
  static const std::map<unsigned, std::string> kPrefixes = {{1, "%p"},  {8, "%c"},  {16, "%h"},
                                                            {32, "%r"}, {64, "%d"}, {128, "%q"}};
  return kPrefixes.at(bitsOf(slot.type)) + std::to_string(index) +
         (slot.selector == Slot::Selector::Merge ? ".b1" : "");
}

}  // namespace

std::vector<std::string> spellingsOf(const ir::Row& row) {
  std::vector<std::string> spellings(row.opcodes.begin(), row.opcodes.end());
  for (const ir::Row::Group& group : row.groups) {
    std::vector<std::string> longer = group.optional ? spellings : std::vector<std::string>();
    for (const std::string& stem : spellings) {
      for (const std::string_view word : group.words)
        longer.push_back(stem + '.' + std::string(word));
    }
    spellings = std::move(longer);
  }
  return spellings;
}

std::vector<std::string> sampleOf(const std::vector<std::string>& spellings, size_t count) {
  std::vector<std::string> sample;
  std::ranges::sample(spellings, std::back_inserter(sample), count, std::minstd_rand());
  return sample;
}

std::string exampleOf(const ir::Mnemonic& mnemonic, const ir::Form& form) {
  std::vector<Slot> slots = form.slots;
  std::erase_if(slots, [](const Slot& slot) { return slot.kind == Slot::Kind::Carry; });
  std::string text = mnemonic.text;
  for (size_t i = 0; i < slots.size(); ++i) {
    const Slot& slot = slots[i];
    const bool first = i == 0 || slots[i - 1].position != slot.position;
    const bool last = i + 1 == slots.size() || slots[i + 1].position != slot.position;
    if (i != 0) text += slot.paired ? '|' : ',';
    text += ' ';
    if (slot.bracketed && first) text += '[';
    if (slot.listed && (first || !slots[i - 1].listed)) text += '{';
    text += exampleOf(slot, i);
    if (slot.listed && (last || !slots[i + 1].listed)) text += '}';
    if (slot.bracketed && last) text += ']';
  }
  return text + ";\n";
}

std::string exampleModule(const std::string& body) {
  return ".version 9.0\n.target sm_90a\n.address_size 64\n"
         ".entry k() { .reg .pred %p<40>; .reg .b8 %c<40>; .reg .b16 %h<40>; .reg .b32 %r<40>; "
         ".reg .b64 %d<40>; .reg .b128 %q<40>; targets: .branchtargets L;\n" +
         body + "\nL: ret;\n}\n";
}

}  // namespace ocelot::test
