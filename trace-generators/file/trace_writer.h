#pragma once

#include <memory>
#include <string>

#include "trace-generators/pipeline.h"

namespace ocelot::generators {

/// Makes `folder` an empty trace. Throws `hydrazine::Error` if it holds anything, unless that is a
/// trace and `overwrite` is set; even then no file is removed that a trace would not have.
void createTrace(const std::string& folder, bool overwrite);

/// Takes the next free place in a trace for this process, and returns its number. Throws
/// `hydrazine::Error`.
uint32_t joinTrace(const std::string& folder);

/// Writes launches to that place. When a write fails it says so and writes no more, and `close`
/// throws.
std::shared_ptr<Consumer> createTraceWriter(const std::string& folder, uint32_t process);

}  // namespace ocelot::generators
