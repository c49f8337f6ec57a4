#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ocelot/checkers/settings.h"
#include "ocelot/debugger/settings.h"
#include "ocelot/devices/cpu/settings.h"
#include "ocelot/runtime/capture/settings.h"
#include "trace-generators/settings.h"

namespace ocelot::runtime {

enum class DeviceKind : uint8_t { Cpu, Emulator, Nvidia };

/// See docs/configuration.md. What is absent is worked out from the machine.
struct Configuration {
  /// One CUDA device for each, or as many as `deviceCount` by repeating them.
  std::vector<DeviceKind> devices = {DeviceKind::Cpu};
  /// `Nvidia` is in a file's list beside others, and is left out where it cannot be used.
  bool nvidiaIsOptional = false;
  /// The path of NVIDIA's driver library; empty to look for it.
  std::string nvidiaDriver;
  std::optional<unsigned> deviceCount;
  std::optional<unsigned> threads;
  std::optional<unsigned> liveBlocks;
  /// For each launch, in seconds.
  std::optional<double> timeLimit;
  /// 90 for 9.0.
  unsigned capability = 90;
  std::optional<unsigned> multiprocessors;
  std::optional<uint64_t> memoryBytes;
  bool fuseMultiplyAdd = true;
  /// A valid list for `passesNamed`.
  std::string passes;
  bool hostPointers = false;
  bool optimise = true;
  bool asynchronousLaunches = true;
  std::string jitDumpFolder;
  /// A part of the names of the kernels to explain; empty for all.
  std::optional<std::string> explain;
  /// Empty for no cache.
  std::optional<std::string> jitCacheFolder;
  std::optional<uint64_t> jitCacheBytes;
  cpu::SimdLevel simd = cpu::SimdLevel::Native;
  capture::Settings capturing;
  /// The second device, on which launches are run again.
  std::optional<DeviceKind> verifyOn;
  generators::Settings tracing;
  checkers::Settings checking;
  std::optional<uint64_t> seed;
  debugger::Settings debugging;

  bool operator==(const Configuration&) const = default;
};

/// A row of the schema.
struct Setting {
  /// In configure.ocelot.
  std::string_view key;
  /// Of `ocelot run`, without its dashes.
  std::string_view flag;
  std::string_view valueName;
  std::string_view help;
  /// Throws `hydrazine::Error`, which says what is expected.
  void (*assign)(Configuration& configuration, std::string_view value);
  /// What the flag means without a value, if that is allowed.
  std::string_view impliedValue;

  /// `OCELOT_LIVE_BLOCKS` for `--live-blocks`.
  std::string variable() const;
  /// `assign`, with errors that name `origin` and the value.
  void apply(Configuration& configuration, std::string_view value, std::string_view origin) const;
};

std::span<const Setting> settings();

using WarningSink = std::function<void(std::string_view)>;

/// Applies the text of a configure.ocelot. `name` is for messages. Throws `hydrazine::Error`.
void applyConfigurationFile(Configuration& configuration, std::string_view text,
                            std::string_view name, const WarningSink& warn);

/// `OCELOT_CONFIG`, or else configure.ocelot if the working folder has one.
std::optional<std::string> configurationPath();

/// The defaults, overridden by the file and then by the environment. Throws `hydrazine::Error`.
Configuration loadConfiguration(const WarningSink& warn);

/// Gives `adjust` the last word in every later `loadConfiguration`. Not thread-safe.
void overrideConfiguration(std::function<void(Configuration&)> adjust);

}  // namespace ocelot::runtime
