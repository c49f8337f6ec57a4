#include "ocelot/ir/table/table.h"

#include <algorithm>
#include <stdexcept>

#include "hydrazine/text.h"

namespace ocelot::ir {
namespace {

constexpr WordSet kWordSets[] = {
    {"$bits", "b16|b32|b64"},
    {"$unsigned", "u16|u32|u64"},
    {"$signed", "s16|s32|s64"},
    {"$int", "u16|u32|u64|s16|s32|s64"},
    {"$int32", "u32|s32"},
    {"$int64", "u64|s64"},
    {"$anyint", "u8|u16|u32|u64|s8|s16|s32|s64"},
    {"$half", "f16|f16x2"},
    {"$bfloat", "bf16|bf16x2"},
    {"$fp8", "e4m3|e5m2"},
    {"$narrow", "b8|b16|b32|u8|u16|u32|s8|s16|s32|f32"},
    {"$wide", "b64|u64|s64|f64"},
    {"$round", "rn|rz|rm|rp"},
    {"$iround", "rni|rzi|rmi|rpi"},
    {"$order", "eq|ne|lt|le|gt|ge"},
    {"$uorder", "eq|ne|lt|le|gt|ge|lo|ls|hi|hs"},
    {"$forder", "eq|ne|lt|le|gt|ge|equ|neu|ltu|leu|gtu|geu|num|nan"},
    {"$logic", "and|or|xor"},
    {"$scope", "cta|cluster|gpu|sys"},
    {"$cta", "shared|shared::cta"},
    {"$shared", "shared|shared::cta|shared::cluster"},
    {"$param", "param|param::entry|param::func"},
    {"$l1evict",
     "L1::evict_normal|L1::evict_unchanged|L1::evict_first|L1::evict_last|L1::no_allocate"},
    {"$l2evict", "L2::evict_normal|L2::evict_first|L2::evict_last"},
    {"$prefetch", "L2::64B|L2::128B|L2::256B"},
    {"$layout", "row|col"},
    {"$tile", "m16n16k16|m8n32k16|m32n8k16"},
    {"$clamp", "trap|clamp|zero"},
};

struct Family {
  std::string_view name;
  void (*add)(Table&);
};

constexpr Family kFamilies[] = {
    {"Integer arithmetic", addIntegerArithmetic},
    {"Floating-point arithmetic", addFloatArithmetic},
    {"Logic and bit fields", addBits},
    {"Comparison and selection", addComparison},
    {"Moves and conversions", addConversion},
    {"Memory", addMemory},
    {"Atomics", addAtomics},
    {"Asynchronous copies and mbarrier", addAsynchronous},
    {"Textures and surfaces", addTextures},
    {"Control flow", addControl},
    {"Barriers, fences and warp collectives", addSynchronisation},
    {"Matrices", addMatrices},
    {"Video", addVideo},
    {"Not executed", addUnsupported},
};

Row::Group parseGroup(std::string_view text) {
  Row::Group group;
  group.optional = text.starts_with('{');
  if (group.optional) text = text.substr(1, text.size() - 2);
  for (const std::string_view word : split(text, '|')) {
    if (!word.starts_with('$')) {
      group.words.push_back(word);
      continue;
    }
    const auto* set = std::ranges::find(kWordSets, word, &WordSet::name);
    if (set == std::end(kWordSets)) throw std::logic_error("no word set " + std::string(word));
    std::ranges::copy(split(set->words, '|'), std::back_inserter(group.words));
  }
  return group;
}

}  // namespace

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces = hydrazine::split(text, separator);
  std::erase(pieces, std::string_view());
  return pieces;
}

const Table& Table::instance() {
  // Never destroyed: kernels may still be running while the program exits.
  static const Table& table = *new Table;
  return table;
}

Table::Table() {
  for (const Family& family : kFamilies) {
    family_ = family.name;
    family.add(*this);
  }
  // Only now do the rows stay where they are.
  for (Row& row : rows_) index(row);
}

void Table::index(Row& row) {
  const std::vector<std::string_view> pieces = split(row.spelling, ' ');
  row.opcodes = split(pieces.front(), '|');
  for (const std::string_view opcode : row.opcodes) byOpcode_[opcode].push_back(&row);
  for (const std::string_view piece : std::span(pieces).subspan(1)) {
    if (piece == "...") {
      row.openEnded = true;
    } else {
      const Row::Group& group = row.groups.emplace_back(parseGroup(piece));
      words_.insert(group.words.begin(), group.words.end());
    }
  }
}

std::span<const Row* const> Table::rowsOf(std::string_view opcode) const {
  const auto found = byOpcode_.find(opcode);
  if (found == byOpcode_.end()) return {};
  return found->second;
}

std::span<const WordSet> Table::wordSets() { return kWordSets; }

void Table::add(std::string_view spelling, std::string_view operands, unsigned effects) {
  rows_.push_back({.spelling = std::string(spelling),
                   .operands = std::string(operands),
                   .effects = static_cast<uint16_t>(effects),
                   .family = family_});
}

void Table::addLegacy(std::string_view spelling, std::string_view operands,
                      std::string_view implied) {
  add(spelling, operands);
  rows_.back().implied = implied;
}

void Table::addUnsupported(std::string_view spelling) {
  add(spelling, "", Ordered);
  rows_.back().supported = false;
}

}  // namespace ocelot::ir
