#pragma once

#include <string_view>

namespace hydrazine {

/// Writes "ocelot: error: TEXT" to standard error, as one piece even when threads race.
void logError(std::string_view text);

/// The same, unless this text has been written before: for errors that a program meets in a loop.
void logErrorOnce(std::string_view text);

/// Writes "ocelot: warning: TEXT" likewise.
void logWarning(std::string_view text);

}  // namespace hydrazine
