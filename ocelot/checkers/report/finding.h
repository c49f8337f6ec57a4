#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ocelot/checkers/settings.h"
#include "ocelot/trace/events.h"
#include "ocelot/trace/source.h"

namespace ocelot::checkers {

/// In the order of `rules`.
enum class Kind : uint8_t {
  OutOfBounds,
  UseAfterFree,
  UseBeforeAllocation,
  Misaligned,
  HostPointer,
  InvalidAccess,
  ExitedBlock,
  HostAccess,
  DataRace,
  StreamRace,
  AsynchronousRace,
  VolatileRace,
  MixedAtomicRace,
  ScopeRace,
  SameValueRace,
  UndefinedBranch,
  UndefinedAddress,
  DivergentBarrier,
  WrongMask,
  AbsentLane,
  Deadlock,
  Leak,
};

/// A kind of finding as users know it.
struct Rule {
  Check check;
  std::string_view name;
  std::string_view description;

  std::string_view checkName() const { return kCheckNames[static_cast<size_t>(check)]; }
  /// "race/volatile".
  std::string id() const;
};

std::span<const Rule> rules();
inline const Rule& ruleOf(Kind kind) { return rules()[static_cast<size_t>(kind)]; }

struct StackFrame {
  trace::SourcePosition source;
  /// "PTX line 12" or "app+0x1234". Empty for a call that was inlined.
  std::string code;
};

struct ThreadName {
  std::string kernel;
  trace::Coordinates block = {};
  trace::Coordinates thread = {};
};

/// One paragraph of a report: an access, an allocation, the origin of a value.
struct Note {
  std::string text;
  /// Innermost first.
  std::vector<StackFrame> stack;
  std::optional<ThreadName> thread;
  /// The variable that it is about, if any.
  std::string variable;
};

struct Finding {
  Kind kind;
  std::string message;
  std::vector<Note> notes;
  /// How many of the notes, from the first, tell it apart from others of its kind.
  size_t distinctNotes = 1;
  uint64_t count = 0;
};

/// The report for a terminal.
std::string toText(const Finding& finding);

struct Results {
  std::span<const Finding* const> findings;
  size_t suppressed = 0;
  /// Whether the program has come to its end.
  bool complete = false;
};

std::string toJson(const Results& results);
std::string toSarif(const Results& results);

}  // namespace ocelot::checkers
