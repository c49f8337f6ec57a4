#include <elf.h>
#include <unistd.h>

#include <algorithm>
#include <boost/program_options.hpp>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <iostream>

#include "hydrazine/elf.h"
#include "hydrazine/error.h"
#include "hydrazine/log.h"
#include "hydrazine/mapped_file.h"
#include "ocelot/checkers/checker.h"
#include "ocelot/loading/stand_ins.h"
#include "ocelot/runtime/capture/hooks.h"
#include "ocelot/runtime/configuration.h"
#include "ocelot/runtime/gpus.h"
#include "ocelot/runtime/tracing.h"
#include "ocelot/tools/command_line.h"
#include "ocelot/tools/programs.h"
#include "ocelot/tools/verbs.h"

namespace ocelot::tools {
namespace {

namespace fs = std::filesystem;
namespace po = boost::program_options;

// As a shell reports them.
constexpr int kNotExecutableStatus = 126;
constexpr int kNotFoundStatus = 127;

po::options_description describeRunOptions() {
  po::options_description options("Options", 100);
  for (const runtime::Setting& setting : runtime::settings()) {
    auto* value = po::value<std::string>()->value_name(std::string(setting.valueName));
    if (setting.valueName.empty()) {
      value->implicit_value("true", "")->zero_tokens();
    } else if (!setting.impliedValue.empty()) {
      value->implicit_value(std::string(setting.impliedValue));
    }
    options.add_options()(std::string(setting.flag).c_str(), value,
                          std::string(setting.help).c_str());
  }
  options.add_options()("config", po::value<std::string>()->value_name("FILE"),
                        "read this in place of ./configure.ocelot")("help,h", "show this text");
  return options;
}

/// Reads the options, and moves all from `--` or the first other word on to `command`.
po::variables_map parseRunOptions(const Arguments& arguments,
                                  const po::options_description& options, Arguments& command) {
  const auto end = arguments.begin() + static_cast<ptrdiff_t>(countRunOptions(arguments));
  command.assign(end != arguments.end() && *end == "--" ? end + 1 : end, arguments.end());

  po::variables_map values;
  po::store(parserFor(Arguments(arguments.begin(), end), options).run(), values);
  return values;
}

/// Flags reach the program, and any that it starts, as variables.
void exportSettings(const po::variables_map& values) {
  for (const runtime::Setting& setting : runtime::settings()) {
    if (const auto flag = values.find(std::string(setting.flag)); flag != values.end()) {
      const auto& value = flag->second.as<std::string>();
      runtime::Configuration trial;
      setting.apply(trial, value, "--" + flag->first);
      setenv(setting.variable().c_str(), value.c_str(), 1);
    }
  }
  const auto file =
      values.contains("config") ? values["config"].as<std::string>() : runtime::configurationPath();
  if (file) {
    setenv("OCELOT_CONFIG", fs::absolute(*file).c_str(), 1);
  }
  // A mistake is refused now. Warnings are left to the program's first CUDA call.
  const runtime::Configuration configuration = runtime::loadConfiguration([](std::string_view) {});
  checkers::validate(configuration.checking);
  runtime::checkConfiguredGpus(configuration);
  runtime::capture::prepare(configuration);
  runtime::prepareTracing(configuration.tracing);
}

void preload(const char* name) {
  const fs::path library = loading::standInFolder() / name;
  if (!fs::exists(library)) {
    throw hydrazine::Error(library.string() + " is missing; build Ocelot again");
  }
  // The list has no way to quote a space. The loader then searches for the name.
  const bool plain = library.string().find(' ') == std::string::npos;
  prependTo("LD_PRELOAD", plain ? library.string() : name);
}

/// An RPATH comes before `LD_LIBRARY_PATH`, though not before a library that is already loaded.
bool mayFindAnotherDriver(const std::string& program) try {
  const hydrazine::MappedFile mapped(findProgram(program));
  const hydrazine::ElfFile file(mapped.bytes());
  return !file.dynamicStrings(DT_RPATH).empty() &&
         std::ranges::count(file.dynamicStrings(DT_NEEDED), loading::kDriverName) != 0;
} catch (const hydrazine::Error&) {
  return false;
}

void exportStandIns(const std::string& program) {
  exportLibraryPath();
  if (mayFindAnotherDriver(program)) {
    preload(loading::kDriverAlias);
  }
  preload(loading::kPreloadName);
#ifdef OCELOT_SANITIZER_RUNTIME
  prependTo("LD_PRELOAD", OCELOT_SANITIZER_RUNTIME);
#endif
  // A program's own AddressSanitizer would otherwise refuse to start behind those.
  prependTo("ASAN_OPTIONS", "verify_asan_link_order=0");
}

/// These clients hand over machine code alone unless a documented variable says otherwise. A value
/// that the user has set stays.
void askClientsForPtx() {
  setenv("CUPY_COMPILE_WITH_PTX", "1", 0);
  // With line information, a cubin carries the text of its PTX.
  setenv("PYCUDA_DEFAULT_NVCC_FLAGS", "-lineinfo", 0);
}

}  // namespace

size_t countRunOptions(const Arguments& arguments) {
  const auto isSwitch = [](const std::string& word) {
    return word == "--help" || word == "-h" ||
           std::ranges::any_of(runtime::settings(), [&](const runtime::Setting& setting) {
             return setting.valueName.empty() && word == "--" + std::string(setting.flag);
           });
  };
  // The other options take a value, joined by `=` or as the next word, or imply one.
  auto end = arguments.begin();
  while (end != arguments.end() && end->starts_with('-') && *end != "--") {
    const bool valueFollows = end->find('=') == std::string::npos && !isSwitch(*end) &&
                              end + 1 != arguments.end() && !end[1].starts_with("--");
    end += valueFollows ? 2 : 1;
  }
  return end - arguments.begin();
}

int becomeProgram(Arguments command) {
  std::vector<char*> words;
  for (std::string& word : command) {
    words.push_back(word.data());
  }
  words.push_back(nullptr);
  execvp(words[0], words.data());
  const int error = errno;
  const bool besideUs =
      error == ENOENT && !fs::path(command[0]).has_parent_path() && fs::is_regular_file(command[0]);
  hydrazine::logError("cannot run " + command[0] + ": " + std::strerror(error) +
                      (besideUs ? " (did you mean ./" + command[0] + "?)" : ""));
  return error == ENOENT ? kNotFoundStatus : kNotExecutableStatus;
}

void applyRunOptions(const Arguments& arguments) {
  Arguments rest;
  exportSettings(parseRunOptions(arguments, describeRunOptions(), rest));
}

Arguments prepareRun(const Arguments& arguments) {
  const po::options_description options = describeRunOptions();
  Arguments command;
  const po::variables_map values = parseRunOptions(arguments, options, command);
  if (values.contains("help")) {
    std::cout << "Usage: ocelot run [OPTIONS] [--] PROGRAM [ARGUMENTS]\n\n"
              << "Runs a CUDA program with Ocelot in place of NVIDIA's runtime and driver.\n\n"
              << options
              << "\nExample:\n  ocelot run --check all --time-limit 60 -- ./app input.txt\n";
    return {};
  }
  if (command.empty()) {
    throw hydrazine::Error("no program is named; see `ocelot run --help`");
  }
  exportSettings(values);
  exportStandIns(command[0]);
  askClientsForPtx();
  return command;
}

int run(const Arguments& arguments) {
  Arguments command = prepareRun(arguments);
  return command.empty() ? 0 : becomeProgram(std::move(command));
}

}  // namespace ocelot::tools
