#pragma once

#include <memory>
#include <span>

#include "ocelot/runtime/graph/graph.h"

/// Stream capture: while it lasts, a stream's operations become the nodes of a graph. Thread-safe.
namespace ocelot::runtime {

/// Numbered like `CUstreamCaptureMode`.
enum class CaptureMode : uint8_t { Global, ThreadLocal, Relaxed };

/// Numbered like `CUstreamCaptureStatus`.
enum class CaptureStatus : uint8_t { None, Active, Invalidated };

/// With no `graph`, it makes one.
void beginCapture(Stream& stream, CaptureMode mode, std::shared_ptr<Graph> graph = nullptr,
                  std::vector<Link> dependencies = {});
Handle endCapture(Stream& stream);
bool isBeingCaptured(const Graph& graph);

/// Sets which captures of other threads forbid this thread's unsafe calls. Returns the old mode.
CaptureMode exchangeCaptureMode(CaptureMode mode);

struct CaptureInfo {
  CaptureStatus status = CaptureStatus::None;
  uint64_t id = 0;
  Handle graph = 0;
  /// What the next node will depend on. Valid until the stream is next used.
  std::span<const Handle> nodes;
  std::span<const EdgeData> edges;
};
CaptureInfo captureInfo(Stream& stream);
void updateCaptureDependencies(Stream& stream, std::span<const Link> dependencies, bool replace);

/// Returns false, and leaves the operation alone, if it is to run as usual.
bool captureOperation(Stream& stream, Operation& operation, Completion completion);
/// For when a launch into the stream is refused, which would leave a hole in its graph.
void invalidateCapture(Stream& stream);

/// These throw, and invalidate the captures concerned, if the host may not wait for or ask about
/// something because of a capture.
void checkWaitFor(Stream& stream);
void checkWaitFor(const Event& event);
void checkWaitFor(const Context& context);
/// The same for a call, such as an allocation, whose effect a graph would not repeat.
void checkUnsafeCall();

}  // namespace ocelot::runtime
