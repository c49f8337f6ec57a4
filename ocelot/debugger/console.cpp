#include "ocelot/debugger/console.h"

#include <fmt/core.h>
#include <unistd.h>

#include <utility>

#include "hydrazine/error.h"
#include "hydrazine/log.h"
#include "hydrazine/text.h"

namespace ocelot::debugger {
namespace {

constexpr unsigned kDeepestNesting = 16;

}  // namespace

Console::Console(const Settings& settings) : mayOpenTerminal_(!settings.batch) {
  prepend(settings.commands, "", 0);
}

void Console::prepend(std::string_view text, const std::string& path, unsigned nesting) {
  const auto lines = hydrazine::split(text, '\n');
  for (size_t number = lines.size(); number != 0; --number) {
    const std::string_view line = hydrazine::trim(lines[number - 1]);
    if (line.empty() || line.starts_with('#')) continue;
    script_.push_front(
        {std::string(line), path.empty() ? "" : fmt::format("{}:{}: ", path, number), nesting});
  }
}

void Console::source(const std::string& path) {
  if (last_.nesting == kDeepestNesting) {
    // The scripts that have led here would each try again.
    std::erase_if(script_, [](const Command& command) { return command.nesting > 1; });
    throw hydrazine::Error(fmt::format("scripts are nested more than {} deep", kDeepestNesting));
  }
  prepend(hydrazine::readText(path), path, last_.nesting + 1);
}

bool Console::hasTerminal() {
  if (std::exchange(mayOpenTerminal_, false)) terminal_ = Terminal::open();
  return terminal_ != nullptr;
}

std::optional<std::string> Console::nextCommand() {
  isInteractive_ = script_.empty() && hasTerminal();
  last_ = {};
  if (isInteractive_) return terminal_->readLine();
  if (script_.empty()) return std::nullopt;
  last_ = std::move(script_.front());
  script_.pop_front();
  return last_.text;
}

void Console::say(std::string_view text) const {
  const std::string line = std::string(text) + '\n';
  if (isInteractive_) return terminal_->write(line);
  writeAll(STDERR_FILENO, line);
}

void Console::complain(std::string_view text) {
  hasComplained_ = true;
  if (isInteractive_) return say(fmt::format("error: {}", text));
  hydrazine::logError(fmt::format("{}{}", last_.origin, text));
}

}  // namespace ocelot::debugger
