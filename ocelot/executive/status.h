#pragma once

#include <string>

#include "hydrazine/error.h"

namespace ocelot::executive {

/// CUDA's error codes, which the runtime and driver APIs number alike. A real driver's codes pass
/// through this type too, so a value need not be one of those named here.
enum class Status : int {
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  NotInitialized = 3,
  InvalidConfiguration = 9,
  InvalidPitch = 12,
  InvalidSymbol = 13,
  InvalidChannelDescriptor = 20,
  InvalidCopyDirection = 21,
  InvalidFilterSetting = 26,
  InvalidNormSetting = 27,
  SyncDepthExceeded = 68,
  LaunchPendingCountExceeded = 69,
  InvalidDeviceFunction = 98,
  NoDevice = 100,
  InvalidDevice = 101,
  InvalidImage = 200,
  InvalidContext = 201,
  NoKernelImage = 209,
  UnsupportedLimit = 215,
  PeerAccessUnsupported = 217,
  InvalidPtx = 218,
  UnsupportedPtxVersion = 222,
  FileNotFound = 301,
  OperatingSystem = 304,
  InvalidHandle = 400,
  IllegalState = 401,
  LossyQuery = 402,
  NotFound = 500,
  NotReady = 600,
  IllegalAddress = 700,
  LaunchOutOfResources = 701,
  LaunchTimeout = 702,
  PeerAccessAlreadyEnabled = 704,
  PeerAccessNotEnabled = 705,
  ContextIsDestroyed = 709,
  Assert = 710,
  HostMemoryAlreadyRegistered = 712,
  HostMemoryNotRegistered = 713,
  IllegalInstruction = 715,
  MisalignedAddress = 716,
  InvalidAddressSpace = 717,
  InvalidProgramCounter = 718,
  LaunchFailed = 719,
  CooperativeLaunchTooLarge = 720,
  NotPermitted = 800,
  NotSupported = 801,
  CaptureUnsupported = 900,
  CaptureInvalidated = 901,
  CaptureMerge = 902,
  CaptureUnmatched = 903,
  CaptureUnjoined = 904,
  CaptureIsolation = 905,
  CaptureImplicit = 906,
  CapturedEvent = 907,
  CaptureWrongThread = 908,
  GraphUpdateFailed = 910,
  InvalidClusterSize = 912,
  Unknown = 999,
};

/// Makes an API call return `status`. Any text is shown to the user, so it stays empty where the
/// code says enough, and where correct programs probe.
class StatusError : public hydrazine::Error {
 public:
  explicit StatusError(Status status, const std::string& text = {})
      : Error(text), status_(status) {}

  Status status() const { return status_; }

 private:
  Status status_;
};

/// The text of `cudaGetErrorString`, or null.
const char* describeError(int code);

[[noreturn]] void fail(Status status, const std::string& text = {});

inline void require(bool condition, Status status = Status::InvalidValue) {
  if (!condition) {
    fail(status);
  }
}

}  // namespace ocelot::executive
