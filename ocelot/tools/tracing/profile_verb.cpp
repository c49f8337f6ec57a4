// `ocelot profile` traces the program into a temporary folder, and reads that back.

#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <boost/program_options.hpp>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <iostream>

#include "hydrazine/error.h"
#include "ocelot/tools/command_line.h"
#include "ocelot/tools/tracing/reading.h"
#include "ocelot/tools/tracing/views.h"
#include "ocelot/tools/verbs.h"

namespace ocelot::tools {
namespace {

namespace fs = std::filesystem;
namespace po = boost::program_options;

constexpr const char* kProfileUsage =
    R"(Usage: ocelot profile [OPTIONS] [--] PROGRAM [ARGUMENTS]

Runs a CUDA program, and prints for each kernel the lines that waste most: uncoalesced accesses,
bank conflicts and divergent branches. Compile with -lineinfo to see source lines. The options of
`ocelot run` work too; --trace-kernel, --trace-launch and --trace-block say what is profiled.

Example: ocelot profile --html report.html --trace-kernel 'reduce*' -- ./app

)";

class TemporaryFolder {
 public:
  TemporaryFolder() : path_(fs::temp_directory_path() / "ocelot-profile-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) {
      throw hydrazine::Error(fmt::format("cannot make {}: {}", path_, std::strerror(errno)));
    }
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

/// A signal that ends the program leaves this process to show what has run so far.
int awaitProgram(pid_t program, const sigset_t& signals) {
  int status = 0;
  while (waitpid(program, &status, WNOHANG) == 0) {
    siginfo_t signal{};
    // What a terminal sends goes to the program anyway.
    if (sigwaitinfo(&signals, &signal) > 0 && signal.si_signo != SIGCHLD &&
        signal.si_code != SI_KERNEL) {
      kill(program, signal.si_signo);
    }
  }
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int runAsChild(const Arguments& arguments) {
  sigset_t signals;
  sigset_t before;
  sigemptyset(&signals);
  for (const int each : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM}) sigaddset(&signals, each);
  std::signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &signals, &before);
  const pid_t program = fork();
  if (program < 0) throw hydrazine::Error(fmt::format("cannot fork: {}", std::strerror(errno)));
  if (program == 0) {
    sigprocmask(SIG_SETMASK, &before, nullptr);
    _exit(becomeProgram(arguments));
  }
  const int status = awaitProgram(program, signals);
  sigprocmask(SIG_SETMASK, &before, nullptr);
  return status;
}

}  // namespace

int profile(const Arguments& arguments) {
  std::string json;
  std::string html;
  std::string folder;
  po::options_description options("Options", 100);
  auto add = options.add_options();
  add("json", po::value(&json)->value_name("FILE"), "write the counters of each launch");
  add("html", po::value(&html)->value_name("FILE"), "write a report for a browser");
  add("trace", po::value(&folder)->value_name("DIR"), "keep the trace that the profile comes from");
  add("help,h", "show this text");

  const auto command = arguments.begin() + static_cast<ptrdiff_t>(countRunOptions(arguments));
  const po::parsed_options parsed =
      parserFor(Arguments(arguments.begin(), command), options).allow_unregistered().run();
  po::variables_map values;
  po::store(parsed, values);
  po::notify(values);
  if (values.contains("help")) {
    std::cout << kProfileUsage << options;
    return 0;
  }
  if (command == arguments.end() || arguments.end() - command == (*command == "--" ? 1 : 0)) {
    throw hydrazine::Error("no program is named; see `ocelot profile --help`");
  }

  const TemporaryFolder temporary;
  if (folder.empty()) folder = temporary.path();
  Arguments forRun = po::collect_unrecognized(parsed.options, po::include_positional);
  forRun.push_back("--trace=" + folder);
  forRun.insert(forRun.end(), command, arguments.end());
  const Arguments program = prepareRun(forRun);
  ProfileFiles files(json, html);
  const int status = runAsChild(program);

  generators::StoredTrace trace(folder);
  if (trace.processes() == 0 && status != 0) return status;
  warnOfGaps(trace);
  const auto counts = std::make_shared<Profile>();
  generators::Pipeline pipeline;
  pipeline.add(counts);
  runPipeline(trace, pipeline);
  files.write(*counts);
  generators::OutputFile::standardOutput().write('\n' + profileText(*counts));
  return status;
}

}  // namespace ocelot::tools
