#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "ocelot/tools/suite/comparison.h"
#include "ocelot/tools/suite/pattern.h"

namespace ocelot::tools::suite {

/// One place in the matrix of devices and checkers.
struct Column {
  std::string device;
  /// As for `ocelot run --check`; empty for none.
  std::string checks;

  /// "cpu", or "emulator+memory,race".
  std::string label() const { return checks.empty() ? device : device + "+" + checks; }
  bool operator==(const Column&) const = default;
};

struct Command {
  std::vector<std::string> words;
  /// The files of `<` and `>`, if any.
  std::string input;
  std::string output;
};

/// One case in one column, with all variables replaced.
struct Run {
  std::string name;
  Column column;
  std::vector<std::string> tags;
  /// Why it is not run, if it is not.
  std::string skip;

  /// The manifest's folder.
  std::filesystem::path home;
  std::filesystem::path scratch;
  std::filesystem::path directory;
  std::map<std::string, std::string> environment;
  std::vector<Command> setup;
  Command command;
  std::vector<Command> after;
  double timeout = 60;

  int status = 0;
  std::vector<Pattern> expected;
  std::vector<Pattern> forbidden;
  std::vector<Comparison> comparisons;

  /// A run with all its defaults, whose scratch folder is to be in `logs`.
  static Run make(const std::string& name, const Column& column, const std::filesystem::path& home,
                  const std::filesystem::path& logs);

  std::filesystem::path log() const { return scratch.string() + ".log"; }
};

}  // namespace ocelot::tools::suite
