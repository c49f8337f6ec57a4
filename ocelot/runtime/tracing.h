#pragma once

namespace ocelot::generators {
class CodeCache;
struct Settings;
class Timeline;
}  // namespace ocelot::generators

/// Starts what the settings for tracing ask for. Everything throws `hydrazine::Error`.
namespace ocelot::runtime {

/// For a launcher: makes the files and folders, and sets variables so that all the processes that
/// descend from this one add to them, whatever their working folder.
void prepareTracing(const generators::Settings& settings);

/// For the first CUDA call. It makes the files and folders that no launcher has.
void addTracingObservers(const generators::Settings& settings);

/// For the feeds of this process.
generators::CodeCache& launchedKernels();

/// The timeline of this process, which NVTX may need before any CUDA call; null if none is wanted.
generators::Timeline* processTimeline();

}  // namespace ocelot::runtime
