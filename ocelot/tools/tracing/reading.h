#pragma once

#include <optional>
#include <string>

#include "ocelot/tools/tracing/profile.h"
#include "trace-generators/file/stored_trace.h"
#include "trace-generators/output/output_file.h"

/// What `ocelot trace` and `ocelot profile` share.
namespace ocelot::tools {

/// Warns of each place where the trace has been cut short.
void warnOfGaps(const generators::StoredTrace& trace);

/// Replays the trace and closes the pipeline. Returns the status to exit with.
int runPipeline(generators::StoredTrace& trace, generators::Pipeline& pipeline);

/// The files for `--json` and `--html`. They are opened first, so that a bad path costs no work.
class ProfileFiles {
 public:
  /// A path is empty if that file is not wanted.
  ProfileFiles(const std::string& json, const std::string& html);

  bool any() const { return json_ || html_; }
  void write(const Profile& profile);

 private:
  std::optional<generators::OutputFile> json_;
  std::optional<generators::OutputFile> html_;
};

}  // namespace ocelot::tools
