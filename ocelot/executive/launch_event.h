#pragma once

#include <string>

#include "ocelot/executive/launch.h"
#include "ocelot/trace/events.h"

namespace ocelot::executive {

inline trace::Coordinates coordinatesOf(Dim3 size) { return {size.x, size.y, size.z}; }

/// A launch as observers are told of it. `launch` must outlive it.
class LaunchDescription {
 public:
  explicit LaunchDescription(const Launch& launch);
  LaunchDescription(const LaunchDescription&) = delete;

  const trace::LaunchEvent& event() const { return event_; }

 private:
  std::string name_;
  trace::LaunchEvent event_;
};

}  // namespace ocelot::executive
