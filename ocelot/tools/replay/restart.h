#pragma once

namespace ocelot::tools {

/// Starts this program again with its libraries, heap and stack at other addresses. Returns only
/// if that has been tried often enough.
void restartElsewhere(char** arguments);

bool hasRestarted();

/// To be called first: undoes what a restart has changed besides addresses.
void settleAfterRestart();

/// Gives back the attempts that have been used.
void forgetRestarts();

}  // namespace ocelot::tools
