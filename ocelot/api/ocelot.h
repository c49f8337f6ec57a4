#pragma once

#include "ocelot/trace/trace_generator.h"

/// What a program that is linked with `-locelot` can do besides CUDA. Thread-safe.
namespace ocelot {

/// Shows `generator` the next launch that the program submits, or if `persistent` all from now on.
/// Those run on the emulator, whatever the device. Launches are asynchronous, so the generator must
/// live, and its results be left alone, until the program has waited for the device or removed it.
/// Adding a generator again changes only whether it is persistent.
void addTraceGenerator(trace::TraceGenerator& generator, bool persistent = false);

/// These wait for all work so far, after which the generators may be destroyed. They must not be
/// called from a generator or a stream's host function.
void removeTraceGenerator(trace::TraceGenerator& generator);
void clearTraceGenerators();

}  // namespace ocelot
