#include "ocelot/debugger/commands/command.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <vector>

#include "hydrazine/error.h"
#include "hydrazine/text.h"

namespace ocelot::debugger {
namespace {

using hydrazine::Error;

struct Group {
  std::string_view title;
  Commands commands;
};

std::vector<Group> groups();

std::string_view nameOf(const Command& command) {
  return command.names.substr(0, command.names.find(' '));
}

/// By any of its names, or by enough of the first to tell it from the others.
const Command& find(std::span<const Group> among, std::string_view word, std::string_view what) {
  const Command* started = nullptr;
  std::string candidates;
  for (const Group& group : among) {
    for (const Command& command : group.commands) {
      if (std::ranges::count(hydrazine::split(command.names, ' '), word) != 0) return command;
      if (word.empty() || !command.names.starts_with(word)) continue;
      started = candidates.empty() ? &command : nullptr;
      candidates += fmt::format("{}{}", candidates.empty() ? "" : ", ", nameOf(command));
    }
  }
  if (started != nullptr) return *started;
  throw Error(candidates.empty() ? fmt::format("there is no {} '{}'; try 'help'", what, word)
                                 : fmt::format("'{}' could be: {}", word, candidates));
}

void run(Session& session, std::span<const Group> among, std::string_view line,
         std::string_view what) {
  const auto* end = std::ranges::find_if_not(line, [](unsigned char c) { return std::isalpha(c); });
  if (end == line.begin()) end = std::ranges::find(line, ' ');
  const Command& command = find(among, {line.begin(), end}, what);
  const std::string_view arguments = hydrazine::trim({end, line.end()});
  if (command.arguments.empty() && !arguments.empty()) {
    throw Error(fmt::format("'{}' takes no arguments", nameOf(command)));
  }
  command.run(session, arguments);
}

void summarise(Session& session, const Group& group) {
  session.console.say(fmt::format("{}:", group.title));
  for (const Command& command : group.commands) {
    session.console.say(fmt::format("  {:<13}{}", nameOf(command),
                                    command.help.substr(0, command.help.find('\n'))));
  }
}

void info(Session& session, std::string_view topic) {
  const Group topics{"What 'info' shows", infoTopics()};
  if (topic.empty()) return summarise(session, topics);
  run(session, {&topics, 1}, topic, "topic");
}

void help(Session& session, std::string_view name) {
  if (name.empty()) {
    for (const Group& group : groups()) summarise(session, group);
    return session.console.say("'help COMMAND' says more. Names can be cut short, as in gdb.");
  }
  const Command& command = find(groups(), name.substr(0, name.find(' ')), "command");
  session.console.say(fmt::format("{} {}\n{}", nameOf(command), command.arguments, command.help));
  if (const std::string_view others = command.names.substr(nameOf(command).size());
      !others.empty()) {
    session.console.say(fmt::format("Also:{}", others));
  }
  if (command.run == info) info(session, "");
}

void source(Session& session, std::string_view path) {
  if (path.empty()) throw Error("expected the name of a file");
  session.console.source(std::string(path));
}

void echo(Session& session, std::string_view text) {
  if (text.ends_with("\\n")) text.remove_suffix(2);
  session.console.say(text);
}

constexpr Command kOthers[] = {
    {"info i", "TOPIC", "Lists breakpoints, registers, warps and more", info},
    {"source", "FILE", "Runs the commands in a file", source},
    {"echo", "TEXT", "Prints a line", echo},
    {"help h ?", "[COMMAND]", "Lists the commands, or explains one", help},
};

std::vector<Group> groups() {
  return {{"Running", runningCommands()},
          {"Stopping", breakpointCommands()},
          {"Selecting", focusCommands()},
          {"Showing", showingCommands()},
          {"Others", kOthers}};
}

}  // namespace

void execute(Session& session, std::string_view line) {
  std::string text(hydrazine::trim(line));
  if (text.empty()) text = session.repeated;
  session.repeated.clear();
  if (text.empty() || text.starts_with('#')) return;
  try {
    run(session, groups(), text, "command");
  } catch (const std::exception& error) {
    session.console.complain(error.what());
  }
}

}  // namespace ocelot::debugger
