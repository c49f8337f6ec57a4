#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "ocelot/debugger/settings.h"
#include "ocelot/debugger/terminal.h"

namespace ocelot::debugger {

/// Where commands come from and answers go: first scripts and standard error, then the terminal.
class Console {
 public:
  explicit Console(const Settings& settings);

  /// Empty when there are no more.
  std::optional<std::string> nextCommand();
  /// Whether the last command was typed.
  bool isInteractive() const { return isInteractive_; }
  /// Whether the user can be asked for commands. Opens the terminal.
  bool hasTerminal();
  size_t scriptedCommands() const { return script_.size(); }
  /// Puts a file's commands before all others. Throws `hydrazine::Error`.
  void source(const std::string& path);

  /// Adds the end of the line.
  void say(std::string_view text) const;
  /// Reports what is wrong with the last command.
  void complain(std::string_view text);
  bool hasComplained() const { return hasComplained_; }

 private:
  struct Command {
    std::string text;
    /// "FILE:LINE: ", or empty.
    std::string origin;
    /// How many scripts have led to it.
    unsigned nesting = 0;
  };

  void prepend(std::string_view text, const std::string& path, unsigned nesting);

  std::deque<Command> script_;
  Command last_;
  bool mayOpenTerminal_;
  std::unique_ptr<Terminal> terminal_;
  bool isInteractive_ = false;
  bool hasComplained_ = false;
};

}  // namespace ocelot::debugger
