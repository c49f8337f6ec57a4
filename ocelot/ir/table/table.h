#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "ocelot/ir/mnemonic.h"

namespace ocelot::ir {

/// One line of the instruction table.
///
/// `spelling` is the opcode and then one group for each word that may follow: `a|b` is a choice,
/// `{a|b}` an optional one, `$name` a named set of words, and a final `...` allows any others.
/// Words may be written in any order, except that types, spaces and layouts each keep theirs.
/// form.h explains the notation of `operands`.
struct Row {
  struct Group {
    std::vector<std::string_view> words;
    bool optional = false;
  };

  std::string spelling;
  std::string operands;
  uint16_t effects = 0;
  bool supported = true;
  /// The modifiers that early versions of PTX took for granted in this spelling.
  std::string_view implied;
  std::string_view family;

  /// `spelling`, taken apart.
  std::vector<std::string_view> opcodes;
  std::vector<Group> groups;
  bool openEnded = false;
};

/// The words that `$name` stands for.
struct WordSet {
  std::string_view name;
  std::string_view words;
};

/// Every instruction that is PTX. Each family has a file beside this one.
class Table {
 public:
  static const Table& instance();

  std::span<const Row> rows() const { return rows_; }
  /// Empty if there is no such opcode.
  std::span<const Row* const> rowsOf(std::string_view opcode) const;
  bool hasWord(std::string_view word) const { return words_.contains(word); }
  static std::span<const WordSet> wordSets();

  void add(std::string_view spelling, std::string_view operands, unsigned effects = 0);
  /// Adds a pure instruction of early PTX that leaves out the modifiers `implied`.
  void addLegacy(std::string_view spelling, std::string_view operands, std::string_view implied);
  /// Adds valid PTX that Ocelot does not execute. Its operands are not checked.
  void addUnsupported(std::string_view spelling);

 private:
  Table();
  void index(Row& row);

  std::vector<Row> rows_;
  std::string_view family_;
  std::map<std::string_view, std::vector<const Row*>> byOpcode_;
  std::unordered_set<std::string_view> words_;
};

/// The non-empty pieces of `text` between separators.
std::vector<std::string_view> split(std::string_view text, char separator);

void addIntegerArithmetic(Table& table);
void addFloatArithmetic(Table& table);
void addBits(Table& table);
void addComparison(Table& table);
void addConversion(Table& table);
void addMemory(Table& table);
void addAtomics(Table& table);
void addAsynchronous(Table& table);
void addTextures(Table& table);
void addControl(Table& table);
void addSynchronisation(Table& table);
void addMatrices(Table& table);
void addVideo(Table& table);
void addUnsupported(Table& table);

}  // namespace ocelot::ir
