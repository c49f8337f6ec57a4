#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "ocelot/debugger/expression.h"
#include "ocelot/debugger/location.h"

namespace ocelot::debugger {

struct EveryKernel {};

struct AnyFinding {
  /// Empty for those of all checks.
  std::string check;
};

struct Watch {
  enum class Kind : uint8_t { Change, Read, Access };

  Kind kind = Kind::Change;
  /// As it was typed.
  std::string expression;
  Value value;
  Place place;
  uint64_t bytes = 0;

  bool overlaps(const Place& other, uint64_t otherBytes) const;
  /// Throws `hydrazine::Error`.
  std::vector<std::byte> read(const Memory& memory) const;
};

/// Anything that the user has asked to stop for.
struct Breakpoint {
  std::variant<SourceLine, PtxLine, FunctionName, EveryKernel, AnyFinding, Watch> target;
  bool isTemporary = false;
  bool isEnabled = true;
  /// Null if there is none.
  Expression condition;
  std::string conditionText;
  uint64_t hits = 0;
  /// So many more hits do not stop.
  uint32_t ignored = 0;

  /// Empty text removes it. Throws `hydrazine::Error`.
  void setCondition(std::string_view text);
  /// "Breakpoint", "Read watchpoint".
  std::string_view kindName() const;
  /// "Breakpoint 2: app.cu:12 if lane == 3".
  std::string describe(unsigned number) const;
};

/// By number.
using Breakpoints = std::map<unsigned, Breakpoint>;

/// Lanes that come to a breakpoint in the code.
struct Arrival {
  LaneMask lanes = 0;
  /// How many inlined functions at the instruction lie inside the breakpoint's own.
  size_t innerFrames = 0;
  bool startsKernel = false;
};

/// Lanes come to a line or function only if they were not in it already, so `warp` must not have
/// been told of the event yet.
Arrival arrivalAt(const Breakpoint& breakpoint, const ir::Module& module, const Warp& warp,
                  const trace::InstructionEvent& event);

}  // namespace ocelot::debugger
