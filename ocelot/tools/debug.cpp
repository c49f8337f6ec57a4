#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "hydrazine/error.h"
#include "ocelot/tools/verbs.h"

namespace ocelot::tools {
namespace {

using hydrazine::Error;

constexpr std::string_view kHelp = R"(Usage: ocelot debug [OPTIONS] [--] PROGRAM [ARGUMENTS]

Runs a CUDA program on the emulator, and asks for commands before its first kernel. They are read
from the terminal, and not from standard input. Compile with -lineinfo or -G to see source lines.

Options:
  -x FILE       run the commands in a file first
  -ex COMMAND   run this command first
  --batch       never use the terminal: after the last command, let the program run on
  -h, --help    show this text
and those of `ocelot run`, such as --check and --seed.

Example:
  ocelot debug -ex 'break scale if threadIdx.x == 5' -ex run -- ./app
)";

/// The script is read in the program's process, which may have changed its folder by then.
std::string commandToRead(const std::string& script) {
  std::error_code ignored;
  const bool isFolder = std::filesystem::is_directory(script, ignored);
  if (!isFolder && access(script.c_str(), R_OK) == 0) {
    return "source " + std::filesystem::absolute(script).string();
  }
  throw Error(fmt::format("cannot read {}: {}", script, std::strerror(isFolder ? EISDIR : errno)));
}

}  // namespace

int debug(const Arguments& arguments) {
  Arguments forRun = {"--debugger=true", "--debug-first=true"};
  std::string commands;
  auto next = arguments.begin();
  while (next != arguments.end() && next->starts_with('-') && *next != "--") {
    const std::string& option = *next++;
    const bool hasValue = next != arguments.end() && *next != "--";
    if (option == "--help" || option == "-h") {
      fmt::print("{}", kHelp);
      return 0;
    }
    if (option == "--batch" || option == "-batch") {
      forRun.emplace_back("--debug-batch=true");
    } else if (option == "-x" || option == "-ex") {
      if (!hasValue) throw Error(option + " needs a value; see `ocelot debug --help`");
      commands += (option == "-x" ? commandToRead(*next) : *next) + '\n';
      ++next;
    } else {
      forRun.push_back(option);
      // A word that is no option belongs to this one only if that takes a value.
      if (hasValue && countRunOptions({option, "word"}) == 2) forRun.push_back(*next++);
    }
  }
  if (next != arguments.end() && *next == "--") ++next;
  if (next == arguments.end()) throw Error("no program is named; see `ocelot debug --help`");
  if (!commands.empty()) forRun.push_back("--debug-commands=" + commands);
  forRun.emplace_back("--");
  forRun.insert(forRun.end(), next, arguments.end());
  return run(forRun);
}

}  // namespace ocelot::tools
