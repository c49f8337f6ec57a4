#include "ocelot/runtime/configuration.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstdlib>
#include <filesystem>

#include "hydrazine/error.h"
#include "hydrazine/text.h"
#include "ocelot/runtime/host_pointers.h"
#include "ocelot/runtime/load_passes.h"
#include "trace-generators/metrics/metric.h"
#include "trace-generators/selection.h"

namespace ocelot::runtime {
namespace {

using hydrazine::Error;

std::atomic<bool> hostPointersAreForced = false;

std::function<void(Configuration&)>& lastWord() {
  static std::function<void(Configuration&)> adjust;
  return adjust;
}

template <typename T>
using Names = std::initializer_list<std::pair<std::string_view, T>>;

template <typename T>
T parseName(std::string_view text, Names<T> names, const char* expected) {
  const std::string word = hydrazine::lowerCase(hydrazine::trim(text));
  for (const auto& [name, value] : names) {
    if (word == name) {
      return value;
    }
  }
  throw Error(fmt::format("expected {}", expected));
}

bool parseSwitch(std::string_view text) {
  return parseName<bool>(text,
                         {{"true", true},
                          {"on", true},
                          {"yes", true},
                          {"1", true},  //
                          {"false", false},
                          {"off", false},
                          {"no", false},
                          {"0", false}},
                         "true or false");
}

unsigned parseCount(std::string_view text, unsigned most) {
  unsigned value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end() || value < 1 || value > most) {
    throw Error(fmt::format("expected a whole number from 1 to {}", most));
  }
  return value;
}

/// The classic file writes -1 for "no limit".
std::optional<unsigned> parseCountOrAuto(std::string_view text, unsigned most) {
  return text == "auto" || text == "-1" ? std::nullopt : std::optional(parseCount(text, most));
}

uint64_t parseSize(std::string_view text, double least, const char* expected) {
  double number = 0;
  const char* end = std::from_chars(text.begin(), text.end(), number).ptr;
  const int shift = parseName<int>({end, text.end()},
                                   {{"", 0},
                                    {"k", 10},
                                    {"kb", 10},
                                    {"kib", 10},
                                    {"m", 20},  //
                                    {"mb", 20},
                                    {"mib", 20},
                                    {"g", 30},
                                    {"gb", 30},
                                    {"gib", 30}},
                                   expected);
  const double bytes = number * (1 << shift);
  if (!(bytes >= least && bytes <= 0x1p39)) {
    throw Error(fmt::format("expected {}", expected));
  }
  return static_cast<uint64_t>(bytes);
}

std::optional<uint64_t> parseBytes(std::string_view text) {
  if (text == "auto") {
    return std::nullopt;
  }
  return parseSize(text, 0x1p20, "a size from 1M to 512G, such as 512M or 8G");
}

uint64_t parseCacheBytes(std::string_view text) {
  return parseSize(text, 32, "a size such as 8192, 256K or 50M");
}

std::vector<std::string> parsePaths(std::string_view text) {
  std::vector<std::string> paths;
  for (const std::string_view path : hydrazine::split(text, ',')) {
    if (!hydrazine::trim(path).empty()) {
      paths.emplace_back(hydrazine::trim(path));
    }
  }
  return paths;
}

std::string parsePath(std::string_view text) {
  if (text.empty()) {
    throw Error("expected a path");
  }
  return std::string(text);
}

unsigned parseCapability(std::string_view text) {
  return parseName<unsigned>(text,
                             {{"5.0", 50},
                              {"5.2", 52},
                              {"6.0", 60},
                              {"6.1", 61},
                              {"7.0", 70},
                              {"7.5", 75},  //
                              {"8.0", 80},
                              {"8.6", 86},
                              {"8.9", 89},
                              {"9.0", 90},
                              {"10.0", 100},
                              {"12.0", 120}},
                             "5.0, 5.2, 6.0, 6.1, 7.0, 7.5, 8.0, 8.6, 8.9, 9.0, 10.0 or 12.0");
}

std::vector<DeviceKind> parseDevices(std::string_view text) {
  std::vector<DeviceKind> kinds;
  for (const std::string_view name : hydrazine::split(text, ',')) {
    kinds.push_back(parseName<DeviceKind>(name,
                                          {{"cpu", DeviceKind::Cpu},
                                           {"llvm", DeviceKind::Cpu},
                                           {"emulator", DeviceKind::Emulator},
                                           {"emulated", DeviceKind::Emulator},
                                           {"nvidia", DeviceKind::Nvidia}},
                                          "cpu, emulator or nvidia"));
  }
  return kinds;
}

bool parseOptimisation(std::string_view text) {
  return parseName<bool>(text,
                         {{"none", false},
                          {"debug", false},
                          {"basic", true},  //
                          {"aggressive", true},
                          {"space", true},
                          {"full", true}},
                         "none or full");
}

cpu::SimdLevel parseSimdLevel(std::string_view text) {
  using enum cpu::SimdLevel;
  return parseName<cpu::SimdLevel>(
      text, {{"native", Native}, {"sse4", Sse4}, {"avx2", Avx2}, {"avx512", Avx512}},
      "native, sse4, avx2 or avx512");
}

decltype(checkers::Settings::checks) parseChecks(std::string_view text) {
  decltype(checkers::Settings::checks) checks = {};
  for (const std::string_view word : hydrazine::split(text, ',')) {
    const std::string name = hydrazine::lowerCase(hydrazine::trim(word));
    const auto* known = std::ranges::find(checkers::kCheckNames, name);
    if (name == "all") {
      checks.fill(true);
    } else if (known != checkers::kCheckNames.end()) {
      checks[known - checkers::kCheckNames.begin()] = true;
    } else if (name != "none") {
      throw Error("expected all, none or a list of memory, race, init, sync and leak");
    }
  }
  return checks;
}

std::vector<std::string> parseFiles(std::string_view text) {
  std::vector<std::string> files;
  for (const std::string_view file : hydrazine::split(text, ',')) {
    if (!hydrazine::trim(file).empty()) files.emplace_back(hydrazine::trim(file));
  }
  return files;
}

std::optional<double> parseTimeLimit(std::string_view text) {
  constexpr double kMostSeconds = 1e6;
  if (hydrazine::lowerCase(text) == "none") return std::nullopt;
  double seconds = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), seconds);
  const std::string_view unit = hydrazine::trim({end, text.end()});
  if (error != std::errc{} || !(unit.empty() || unit == "s") ||
      !(seconds > 0 && seconds <= kMostSeconds)) {
    throw Error("expected seconds above 0 and up to a million, such as 30 or 0.5, or none");
  }
  return seconds;
}

std::optional<uint64_t> parseSeed(std::string_view text) {
  if (text == "none") return std::nullopt;
  uint64_t seed = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), seed);
  if (error != std::errc{} || end != text.end()) throw Error("expected a whole number, or none");
  return seed;
}

std::optional<std::string> parseKernelFilter(std::string_view text) {
  const auto isAmong =
      [word = hydrazine::lowerCase(text)](std::initializer_list<std::string_view> words) {
        return std::ranges::find(words, word) != words.end();
      };
  if (isAmong({"none", "false", "off", "no", "0", ""})) return std::nullopt;
  return std::string(isAmong({"all", "true", "on", "yes", "1"}) ? "" : text);
}

std::string parsePasses(std::string_view text) {
  passesNamed(text);  // Throws if the list is bad.
  return hydrazine::lowerCase(text) == "none" ? "" : std::string(text);
}

std::optional<DeviceKind> parseSecondDevice(std::string_view text) {
  if (text == "none") return std::nullopt;
  const std::vector<DeviceKind> kinds = parseDevices(text);
  if (kinds.size() != 1) throw Error("expected one device");
  return kinds.front();
}

double parseTolerance(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end() || !(value >= 0 && value < 1e300)) {
    throw Error("expected a number that is not negative, such as 1e-5");
  }
  return value;
}

std::string parseNamePart(std::string_view text) {
  if (text.find('/') != text.npos) throw Error("expected a part of a file's name, without a slash");
  return std::string(text);
}

using Text = std::string_view;

constexpr Setting kSettings[] = {
    {"executive.devices", "device", "NAME",
     "cpu (the default), emulator or nvidia; a comma-separated list gives the program all of them",
     [](Configuration& c, Text text) {
       c.devices = parseDevices(text);
       c.nvidiaIsOptional = false;
     }},
    {"nvidia.driver", "nvidia-driver", "FILE",
     "NVIDIA's libcuda.so.1, if the dynamic loader would not find it",
     [](Configuration& c, Text text) { c.nvidiaDriver = parsePath(text); }},
    {"executive.workerThreadLimit", "threads", "N",
     "host threads for one launch (default: the usable cores)",
     [](Configuration& c, Text text) { c.threads = parseCountOrAuto(text, 1024); }},
    {"executive.liveBlockLimit", "live-blocks", "N",
     "blocks of one launch that may wait for one another (default: 32 a multiprocessor, and at "
     "least 132)",
     [](Configuration& c, Text text) { c.liveBlocks = parseCountOrAuto(text, 1 << 20); }},
    {"executive.timeLimit", "time-limit", "SECONDS",
     "end a launch that takes longer, and say where it was (default: none)",
     [](Configuration& c, Text text) { c.timeLimit = parseTimeLimit(text); }},
    {"executive.optimizationLevel", "optimization", "LEVEL", "full (the default) or none",
     [](Configuration& c, Text text) { c.optimise = parseOptimisation(text); }},
    {"executive.asynchronousKernelLaunch", "asynchronous", "BOOL",
     "whether a launch returns before its kernel ends (default: true)",
     [](Configuration& c, Text text) { c.asynchronousLaunches = parseSwitch(text); }},
    {"executive.hostPointers", "host-pointers", "BOOL",
     "let kernels use any host memory (default: false)",
     [](Configuration& c, Text text) { c.hostPointers = parseSwitch(text); }},
    {"executive.seed", "seed", "N",
     "run on the emulator, with blocks and warps in an order that N decides",
     [](Configuration& c, Text text) { c.seed = parseSeed(text); }},
    {"check.tools", "check", "LIST",
     "look for bugs, on the emulator: all, or some of memory,race,init,sync,leak",
     [](Configuration& c, Text text) { c.checking.checks = parseChecks(text); }},
    {"check.sameValueRaces", "same-value-races", "BOOL",
     "report racing writes of the same value too (default: false)",
     [](Configuration& c, Text text) { c.checking.sameValueRaces = parseSwitch(text); }},
    {"check.lockstep", "lockstep", "BOOL",
     "accept code that relies on the lanes of a warp running in lock step (default: false)",
     [](Configuration& c, Text text) { c.checking.lockstep = parseSwitch(text); }},
    {"check.suppressions", "suppressions", "FILES",
     "comma-separated files that list the findings to leave out",
     [](Configuration& c, Text text) { c.checking.suppressionFiles = parseFiles(text); }},
    {"check.builtinSuppressions", "builtin-suppressions", "BOOL",
     "leave out the deliberate races of Thrust and CUB (default: true)",
     [](Configuration& c, Text text) { c.checking.builtinSuppressions = parseSwitch(text); }},
    {"check.json", "check-json", "FILE", "also write the findings to this file as JSON",
     [](Configuration& c, Text text) { c.checking.jsonFile = text; }},
    {"check.sarif", "check-sarif", "FILE", "also write the findings to this file as SARIF",
     [](Configuration& c, Text text) { c.checking.sarifFile = text; }},
    {"check.exitStatus", "check-status", "N",
     "the exit status of a program that succeeds but has findings (default: 66)",
     [](Configuration& c, Text text) {
       c.checking.exitStatus = text == "0" ? 0 : static_cast<int>(parseCount(text, 255));
     }},
    {"jit.cache", "jit-cache", "DIR",
     "where compiled kernels are kept between runs, or none (default: ~/.cache/ocelot)",
     [](Configuration& c, Text text) {
       c.jitCacheFolder = hydrazine::lowerCase(text) == "none" ? "" : text;
     }},
    {"jit.cacheSize", "jit-cache-size", "SIZE", "how much is kept there (default: 1G)",
     [](Configuration& c, Text text) { c.jitCacheBytes = parseBytes(text); }},
    {"jit.simd", "simd", "LEVEL",
     "the vector instructions to use: native (the default), sse4, avx2 or avx512",
     [](Configuration& c, Text text) { c.simd = parseSimdLevel(text); }},
    {"jit.dump", "jit-dump", "DIR",
     "write the LLVM IR, assembly and object code of each kernel to this folder",
     [](Configuration& c, Text text) { c.jitDumpFolder = text; }},
    {"jit.explain", "explain", "NAME",
     "say how kernels are compiled: all, or those that have NAME in their names",
     [](Configuration& c, Text text) { c.explain = parseKernelFilter(text); }, "all"},
    {"optimizations.fuseMultiplyAdd", "fusion", "BOOL",
     "fuse multiplies and adds as ptxas does (default: true)",
     [](Configuration& c, Text text) { c.fuseMultiplyAdd = parseSwitch(text); }},
    {"optimizations.passes", "passes", "LIST",
     "transform each module as it is loaded: default, or a comma-separated list of passes",
     [](Configuration& c, Text text) { c.passes = parsePasses(text); }},
    {"trace.debugger.enabled", "debugger", "BOOL",
     "stop in the debugger at a fault and at Ctrl-C; `ocelot debug` is the usual way in",
     [](Configuration& c, Text text) { c.debugging.enabled = parseSwitch(text); }},
    {"trace.debugger.promptFirst", "debug-first", "BOOL", "with it, also before the first launch",
     [](Configuration& c, Text text) { c.debugging.promptsFirst = parseSwitch(text); }},
    {"trace.debugger.kernelFilter", "debug-kernel", "NAME", "with it, also in this kernel",
     [](Configuration& c, Text text) { c.debugging.kernel = text; }},
    {"trace.debugger.alwaysAttach", "debug-every-kernel", "BOOL", "with it, also in every kernel",
     [](Configuration& c, Text text) { c.debugging.stopsInEveryKernel = parseSwitch(text); }},
    {"trace.debugger.commands", "debug-commands", "TEXT",
     "the debugger's first commands, one to a line",
     [](Configuration& c, Text text) { c.debugging.commands = text; }},
    {"trace.debugger.batch", "debug-batch", "BOOL", "whether it keeps off the terminal",
     [](Configuration& c, Text text) { c.debugging.batch = parseSwitch(text); }},
    {"device.count", "device-count", "N", "CUDA devices that the program sees (default: 1)",
     [](Configuration& c, Text text) { c.deviceCount = parseCountOrAuto(text, 32); }},
    {"device.capability", "capability", "X.Y", "the compute capability to report (default: 9.0)",
     [](Configuration& c, Text text) { c.capability = parseCapability(text); }},
    {"device.multiprocessors", "multiprocessors", "N",
     "multiprocessors to report (default: the usable cores, and at least 8)",
     [](Configuration& c, Text text) { c.multiprocessors = parseCountOrAuto(text, 1024); }},
    {"device.memory", "memory", "SIZE",
     "memory of each device, such as 8G (default: three quarters of the host's, up to 80G)",
     [](Configuration& c, Text text) { c.memoryBytes = parseBytes(text); }},
    {"capture.folder", "capture", "DIR", "save launches in this folder, for `ocelot replay`",
     [](Configuration& c, Text text) { c.capturing.folder = parsePath(text); }},
    {"capture.kernels", "capture-kernel", "LIST",
     "save only these kernels, such as 'scan,reduce_*'",
     [](Configuration& c, Text text) {
       c.capturing.saved.kernels = generators::parseKernelNames(text);
     }},
    {"capture.launches", "capture-launch", "LIST", "save only these launches, such as 0,4-7,20-",
     [](Configuration& c, Text text) {
       c.capturing.saved.launches = generators::parseRanges(text);
     }},
    {"capture.prefix", "capture-prefix", "TEXT", "what the names of the files begin with",
     [](Configuration& c, Text text) { c.capturing.prefix = parseNamePart(text); }},
    {"capture.suffix", "capture-suffix", "TEXT", "what they end with (default: .capture)",
     [](Configuration& c, Text text) { c.capturing.suffix = parseNamePart(text); }},
    {"capture.patience", "patience", "SECONDS",
     "how long --capture and --verify wait for work that may be waiting for the program "
     "(default: 10)",
     [](Configuration& c, Text text) { c.capturing.patienceSeconds = parseCount(text, 1 << 20); }},
    {"verify.device", "verify", "DEVICE",
     "run each launch on this device as well, and report the first difference",
     [](Configuration& c, Text text) { c.verifyOn = parseSecondDevice(text); }},
    {"verify.kernels", "verify-kernel", "LIST", "verify only these kernels",
     [](Configuration& c, Text text) {
       c.capturing.verified.kernels = generators::parseKernelNames(text);
     }},
    {"verify.launches", "verify-launch", "LIST", "verify only these launches",
     [](Configuration& c, Text text) {
       c.capturing.verified.launches = generators::parseRanges(text);
     }},
    {"verify.patience", "verify-patience", "SECONDS",
     "how long the second device may take over a kernel that polls (default: 60)",
     [](Configuration& c, Text text) { c.capturing.verifySeconds = parseCount(text, 1 << 20); }},
    {"verify.tolerance", "tolerance", "X",
     "by what fraction floating-point results may differ between devices (default: 0)",
     [](Configuration& c, Text text) { c.capturing.tolerance.relative = parseTolerance(text); }},
    {"verify.absoluteTolerance", "absolute-tolerance", "X", "or by what amount (default: 0)",
     [](Configuration& c, Text text) { c.capturing.tolerance.absolute = parseTolerance(text); }},
    {"trace.folder", "trace", "DIR", "record warp instructions, masks and addresses in this folder",
     [](Configuration& c, Text text) { c.tracing.traceFolder = parsePath(text); }},
    {"trace.timeline", "timeline", "FILE",
     "record API calls, copies, kernels and NVTX ranges, as JSON for Perfetto",
     [](Configuration& c, Text text) { c.tracing.timelineFile = parsePath(text); }},
    {"trace.overwrite", "overwrite", "", "replace a trace or timeline that exists",
     [](Configuration& c, Text text) { c.tracing.overwrite = parseSwitch(text); }},
    {"trace.coverage", "coverage", "FILE", "write the line coverage of kernels, for lcov",
     [](Configuration& c, Text text) { c.tracing.coverageFile = parsePath(text); }},
    {"trace.blockCounts", "block-counts", "FILE",
     "count the threads that enter each basic block, on any device, and write them as CSV",
     [](Configuration& c, Text text) { c.tracing.blockCountFile = parsePath(text); }},
    {"trace.generators", "generators", "LIST",
     "trace generators to run, or all; `ocelot trace --help` lists them",
     [](Configuration& c, Text text) {
       c.tracing.generators = generators::parseMetricNames(text);
     }},
    {"trace.generatorOutput", "generator-output", "DIR",
     "write their tables here as CSV, in place of printing them",
     [](Configuration& c, Text text) { c.tracing.generatorFolder = parsePath(text); }},
    {"trace.plugins", "plugin", "FILE",
     "run the trace generator of a library, or of a list of them",
     [](Configuration& c, Text text) { c.tracing.plugins = parsePaths(text); }},
    {"trace.kernels", "trace-kernel", "LIST", "trace only these kernels, such as 'scan,reduce_*'",
     [](Configuration& c, Text text) {
       c.tracing.selection.kernels = generators::parseKernelNames(text);
     }},
    {"trace.launches", "trace-launch", "LIST", "trace only these launches, such as 0,4-7,20-",
     [](Configuration& c, Text text) {
       c.tracing.selection.launches = generators::parseRanges(text);
     }},
    {"trace.blocks", "trace-block", "LIST", "trace only the blocks with these linear indices",
     [](Configuration& c, Text text) {
       c.tracing.selection.blocks = generators::parseRanges(text);
     }},
    {"trace.cacheSimulator.cacheSize", "l1-size", "SIZE",
     "of the simulated L1 cache (default: 256K)",
     [](Configuration& c, Text text) { c.tracing.cache.l1Bytes = parseCacheBytes(text); }},
    {"trace.cacheSimulator.associativity", "l1-ways", "N", "its associativity (default: 4)",
     [](Configuration& c, Text text) { c.tracing.cache.l1Ways = parseCount(text, 1 << 16); }},
    {"trace.cacheSimulator.l2Size", "l2-size", "SIZE", "of the simulated L2 cache (default: 50M)",
     [](Configuration& c, Text text) { c.tracing.cache.l2Bytes = parseCacheBytes(text); }},
    {"trace.cacheSimulator.l2Associativity", "l2-ways", "N", "its associativity (default: 16)",
     [](Configuration& c, Text text) { c.tracing.cache.l2Ways = parseCount(text, 1 << 16); }},
    {"trace.cacheSimulator.lineSize", "line-size", "N", "bytes in a line of both (default: 128)",
     [](Configuration& c, Text text) { c.tracing.cache.lineBytes = parseCount(text, 1024); }},
};

const char* nonEmptyVariable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value && *value ? value : nullptr;
}

}  // namespace

std::string Setting::variable() const {
  std::string name = "OCELOT_";
  for (const char letter : flag) {
    name += letter == '-' ? '_' : static_cast<char>(std::toupper(letter));
  }
  return name;
}

void Setting::apply(Configuration& configuration, std::string_view value,
                    std::string_view origin) const {
  try {
    assign(configuration, hydrazine::trim(value));
  } catch (const Error& error) {
    throw Error(fmt::format("{} is '{}': {}", origin, value, error.what()));
  }
}

std::span<const Setting> settings() { return kSettings; }

std::optional<std::string> configurationPath() {
  if (const char* path = nonEmptyVariable("OCELOT_CONFIG")) {
    return path;
  }
  constexpr const char* kFileName = "configure.ocelot";
  std::error_code ignored;
  return std::filesystem::exists(kFileName, ignored) ? std::optional(kFileName) : std::nullopt;
}

void forceHostPointers() { hostPointersAreForced = true; }

void overrideConfiguration(std::function<void(Configuration&)> adjust) {
  lastWord() = std::move(adjust);
}

Configuration loadConfiguration(const WarningSink& warn) {
  Configuration configuration;
  if (const auto path = configurationPath()) {
    applyConfigurationFile(configuration, hydrazine::readFile(*path), *path, warn);
  }
  for (const Setting& setting : settings()) {
    if (const char* value = nonEmptyVariable(setting.variable())) {
      setting.apply(configuration, value, setting.variable());
    }
  }
  if (const char* blocking = nonEmptyVariable("CUDA_LAUNCH_BLOCKING")) {
    configuration.asynchronousLaunches &= std::string_view(blocking) != "1";
  }
  configuration.hostPointers |= hostPointersAreForced;
  if (lastWord()) {
    lastWord()(configuration);
  }
  return configuration;
}

}  // namespace ocelot::runtime
