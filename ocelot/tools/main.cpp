#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "hydrazine/error.h"
#include "hydrazine/log.h"
#include "ocelot/tools/verbs.h"

namespace ocelot::tools {
namespace {

constexpr int kUsageStatus = 2;

struct Verb {
  std::string_view name;
  std::string_view summary;
  int (*function)(const Arguments& arguments);
};

constexpr Verb kVerbs[] = {
    {"run", "run a CUDA program without a GPU", run},
    {"debug", "stop kernels, step through them and look inside", debug},
    {"suite", "run a manifest or a folder of programs as regression tests", runSuite},
    {"profile", "count what each kernel and source line costs", profile},
    {"trace", "summarise, export or analyse a recorded trace", readTrace},
    {"replay", "run a captured launch again, on any device", replay},
    {"ptx", "check, print, optimise, analyse, link, extract or run PTX", ptxTools},
    {"doctor", "say whether a program will run, or check the installation", doctor},
    {"config", "print the flags and folders for building against Ocelot", printConfig},
};

void printUsage(std::FILE* stream) {
  fmt::print(stream, "Usage: ocelot COMMAND [ARGUMENTS]\n       ocelot --help | --version\n\n");
  fmt::print(stream, "Commands:\n");
  for (const Verb& verb : kVerbs) {
    fmt::print(stream, "  {:<10}{}\n", verb.name, verb.summary);
  }
  fmt::print(stream, "\n`ocelot COMMAND --help` lists a command's options.\n");
  fmt::print(stream, "\nExample:\n  ocelot run -- ./app\n");
}

int dispatch(const Arguments& arguments) {
  if (arguments.empty()) {
    printUsage(stderr);
    return kUsageStatus;
  }
  const std::string& first = arguments.front();
  if (first == "help" && arguments.size() > 1) {
    return dispatch({arguments[1], "--help"});
  }
  if (first == "--help" || first == "-h" || first == "help") {
    printUsage(stdout);
    return 0;
  }
  if (first == "--version") {
    fmt::print("ocelot {}\n", OCELOT_VERSION);
    return 0;
  }
  const auto* verb = std::ranges::find(kVerbs, first, &Verb::name);
  if (verb == std::end(kVerbs)) {
    throw hydrazine::Error(fmt::format("this version has no {} '{}'; see `ocelot --help`",
                                       first.starts_with('-') ? "option" : "command", first));
  }
  return verb->function({arguments.begin() + 1, arguments.end()});
}

}  // namespace
}  // namespace ocelot::tools

int main(int argc, char** argv) {
  try {
    const int status = ocelot::tools::dispatch({argv + 1, argv + argc});
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      throw hydrazine::Error("cannot write standard output");
    }
    return status;
  } catch (const std::exception& error) {
    hydrazine::logError(error.what());
    return ocelot::tools::kUsageStatus;
  }
}
