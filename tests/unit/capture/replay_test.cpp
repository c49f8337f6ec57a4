// A GPU replays in its own virtual memory, with the addresses of variables written into the code.
// The emulator can be made to do the same.

#include <gmock/gmock.h>

#include "ocelot/runtime/capture/replayer.h"
#include "ocelot/runtime/platform.h"

namespace ocelot::runtime::capture {
namespace {

TEST(Replay, InADevicesOwnVirtualMemory) {
#ifdef __SANITIZE_THREAD__
  GTEST_SKIP() << "ThreadSanitizer has taken the capture's addresses";
#endif
  overrideConfiguration([](Configuration& configuration) {
    configuration = {.devices = {DeviceKind::Emulator, DeviceKind::Emulator},
                     .memoryBytes = 64 << 20};
  });
  VisibleDevice& device = Platform::initialise().device(0);
  const CaptureReader capture(OCELOT_SOURCE_DIR "/tests/capture/version-1/far.capture");
  const auto claim = claimOn(device.adapter(), pagesOf(capture.record()));
  const Verdict verdict = Replayer(device, {}).replay(capture, *claim);
  EXPECT_EQ(verdict.kind, Verdict::Kind::Equal) << verdict.text;
}

}  // namespace
}  // namespace ocelot::runtime::capture
