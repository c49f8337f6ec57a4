// The schema: one row for each setting, from which its key, flag, variable and help all come.

#include <fmt/core.h>

#include <cctype>

#include "hydrazine/error.h"
#include "hydrazine/text.h"
#include "ocelot/runtime/configuration.h"
#include "ocelot/runtime/setting_values.h"
#include "trace-generators/metrics/metric.h"
#include "trace-generators/selection.h"

namespace ocelot::runtime {
namespace {

using hydrazine::Error;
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
     [](Configuration& c, Text text) { c.checking.suppressionFiles = parsePaths(text); }},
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

}  // namespace ocelot::runtime
