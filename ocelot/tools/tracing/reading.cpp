#include "ocelot/tools/tracing/reading.h"

#include "hydrazine/log.h"
#include "ocelot/tools/tracing/views.h"

namespace ocelot::tools {

using generators::OutputFile;

void warnOfGaps(const generators::StoredTrace& trace) {
  for (const std::string& gap : trace.gaps()) {
    hydrazine::logWarning("the trace is incomplete: " + gap);
  }
}

int runPipeline(generators::StoredTrace& trace, generators::Pipeline& pipeline) {
  trace.replay(pipeline);
  return pipeline.close() ? 0 : 1;
}

ProfileFiles::ProfileFiles(const std::string& json, const std::string& html) {
  if (!json.empty()) json_.emplace(json, OutputFile::Mode::Replace);
  if (!html.empty()) html_.emplace(html, OutputFile::Mode::Replace);
}

void ProfileFiles::write(const Profile& profile) {
  if (json_) json_->write(profileJson(profile));
  if (html_) html_->write(profileHtml(profile));
}

}  // namespace ocelot::tools
