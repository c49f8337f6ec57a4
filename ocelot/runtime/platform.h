#pragma once

#include <memory>
#include <vector>

#include "ocelot/runtime/configuration.h"
#include "ocelot/runtime/visible_device.h"

namespace ocelot::runtime {

/// The configuration and the devices: one for the process, made by the first CUDA call.
class Platform {
 public:
  /// Throws if the configuration is bad, or leaves no device.
  static Platform& initialise();
  /// Throws where no CUDA call may be made: before `initialise`, in a child forked after it, and in
  /// a stream's host function.
  static Platform& get();

  const Configuration& configuration() const { return configuration_; }
  int deviceCount() const { return static_cast<int>(devices_.size()); }
  /// Throws `Status::InvalidDevice`.
  VisibleDevice& device(int ordinal) const;
  /// The device whose primary context has this handle, open or not; or null.
  VisibleDevice* deviceWithPrimary(Handle context) const;

 private:
  explicit Platform(Configuration configuration);

  Configuration configuration_;
  std::vector<std::unique_ptr<VisibleDevice>> devices_;
};

/// The devices that a value of `CUDA_VISIBLE_DEVICES` selects, out of those with these UUIDs
/// ("GPU-..."). As in CUDA, the list ends at the first entry that names none.
std::vector<unsigned> selectDevices(std::string_view list, const std::vector<std::string>& uuids);

}  // namespace ocelot::runtime
