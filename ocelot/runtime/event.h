#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "ocelot/executive/device.h"
#include "ocelot/runtime/object.h"

namespace ocelot::runtime {

class Context;

/// Names the point in a stream at which it was last recorded. Thread-safe.
class Event final : public Object {
 public:
  Event(std::shared_ptr<Context> context, bool timed)
      : context_(std::move(context)), timed_(timed) {}

  Context& context() const { return *context_; }
  bool isTimed() const { return timed_; }

  /// Null if it has never been recorded.
  std::shared_ptr<const executive::Marker> marker() const;
  void setMarker(std::shared_ptr<const executive::Marker> marker);

  /// Whether the point has been reached.
  bool query() const;
  void synchronize() const;
  /// Nothing if either has yet to be reached.
  std::optional<double> millisecondsSince(const Event& start) const;

 private:
  std::shared_ptr<Context> context_;
  bool timed_;
  mutable std::mutex mutex_;
  std::shared_ptr<const executive::Marker> marker_;
};

}  // namespace ocelot::runtime
