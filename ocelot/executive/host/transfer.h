#pragma once

#include "ocelot/executive/command.h"

namespace ocelot::executive {

void copyBytes(const CopyCommand& command);
void fillBytes(const FillCommand& command);

/// Makes the command read a copy of its source, taken now.
void stageSource(CopyCommand& command);

}  // namespace ocelot::executive
