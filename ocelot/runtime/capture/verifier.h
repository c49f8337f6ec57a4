#pragma once

#include <chrono>
#include <optional>

#include "hydrazine/descriptor.h"
#include "ocelot/runtime/capture/verdict.h"
#include "ocelot/runtime/configuration.h"

namespace ocelot::runtime::capture {

/// The program that replays captures, in the folder of the stand-ins.
constexpr const char* kReplayProgram = "ocelot-replay";

/// Started as `ocelot-replay --serve DEVICE RELATIVE ABSOLUTE`, it answers each byte on the socket
/// with the verdict on the capture in the file: a byte for its kind, and its text.
constexpr const char* kServeOption = "--serve";
constexpr int kServedSocket = 3;
constexpr int kServedFile = 4;
constexpr size_t kMostVerdictBytes = 16384;

/// The second device. It is in a process of its own, since it needs the addresses that the first
/// has taken. That process lasts as long as this object, and so compiles each kernel once.
class Verifier {
 public:
  Verifier(DeviceKind device, const Settings& settings);

  std::string_view deviceName() const;

  /// An empty file for the next capture.
  int emptyFile();

  /// Starts the replay. Both throw `hydrazine::Error`.
  void request();
  /// Nothing if it has not ended in that time.
  std::optional<Verdict> await(std::chrono::seconds longest);
  /// Ends a replay that is under way.
  void cancel() { socket_ = hydrazine::Descriptor(); }

 private:
  void startProcess();
  std::string takeMessages() const;

  DeviceKind device_;
  Tolerance tolerance_;
  hydrazine::Descriptor file_;
  /// The process's standard error.
  hydrazine::Descriptor messages_;
  hydrazine::Descriptor socket_;
};

}  // namespace ocelot::runtime::capture
