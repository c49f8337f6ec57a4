#pragma once

#include <memory>

#include "trace-generators/output/output_file.h"
#include "trace-generators/pipeline.h"
#include "trace-generators/settings.h"

/// From settings to the things that they ask for. Everything throws `hydrazine::Error`.
namespace ocelot::generators {

/// A file or folder that the processes of a run share. It is prepared once, and then each adds to
/// it.
struct SharedOutput {
  std::string Settings::* path;
  /// The variable that sets the path.
  const char* variable;
  void (*prepare)(const Settings& settings);
};

std::span<const SharedOutput> sharedOutputs();

/// Takes the next number for a process of the run, which is 0 if no output tells them apart.
uint32_t joinOutputs(const Settings& settings);

/// Has everything but the timeline. Tables for which there is no folder go to what `terminal`
/// returns, with `prefix` before their titles.
std::unique_ptr<Pipeline> assemblePipeline(const Settings& settings, uint32_t process,
                                           OutputFile (*terminal)(), std::string_view prefix);

}  // namespace ocelot::generators
