#include "ocelot/tools/suite/execution.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "hydrazine/error.h"
#include "hydrazine/mapped_file.h"
#include "hydrazine/text.h"
#include "ocelot/tools/programs.h"
#include "ocelot/tools/suite/words.h"

namespace ocelot::tools::suite {
namespace {

namespace fs = std::filesystem;
using hydrazine::Error;

/// How much of the start, and of the end, of a long output goes into the log.
constexpr size_t kLoggedBytes = 128 << 10;

/// What a command wrote to a stream, unless that went to a device or a pipe.
class Output {
 public:
  explicit Output(const fs::path& path) {
    if (fs::is_regular_file(path)) {
      file_.emplace(path);
    }
  }

  std::string_view text() const { return file_ ? file_->text() : ""; }

 private:
  std::optional<hydrazine::MappedFile> file_;
};

/// The line most likely to say why a program failed: Ocelot's first error, or else the last.
std::string_view tellingLine(std::string_view errors) {
  errors = hydrazine::trim(errors);
  const size_t ours = errors.find("ocelot: error");
  errors.remove_prefix(ours != errors.npos ? ours : errors.rfind('\n') + 1);
  return takeLine(errors).substr(0, 300);
}

class Execution {
 public:
  Execution(const Run& run, const Guardian& guardian)
      : run_(run),
        guardian_(guardian),
        output_(run.scratch.string() + ".out"),
        errors_(run.scratch.string() + ".err"),
        log_(run.log()),
        result_{run.name, run.column} {}

  ~Execution() {
    unlink(output_.c_str());
    unlink(errors_.c_str());
  }

  Result perform() {
    try {
      prepare();
      runNatively(run_.setup, "set-up");
      runUnderOcelot();
      runNatively(run_.after, "follow-up");
      for (const Comparison& comparison : run_.comparisons) {
        compareFiles(comparison, run_.directory);
      }
      result_.outcome = Outcome::Passed;
      log_ << "\nPassed\n";
    } catch (const std::exception& error) {
      result_.reason = error.what();
      log_ << "\nFailed: " << result_.reason << "\n";
    }
    return result_;
  }

 private:
  void prepare() {
    fs::remove_all(run_.scratch);
    fs::create_directory(run_.scratch);
    if (run_.directory.string().starts_with(run_.scratch.string() + "/")) {
      fs::create_directories(run_.directory);
    }
    if (!fs::is_directory(run_.directory)) {
      throw Error("there is no working folder " + run_.directory.string());
    }
    log_ << "$ cd " << shellQuoted(run_.directory) << "\n";
    for (const auto& [name, value] : run_.environment) {
      setenv(name.c_str(), value.c_str(), 1);
      log_ << "$ export " << name << "=" << shellQuoted(value) << "\n";
    }
  }

  std::string locate(const std::string& program) const {
    std::vector<fs::path> places = {run_.home / program, run_.directory / program};
    if (const std::string onPath = findProgram(program); onPath != program) {
      places.push_back(fs::absolute(onPath));
    }
    std::erase_if(places, [](const fs::path& place) { return !fs::is_regular_file(place); });
    if (places.empty()) {
      throw Error("the program " + program + " is missing");
    }
    for (const fs::path& place : places) {
      if (access(place.c_str(), X_OK) == 0) {
        return place;
      }
    }
    throw Error("the program " + places.front().string() + " is not executable");
  }

  /// `prefix` goes before the command's words.
  Launch launchOf(const Command& command, std::vector<std::string> prefix) const {
    prefix.push_back(locate(command.words.front()));
    prefix.insert(prefix.end(), command.words.begin() + 1, command.words.end());
    return {.words = std::move(prefix),
            .directory = run_.directory,
            .input = run_.directory / (command.input.empty() ? "/dev/null" : command.input),
            .output = command.output.empty() ? output_ : run_.directory / command.output,
            .errors = errors_,
            .timeout = run_.timeout};
  }

  Ending runAndLog(const Launch& launch, const Command& command) {
    log_ << "$";
    for (const std::string& word : launch.words) {
      log_ << " " << shellQuoted(word);
    }
    log_ << (command.input.empty() ? "" : " < " + shellQuoted(command.input))
         << (command.output.empty() ? "" : " > " + shellQuoted(command.output)) << std::endl;
    const Ending ending = runProcess(launch, guardian_);
    if (command.output.empty()) {
      logOutput(Output(output_).text());
    }
    logOutput(Output(errors_).text());
    return ending;
  }

  void logOutput(std::string_view text) {
    if (text.size() > 2 * kLoggedBytes) {
      log_ << text.substr(0, kLoggedBytes)
           << fmt::format("\n[{} bytes left out]\n", text.size() - 2 * kLoggedBytes);
      text.remove_prefix(text.size() - kLoggedBytes);
    }
    log_ << text << (text.empty() || text.ends_with('\n') ? "" : "\n");
  }

  void requireStatus(const Ending& ending, int expected, const std::string& subject) const {
    if (ending.mishap.empty() && ending.status == expected) {
      return;
    }
    std::string problem = ending.mishap;
    if (problem.empty()) {
      problem = fmt::format("exited with status {}{}", ending.status,
                            expected != 0 ? fmt::format(" in place of {}", expected) : "");
    }
    const Output errors(errors_);
    const std::string_view line = tellingLine(errors.text());
    throw Error(fmt::format("{}{}{}{}", subject, problem, line.empty() ? "" : ": ", line));
  }

  void runNatively(const std::vector<Command>& commands, std::string_view role) {
    for (const Command& command : commands) {
      requireStatus(runAndLog(launchOf(command, {}), command), 0,
                    fmt::format("the {} command {} ", role, command.words.front()));
    }
  }

  void runUnderOcelot() {
    std::vector<std::string> prefix = {fs::read_symlink("/proc/self/exe"), "run", "--device",
                                       run_.column.device};
    if (!run_.column.checks.empty()) {
      prefix.insert(prefix.end(), {"--check", run_.column.checks});
    }
    prefix.emplace_back("--");
    const Launch launch = launchOf(run_.command, prefix);
    const Ending ending = runAndLog(launch, run_.command);
    result_.seconds = ending.seconds;
    result_.cpuSeconds = ending.cpuSeconds;
    requireStatus(ending, run_.status, "");
    checkTexts(Output(launch.output), Output(launch.errors));
  }

  void checkTexts(const Output& output, const Output& errors) const {
    const auto occurs = [&](const Pattern& pattern) {
      return pattern.occursIn(output.text()) || pattern.occursIn(errors.text());
    };
    if (const auto found = std::ranges::find_if(run_.forbidden, occurs);
        found != run_.forbidden.end()) {
      throw Error("the output holds '" + found->text() + "'");
    }
    if (const auto missing = std::ranges::find_if_not(run_.expected, occurs);
        missing != run_.expected.end()) {
      throw Error("the output lacks '" + missing->text() + "'");
    }
  }

  const Run& run_;
  const Guardian& guardian_;
  fs::path output_;
  fs::path errors_;
  std::ofstream log_;
  Result result_;
};

}  // namespace

Result execute(const Run& run, const Guardian& guardian) {
  return Execution(run, guardian).perform();
}

}  // namespace ocelot::tools::suite
