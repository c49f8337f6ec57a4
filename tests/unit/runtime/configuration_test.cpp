#include "ocelot/runtime/configuration.h"

#include <gmock/gmock.h>

#include <cctype>

#include "hydrazine/error.h"
#include "hydrazine/text.h"
#include "ocelot/runtime/platform.h"

namespace ocelot::runtime {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct Reading {
  Configuration configuration;
  std::vector<std::string> warnings;
};

Reading readText(std::string_view text) {
  Reading result;
  applyConfigurationFile(result.configuration, text, "file",
                         [&](std::string_view warning) { result.warnings.emplace_back(warning); });
  return result;
}

TEST(Configuration, EverySyntaxMeansTheSame) {
  for (const char* text : {
           R"({"executive": {"devices": ["emulator"], "workerThreadLimit": 3}})",
           "{\n\texecutive: {\n\t\tdevices: [emulated,],\n\t\tworkerThreadLimit: 3,\n\t},\n}",
           "{executive:{devices:[emulated],workerThreadLimit:3}}",
           "// note: this\n{executive: {devices: emulated, // too\n workerThreadLimit: 3}}",
           "\uFEFFexecutive:\r\n  devices: Emulator # note: {\r\n  workerThreadLimit: \"3\"\r\n",
           "{Executive: {DEVICES: [Emulated], workerthreadlimit: 3}}",
           "// note\rexecutive:\r  devices: emulator\r  workerThreadLimit: 3\r",
           "executive: {\n\tdevices: emulator,\n\tworkerThreadLimit: 3\n}",
           "executive.devices: emulator\nexecutive.workerThreadLimit: 3",
           "{executive: {enableLLVM: False, enableNVIDIA: False, workerThreadLimit: 3}}",
       }) {
    const Reading reading = readText(text);
    EXPECT_THAT(reading.configuration.devices, ElementsAre(DeviceKind::Emulator)) << text;
    EXPECT_EQ(reading.configuration.threads, 3U) << text;
    EXPECT_THAT(reading.warnings, IsEmpty()) << text;
  }
}

TEST(Configuration, ClassicKeysKeepTheirMeaningOrWarn) {
  const Reading reading = readText(R"({
    ocelot: "ocelot",
    trace: { raceDetector: { enabled: false, ignoreIrrelevantWrites: true } },
    executive: {
      devices: [nvidia, amd, llvm, emulated],
      enableLLVM: false,
      optimizationLevel: none,
      workerThreadLimit: -1,
      warpSize: 32,
      asynchronousKernelLaunch: False,
      port: 2011,
      threads: 4,
    },
    optimizations: { simplifyCFG: false },
  })");
  const Configuration& configuration = reading.configuration;
  EXPECT_THAT(configuration.devices,
              ElementsAre(DeviceKind::Nvidia, DeviceKind::Cpu, DeviceKind::Emulator));
  EXPECT_TRUE(configuration.nvidiaIsOptional);
  EXPECT_FALSE(configuration.optimise);
  EXPECT_FALSE(configuration.asynchronousLaunches);
  EXPECT_EQ(configuration.threads, std::nullopt);
  EXPECT_THAT(
      reading.warnings,
      ElementsAre(HasSubstr("left out: amd"), HasSubstr("file:11: executive.port is not supported"),
                  HasSubstr("file:12: executive.threads is an unknown key")));
}

TEST(Configuration, ChecksAreChosenByListOrByClassicKeys) {
  using Checks = decltype(checkers::Settings::checks);
  const std::pair<const char*, Checks> cases[] = {
      {"check: {tools: [race, Leak]}", {false, true, false, false, true}},
      {"check.tools: all", {true, true, true, true, true}},
      {"{trace: {memoryChecker: {checkInitialization: True}}}", {true, false, true}},
      {"{trace: {memoryChecker: {enabled: false, checkInitialization: true}}}", {}},
      {"{trace: {raceDetector: {ignoreIrrelevantWrites: false}}}", {}},
  };
  for (const auto& [text, checks] : cases) {
    const Reading reading = readText(text);
    EXPECT_EQ(reading.configuration.checking.checks, checks) << text;
    EXPECT_THAT(reading.warnings, IsEmpty()) << text;
  }
  EXPECT_TRUE(readText("{trace: {raceDetector: {enabled: true, ignoreIrrelevantWrites: false}}}")
                  .configuration.checking.sameValueRaces);
}

TEST(Configuration, PassesAreChosenByListOrByClassicSwitches) {
  const Reading reading = readText(R"({optimizations: {
    linearScanAllocation: True, simplifyCFG: True, syncElimination: False,
    passes: [loop-unrolling=2, move-elimination], hoistSpecialValues: True,
  }})");
  EXPECT_EQ(reading.configuration.passes,
            "loop-unrolling=2,move-elimination,simplify-cfg,linear-scan");
  EXPECT_THAT(reading.warnings, ElementsAre(HasSubstr("hoistSpecialValues is not supported")));
}

TEST(Configuration, ClassicKeysWorkInAnyLetterCase) {
  const std::string text = R"({
    executive: {enableLLVM: false},
    checkpoint: {enabled: true, kernelFilter: scan},
    optimizations: {simplifyCFG: true},
    trace: {
      branch: {enabled: true},
      memoryChecker: {enabled: true, checkInitialization: true},
      raceDetector: {enabled: true},
      cacheSimulator: {enabled: false, lineSize: 64},
    },
  })";
  std::string capitals = text;
  for (char& letter : capitals) letter = static_cast<char>(std::toupper(letter));
  capitals.replace(capitals.find("SCAN"), 4, "scan");
  const Reading reading = readText(capitals);
  EXPECT_EQ(reading.configuration, readText(text).configuration);
  EXPECT_EQ(reading.configuration.passes, "simplify-cfg");
  EXPECT_THAT(reading.warnings, IsEmpty());
}

TEST(Configuration, MistakesAreLocated) {
  const std::pair<const char*, const char*> cases[] = {
      {"optimizations: {passes: [dce]}", "optimizations.passes is 'dce': there is no pass"},
      {"optimizations: {simplifyCFG: 3}", "simplifyCFG is '3': expected true or false"},
      {"device:\n  memory: lots", "file:2: device.memory is 'lots': expected a size"},
      {"device: {count: 1.5}", "device.count is '1.5': expected a whole number"},
      {"device: {capability: 9}", "device.capability is '9'"},
      {"device: {count: 1, count: 2}", "device.count is set twice"},
      {"device: {count: }", "device.count has no value"},
      {"executive: {devices: [amd]}", "executive.devices is 'amd'"},
      {"executive: {devices: []}", "executive.devices is ''"},
      {"executive: {enableLLVM: false, enableEmulated: false}", "no device"},
      {"{ executive: {\n devices: [cpu }", "file:2:"},
      {"{ executive: {}\n},", "file:2: a stray comma"},
      {"device:\n  count: 1\n\tmemory: 1G", "file:3: this line is indented with a tab"},
      {"device:\r  count: 1\r  memory: lots", "file:3: device.memory is 'lots'"},
      {"just words", "expected keys and values"},
      {"a: &loop {b: *loop}", "too long for a key"},
  };
  for (const auto& [text, message] : cases) {
    EXPECT_THAT([text = text] { readText(text); },
                testing::ThrowsMessage<hydrazine::Error>(HasSubstr(message)))
        << text;
  }
}

TEST(Configuration, PathsKeepTheirPunctuation) {
  EXPECT_EQ(readText("{jit:{dump:/a:b//c}}").configuration.jitDumpFolder, "/a:b//c");
}

TEST(Configuration, SizesTakeUnits) {
  EXPECT_EQ(readText("device: {memory: 1.5 GiB}").configuration.memoryBytes, uint64_t{3} << 29);
  EXPECT_EQ(readText("device: {memory: 2097152}").configuration.memoryBytes, uint64_t{2} << 20);
}

TEST(Configuration, TheShippedFileHasTheDefaults) {
  const Reading reading = readText(hydrazine::readFile(OCELOT_SOURCE_DIR "/configure.ocelot"));
  EXPECT_THAT(reading.warnings, IsEmpty());
  EXPECT_EQ(reading.configuration, Configuration{});
}

TEST(Configuration, EverySettingIsDocumented) {
  const std::string page = hydrazine::readFile(OCELOT_SOURCE_DIR "/docs/configuration.md");
  for (const Setting& setting : settings()) {
    EXPECT_THAT(page, HasSubstr("| `--" + std::string(setting.flag) + "` | `" + setting.variable() +
                                "` | `" + std::string(setting.key) + "` |"));
  }
}

TEST(VisibleDevices, TheListEndsAtItsFirstBadEntry) {
  const std::vector<std::string> uuids = {"GPU-aa", "GPU-ab", "GPU-ba"};
  EXPECT_THAT(selectDevices("2, 0", uuids), ElementsAre(2, 0));
  EXPECT_THAT(selectDevices("1,-1,0", uuids), ElementsAre(1));
  EXPECT_THAT(selectDevices("GPU-b,GPU-a,0", uuids), ElementsAre(2));
  EXPECT_THAT(selectDevices("3", uuids), IsEmpty());
}

}  // namespace
}  // namespace ocelot::runtime
