// The program that replays captures. `ocelot replay` runs it as `ocelot run` would any other, and
// `--verify` keeps one as its second device.

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "hydrazine/log.h"
#include "ocelot/runtime/capture/folder.h"
#include "ocelot/runtime/capture/replayer.h"
#include "ocelot/runtime/capture/verifier.h"
#include "ocelot/runtime/platform.h"
#include "ocelot/tools/replay/restart.h"

namespace ocelot::tools {
namespace {

using namespace runtime::capture;
using runtime::Configuration;

constexpr int kMismatchStatus = 1;
constexpr int kRefusalStatus = 2;

/// The device, opened only once the addresses are safe from what opening it maps.
class ReplayDevice {
 public:
  /// `adjust` changes the settings for it.
  ReplayDevice(char** arguments, std::function<void(Configuration&)> adjust)
      : arguments_(arguments), adjust_(std::move(adjust)) {}

  /// Makes the device like the one of a capture, unless it is open.
  void resemble(const LaunchRecord& record) {
    multiprocessors_ = std::max(multiprocessors_, record.multiprocessors);
    fuses_ &= record.fuses;
  }

  void claim(const std::vector<Span>& pages) try {
    claim_.reset();
    // NVIDIA's driver never gives addresses that were in use when it started.
    if (!device_ && !asksForGpu()) claim_ = claimOnHost(pages);
    if (!device_) open();
    if (claim_) return;
    claim_ = device_->adapter().isHost() ? claimOnHost(pages) : claimOn(device_->adapter(), pages);
  } catch (const Collision&) {
    restartElsewhere(arguments_);
    throw;
  }

  Verdict replay(const CaptureReader& capture) { return replayer_->replay(capture, *claim_); }

 private:
  bool asksForGpu() const {
    Configuration configuration = runtime::loadConfiguration([](std::string_view /*warning*/) {});
    adjust_(configuration);
    return configuration.devices.front() == runtime::DeviceKind::Nvidia;
  }

  void open() {
    runtime::overrideConfiguration([this](Configuration& configuration) {
      adjust_(configuration);
      configuration.capturing.folder.clear();
      configuration.verifyOn.reset();
      configuration.fuseMultiplyAdd &= fuses_;
      if (!configuration.multiprocessors) configuration.multiprocessors = multiprocessors_;
    });
    const runtime::Platform& platform = runtime::Platform::initialise();
    device_ = &platform.device(0);
    replayer_.emplace(*device_, platform.configuration().capturing.tolerance);
  }

  char** arguments_;
  std::function<void(Configuration&)> adjust_;
  unsigned multiprocessors_ = 1;
  bool fuses_ = true;
  runtime::VisibleDevice* device_ = nullptr;
  std::unique_ptr<AddressClaim> claim_;
  std::optional<Replayer> replayer_;
};

int statusOf(const Verdict& verdict) {
  using enum Verdict::Kind;
  return verdict.kind == Equal || verdict.kind == NothingToCompare ? 0 : kMismatchStatus;
}

/// A capture that is refused does not keep the others from being replayed.
int replayFiles(char** arguments, const std::vector<std::string>& paths) {
  // Never destroyed: observers may use it until the process has ended.
  static auto& device = *new ReplayDevice(arguments, [](Configuration& /*configuration*/) {});
  std::vector<Span> pages;
  std::vector<std::string> sound;
  std::vector<std::string> refusals;
  for (const std::string& path : findCaptures(paths)) {
    std::optional<CaptureReader> capture;
    try {
      std::ranges::copy(pagesOf(capture.emplace(path).record()), std::back_inserter(pages));
      device.resemble(capture->record());
      sound.push_back(path);
    } catch (const hydrazine::Error& error) {
      refusals.push_back((capture ? "cannot replay " + path + ": " : "") + error.what());
    }
  }
  if (!sound.empty()) device.claim(pages);
  std::ranges::for_each(refusals, hydrazine::logError);

  int status = refusals.empty() ? 0 : kRefusalStatus;
  for (const std::string& path : sound) {
    try {
      const CaptureReader capture(path);
      if (!capture.result()) {
        hydrazine::logWarning(path + " has no result: the launch was not seen to end");
      }
      const Verdict verdict = device.replay(capture);
      fmt::print("{}: {}: {}\n", path, capture.record().title(), verdict.text);
      static_cast<void>(std::fflush(stdout));
      status = std::max(status, statusOf(verdict));
    } catch (const std::exception& error) {
      hydrazine::logError(fmt::format("cannot replay {}: {}", path, textOf(error)));
      status = kRefusalStatus;
    }
  }
  return status;
}

/// Of the program's settings only those that say how to use the host: no checks, traces or passes.
void keepHostSettings(Configuration& configuration) {
  const Configuration given = std::exchange(configuration, {});
  configuration.nvidiaDriver = given.nvidiaDriver;
  configuration.threads = given.threads;
  configuration.liveBlocks = given.liveBlocks;
  configuration.jitCacheFolder = given.jitCacheFolder;
  configuration.jitCacheBytes = given.jitCacheBytes;
  configuration.simd = given.simd;
}

/// The program neither waits for this process nor signals it, and ends it by closing the socket.
void detach() {
  if (!hasRestarted()) {
    if (fork() > 0) _exit(0);
    setsid();
  }
  std::thread([] {
    for (pollfd closed{kServedSocket, POLLRDHUP}; poll(&closed, 1, -1) <= 0;) {
    }
    _exit(0);
  }).detach();
}

/// `words` are the device and the tolerance.
int serve(char** arguments, std::span<const std::string> words) {
  detach();
  if (words[0] != "nvidia") unsetenv("CUDA_VISIBLE_DEVICES");
  static auto& device = *new ReplayDevice(arguments, [words](Configuration& configuration) {
    keepHostSettings(configuration);
    std::ranges::find(runtime::settings(), "device", &runtime::Setting::flag)
        ->assign(configuration, words[0]);
    configuration.capturing.tolerance = {std::stod(words[1]), std::stod(words[2])};
  });
  // The request stays in the socket until a restart can no longer lose it.
  for (char request = 0; recv(kServedSocket, &request, 1, MSG_PEEK) == 1;) {
    const CaptureReader capture(fmt::format("/proc/self/fd/{}", kServedFile));
    device.resemble(capture.record());
    device.claim(pagesOf(capture.record()));
    forgetRestarts();
    recv(kServedSocket, &request, 1, 0);
    Verdict verdict;
    try {
      verdict = device.replay(capture);
    } catch (const std::exception& error) {
      verdict.text = textOf(error);
    }
    const std::string reply = static_cast<char>(verdict.kind) + verdict.text;
    send(kServedSocket, reply.data(), std::min(reply.size(), kMostVerdictBytes), MSG_NOSIGNAL);
  }
  return 0;
}

}  // namespace
}  // namespace ocelot::tools

int main(int argc, char** argv) {
  using namespace ocelot::tools;
  settleAfterRestart();
  const std::vector<std::string> words(argv + 1, argv + argc);
  try {
    return words.size() == 4 && words[0] == kServeOption ? serve(argv, std::span(words).subspan(1))
                                                         : replayFiles(argv, words);
  } catch (const std::exception& error) {
    hydrazine::logError(textOf(error));
    return kRefusalStatus;
  }
}
