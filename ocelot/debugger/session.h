#pragma once

#include <functional>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "ocelot/debugger/breakpoints.h"
#include "ocelot/debugger/console.h"
#include "ocelot/debugger/listing.h"
#include "ocelot/debugger/stepper.h"

namespace ocelot::debugger {

/// Why the program stops, and what is then selected.
struct Stop {
  /// Empty at the end of a step.
  std::string reason;
  std::optional<Thread> thread;
  size_t hiddenFrames = 0;
  bool showsInstruction = false;
};

/// All that commands read and change. Its functions throw `hydrazine::Error` for what is not there.
struct Session {
  enum class State : uint8_t { Stopped, Running, Detached };

  explicit Session(const Settings& settings) : console(settings) {}

  /// Selects a thread's innermost frame, but for `hidden` inlined ones.
  void focusOn(const std::optional<Thread>& thread, size_t hidden = 0);
  const Thread& thread() const;
  /// Those that are not hidden, innermost first. Never empty.
  std::vector<Frame> frames() const;
  Frame frame() const { return frames().at(selectedFrame); }
  bool hasFrames() const { return focus && focus->state() == Thread::State::Live; }
  /// Of the selected frame, for the selected thread or another lane of its warp.
  Scope scope(std::optional<unsigned> lane = {}) const;
  /// The lanes of the warp that are in the same call as the selected frame.
  LaneMask lanesInFrame() const;
  /// The file in which a bare line number is taken to be; empty without line information.
  std::string defaultFile() const;

  unsigned add(Breakpoint breakpoint);
  /// Whether a breakpoint's condition holds in any of the lanes, or cannot be evaluated.
  bool applies(unsigned number, const Lanes& lanes) const;
  /// Counts a hit by these lanes, or by the host, if the condition holds. Empty unless that is to
  /// stop the program. A temporary breakpoint is then deleted.
  std::optional<Stop> hit(unsigned number, const std::optional<Lanes>& lanes);
  bool hasWatches() const;
  void dropWatches(std::string_view reason, const std::function<bool(const Place&)>& isGone);
  /// Forgets a launch, and all that refers to it.
  void endLaunch(const Launch& launch);

  /// Ends any step, selects the stop's thread, and says where it is.
  void announce(const Stop& stop);
  /// Says which thread is selected.
  void showThread() const;
  /// Shows the line, or else the instruction, of the selected frame after a heading, if there is
  /// one.
  void showPosition(const std::string& heading, bool withInstruction = false);

  Console console;
  State state = State::Running;
  Memory memory;
  /// In the order in which they began.
  std::list<Launch> launches;
  /// That of the selected thread, or else of the latest launch. Null before the first.
  const ir::Module* module = nullptr;
  const ir::Function* kernel = nullptr;

  std::optional<Thread> focus;
  /// Inlined functions that start at the thread's instruction, and that it has not stepped into.
  size_t hiddenFrames = 0;
  size_t selectedFrame = 0;
  std::optional<Stepper> stepper;
  /// A step has no thread to follow, and ends at the next instruction of any.
  bool stopsAnywhere = false;

  Breakpoints breakpoints;
  unsigned lastBreakpoint = 0;

  Listing listing;
  /// Where a `list` without arguments goes on.
  std::optional<SourceLine> listed;
  /// What an empty line does.
  std::string repeated;
};

}  // namespace ocelot::debugger
