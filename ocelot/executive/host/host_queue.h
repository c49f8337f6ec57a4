#pragma once

#include <memory>

#include "ocelot/executive/device.h"

namespace ocelot::executive {

class HostDevice;

/// A queue with a thread of its own, which exists only while there is work or has just been some.
std::unique_ptr<Queue> createHostQueue(std::shared_ptr<HostDevice> device);

}  // namespace ocelot::executive
