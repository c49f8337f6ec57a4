#pragma once

#include <memory>
#include <string>

#include "trace-generators/pipeline.h"

namespace ocelot::generators {

/// Shows one generator all launches, each whole and one at a time, without making any wait: one
/// that begins while the generator is busy is recorded in memory, and shown when it is free.
/// `close` lets go of the generator.
std::shared_ptr<Consumer> shareGenerator(std::shared_ptr<trace::TraceGenerator> generator);

/// Throws `hydrazine::Error` unless the file is a plug-in. None of it is run.
void checkPlugin(const std::string& path);

/// Makes the generator of a library that uses `OCELOT_PLUGIN`. Throws `hydrazine::Error`.
std::shared_ptr<trace::TraceGenerator> loadPlugin(const std::string& path);

}  // namespace ocelot::generators
