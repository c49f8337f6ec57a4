#include "ocelot/ir/mnemonic.h"

#include <algorithm>
#include <array>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <unordered_map>

#include "hydrazine/error.h"
#include "ocelot/ir/form.h"
#include "ocelot/ir/names.h"
#include "ocelot/ir/table/table.h"

namespace ocelot::ir {
namespace {

using Words = std::span<const std::string_view>;

// clang-format off
constexpr std::string_view kOpcodes[] = {
    "add", "sub", "mul", "mad", "mul24", "mad24", "sad", "div", "rem", "abs", "neg", "min", "max",
    "dp4a", "dp2a", "addc", "subc", "madc", "fma", "testp", "copysign", "rcp", "sqrt", "rsqrt",
    "sin", "cos", "lg2", "ex2", "tanh",
    "popc", "clz", "bfind", "fns", "brev", "bfe", "bfi", "szext", "bmsk", "and", "or", "xor", "not",
    "cnot", "lop3", "shf", "shl", "shr", "prmt", "set", "setp", "selp", "slct",
    "mov", "cvt", "cvta", "isspacep", "mapa", "getctarank", "ld", "ldu", "st", "atom", "red", "cp",
    "multimem", "prefetch", "prefetchu", "applypriority", "discard", "createpolicy", "alloca",
    "stacksave", "stackrestore",
    "tex", "tld4", "txq", "istypep", "suld", "sust", "sured", "suq",
    "bra", "brx", "call", "ret", "exit", "trap", "brkpt", "nanosleep", "pmevent", "setmaxnreg",
    "griddepcontrol", "bar", "barrier", "membar", "fence", "mbarrier", "shfl", "vote", "match",
    "activemask", "redux", "elect",
    "mma", "wmma", "ldmatrix", "stmatrix", "movmatrix",
    "vadd", "vsub", "vabsdiff", "vmin", "vmax", "vshl", "vshr", "vmad", "vset",
    "vadd2", "vsub2", "vavrg2", "vabsdiff2", "vmin2", "vmax2", "vset2",
    "vadd4", "vsub4", "vavrg4", "vabsdiff4", "vmin4", "vmax4", "vset4",
};
// clang-format on
static_assert(std::size(kOpcodes) == static_cast<size_t>(Opcode::Unsupported));

/// The kinds of word whose order among themselves has a meaning.
enum Sequence : uint8_t { Types, Spaces, Layouts, Unordered };

Sequence sequenceOf(std::string_view word) {
  if (typeNamed(word)) return Types;
  if (spaceNamed(word)) return Spaces;
  return word == "row" || word == "col" ? Layouts : Unordered;
}

/// How far a spelling is from being one of a row's.
struct Fit {
  std::vector<std::string_view> stray;
  std::vector<const Row::Group*> missing;

  /// A wrong type weighs most, so that an error blames the modifier that does not go with it.
  size_t distance() const {
    return stray.size() + missing.size() + std::ranges::count(stray, Types, sequenceOf);
  }
};

bool contains(const Row::Group& group, std::string_view word) {
  return std::ranges::find(group.words, word) != group.words.end();
}

Fit fit(const Row& row, Words words) {
  Fit result;
  std::vector<bool> filled(row.groups.size());
  std::array<size_t, Unordered + 1> earliest{};
  for (const std::string_view word : words) {
    const Sequence sequence = sequenceOf(word);
    size_t group = earliest[sequence];
    while (group < filled.size() && (filled[group] || !contains(row.groups[group], word))) ++group;
    if (group < filled.size()) {
      filled[group] = true;
      if (sequence != Unordered) earliest[sequence] = group;
    } else if (!row.openEnded) {
      result.stray.push_back(word);
    }
  }
  for (size_t group = 0; group < filled.size(); ++group) {
    if (!filled[group] && !row.groups[group].optional) result.missing.push_back(&row.groups[group]);
  }
  return result;
}

/// A quick test that most rows fail: whether each word is in one of the row's groups.
bool mayFit(const Row& row, Words words) {
  return row.openEnded || std::ranges::all_of(words, [&](std::string_view word) {
           return std::ranges::any_of(
               row.groups, [&](const Row::Group& group) { return contains(group, word); });
         });
}

/// Says what keeps `words` from the nearest of the rows.
std::string diagnose(std::span<const Row* const> rows, Words words) {
  const bool anySupported = std::ranges::any_of(rows, &Row::supported);
  std::optional<Fit> best;
  for (const Row* row : rows) {
    if (anySupported && !row->supported) continue;
    Fit next = fit(*row, words);
    if (!best || next.distance() < best->distance()) best = std::move(next);
  }
  if (!best->stray.empty()) {
    const auto unknown = std::ranges::find_if(
        best->stray, [](std::string_view word) { return !Table::instance().hasWord(word); });
    if (unknown != best->stray.end()) return "unknown modifier '." + std::string(*unknown) + "'";
    return "illegal modifier '." + std::string(best->stray.front()) + "'";
  }
  std::string choices;
  for (const std::string_view word : best->missing.front()->words) {
    choices += (choices.empty() ? "." : " or .") + std::string(word);
  }
  return "missing " + choices;
}

struct Entry {
  Mnemonic mnemonic;
  std::vector<Form> forms;
};

void describeWords(Mnemonic& mnemonic, Words words) {
  for (const std::string_view word : words) {
    mnemonic.words.emplace_back(word);
    if (const auto type = typeNamed(word)) mnemonic.types.push_back(*type);
    if (const auto space = spaceNamed(word)) mnemonic.spaces.push_back(*space);
    if (word == "v2" || word == "v4" || word == "v8") mnemonic.vectorSize = word[1] - '0';
  }
}

std::unique_ptr<Entry> lookUp(std::string_view text) {
  const std::string quoted = "'" + std::string(text.substr(0, 200)) + "'";
  const std::vector<std::string_view> pieces = split(text, '.');
  if (pieces.size() != static_cast<size_t>(std::ranges::count(text, '.')) + 1) {
    throw hydrazine::Error("malformed instruction " + quoted);
  }
  const auto rows = Table::instance().rowsOf(pieces.front());
  if (rows.empty()) throw hydrazine::Error("unknown instruction " + quoted);
  const Words words = Words(pieces).subspan(1);

  std::vector<const Row*> matches;
  for (const Row* row : rows) {
    if (mayFit(*row, words) && fit(*row, words).distance() == 0) matches.push_back(row);
  }
  if (matches.empty()) throw hydrazine::Error(diagnose(rows, words) + " in " + quoted);

  auto entry = std::make_unique<Entry>();
  Mnemonic& result = entry->mnemonic;
  const Row& first = *matches.front();
  result.text = text;
  result.effects = first.effects;
  describeWords(result, words);
  describeWords(result, split(first.implied, ' '));
  if (!first.supported) return entry;

  result.opcode = static_cast<Opcode>(std::ranges::find(kOpcodes, pieces.front()) - kOpcodes);
  for (const Row* row : matches) {
    if (!row->supported) continue;
    std::ranges::move(expandForms(row->operands, result), std::back_inserter(entry->forms));
  }
  for (const Form& form : entry->forms) result.forms.push_back(&form);
  return entry;
}

}  // namespace

bool Mnemonic::has(std::string_view word) const {
  if (std::ranges::find(words, word) != words.end()) return true;
  if (!Table::instance().hasWord(word)) {
    throw std::logic_error("no instruction has the modifier ." + std::string(word));
  }
  return false;
}

const Mnemonic& mnemonic(std::string_view text) {
  static std::mutex mutex;
  // Never destroyed: kernels may still be running while the program exits.
  static auto& entries = *new std::unordered_map<std::string_view, std::unique_ptr<Entry>>;

  const std::scoped_lock lock(mutex);
  auto found = entries.find(text);
  if (found == entries.end()) {
    std::unique_ptr<Entry> entry = lookUp(text);
    const std::string_view key = entry->mnemonic.text;
    found = entries.emplace(key, std::move(entry)).first;
  }
  return found->second->mnemonic;
}

}  // namespace ocelot::ir
