#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "ocelot/executive/device.h"
#include "ocelot/runtime/object.h"

namespace ocelot::runtime {

class Context;
class SharedEvent;
struct CapturedPoint;

/// Names the point in a stream at which it was last recorded. Thread-safe.
class Event final : public Object {
 public:
  Event(std::shared_ptr<Context> context, bool timed, std::shared_ptr<SharedEvent> shared = nullptr)
      : context_(std::move(context)), timed_(timed), shared_(std::move(shared)) {}

  Context& context() const { return *context_; }
  /// Null unless other processes may use it.
  const std::shared_ptr<SharedEvent>& shared() const { return shared_; }

  /// Null if it has never been recorded.
  std::shared_ptr<const executive::Marker> marker() const;
  void record(executive::Queue& queue);
  /// Null unless it was last recorded in a stream that was being captured.
  std::shared_ptr<const CapturedPoint> capturedPoint() const;
  void setCapturedPoint(std::shared_ptr<const CapturedPoint> point);

  /// Whether the point has been reached.
  bool query() const;
  void synchronize() const;
  /// Nothing if either has yet to be reached.
  std::optional<double> millisecondsSince(const Event& start) const;

 private:
  std::shared_ptr<Context> context_;
  bool timed_;
  std::shared_ptr<SharedEvent> shared_;
  mutable std::mutex mutex_;
  std::shared_ptr<const executive::Marker> marker_;
  std::shared_ptr<const CapturedPoint> capturedPoint_;
};

}  // namespace ocelot::runtime
