#include <filesystem>

#include "hydrazine/error.h"
#include "hydrazine/text.h"
#include "ocelot/tools/doctor/checks.h"
#include "ocelot/tools/programs.h"
#include "ocelot/tools/verbs.h"

namespace ocelot::tools {
namespace {

constexpr std::string_view kHelp =
    R"(Usage: ocelot doctor [FILE]

Says whether a program will run under `ocelot run`, without running it, and what to change if
not. FILE may also be a shared library, PTX, a cubin or a fat binary. With no FILE, checks the
installation. The exit status is 1 if there is a problem.

Example:
  ocelot doctor ./app
)";

}  // namespace

int doctor(const Arguments& arguments) {
  const bool optionsEnded = !arguments.empty() && arguments[0] == "--";
  const Arguments files(arguments.begin() + (optionsEnded ? 1 : 0), arguments.end());
  if (!optionsEnded && !files.empty() && files[0].starts_with('-')) {
    if (files[0] != "--help" && files[0] != "-h") {
      throw hydrazine::Error("unrecognised option '" + files[0] + "'");
    }
    fmt::print("{}", kHelp);
    return 0;
  }
  if (files.size() > 1) {
    throw hydrazine::Error("`ocelot doctor` takes one file, without the program's arguments");
  }

  Report report;
  if (files.empty()) {
    checkInstallation(report);
  } else {
    checkProgram(std::filesystem::exists(files[0]) ? files[0] : findProgram(files[0]), report);
  }
  if (report.problems() != 0) {
    fmt::print("\n{} found.\n", hydrazine::counted(report.problems(), "problem"));
    return 1;
  }
  fmt::print("\nNo problems found.\n");
  return 0;
}

}  // namespace ocelot::tools
