#pragma once

#include <memory>

#include "trace-generators/output/output_file.h"
#include "trace-generators/pipeline.h"

namespace ocelot::generators {

/// Counts the threads that pass each line, function and branch of the modules whose kernels are
/// launched. When it is closed it adds them to `file`, in the format of lcov.
std::shared_ptr<Consumer> createCoverage(OutputFile file);

}  // namespace ocelot::generators
