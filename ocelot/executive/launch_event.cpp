#include "ocelot/executive/launch_event.h"

#include "ocelot/executive/kernel.h"
#include "ocelot/executive/observation.h"

namespace ocelot::executive {

LaunchDescription::LaunchDescription(const Launch& launch)
    : name_(launch.kernel->displayName()),
      event_{.module = &launch.kernel->module(),
             .kernel = &launch.kernel->source(),
             .name = name_,
             .id = launch.gridId,
             .grid = coordinatesOf(launch.grid),
             .block = coordinatesOf(launch.block),
             .cluster = coordinatesOf(launch.cluster),
             .dynamicSharedBytes = launch.dynamicSharedBytes,
             .parameters = launch.parameters,
             .cooperative = launch.cooperative,
             .device = launch.device,
             .order = Turn::order(),
             .parent = {launch.parentGridId, launch.indexInParent},
             .number = Turn::launchNumber(),
             .child = Turn::childNumber()} {}

}  // namespace ocelot::executive
