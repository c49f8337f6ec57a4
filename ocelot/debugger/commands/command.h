#pragma once

#include <span>
#include <string_view>

#include "ocelot/debugger/session.h"

namespace ocelot::debugger {

struct Command {
  /// Its name, and then any others that it answers to.
  std::string_view names;
  /// Empty if it takes none.
  std::string_view arguments;
  /// One line, and then any details.
  std::string_view help;
  /// Throws `hydrazine::Error`.
  void (*run)(Session& session, std::string_view arguments);
};

using Commands = std::span<const Command>;

Commands runningCommands();
Commands breakpointCommands();
Commands focusCommands();
Commands showingCommands();
/// What may follow `info`.
Commands infoTopics();

/// Runs a line, and reports what is wrong with it.
void execute(Session& session, std::string_view line);

/// Ends the process.
[[noreturn]] void quit(int status);

}  // namespace ocelot::debugger
