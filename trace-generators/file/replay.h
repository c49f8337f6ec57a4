#pragma once

#include "ocelot/trace/trace_generator.h"
#include "trace-generators/file/chunks.h"

namespace ocelot::generators {

/// Shows a generator, from `initialize` to `finish`, what a `Recorder` has written, and sets the
/// launch's outcome. Throws `Damage`.
void replay(ChunkReader& chunks, trace::KernelLaunch& launch, trace::TraceGenerator& generator);

/// What a chunk that is not of type `Events` says. Throws `Damage` unless it is a `LaunchEnd`.
trace::KernelLaunch::Outcome outcomeIn(const Chunk& chunk);

}  // namespace ocelot::generators
