#include <fmt/format.h>

#include "hydrazine/quoting.h"
#include "hydrazine/text.h"
#include "ocelot/tools/tracing/views.h"
#include "trace-generators/metrics/metric.h"

namespace ocelot::tools {
namespace {

using generators::jsonOf;
using generators::ratio;
using hydrazine::jsonString;

constexpr unsigned kProfileVersion = 1;

std::string launchJson(const LaunchProfile& profile) {
  const trace::KernelLaunch& launch = profile.launch;
  std::string text = fmt::format(
      R"({{"kernel": {}, "symbol": {}, "process": {}, "launch": {}, "child": {}, )"
      R"("grid": [{}], "block": [{}], "outcome": "{}", {})",
      jsonString(launch.code->name()), jsonString(launch.code->symbol()), launch.process,
      launch.number, launch.child, fmt::join(launch.grid, ", "), fmt::join(launch.block, ", "),
      generators::nameOf(launch.outcome), jsonMembersOf(profile.totals));
  const uint64_t* counter = profile.counters.data();
  for (const std::string_view name : hydrazine::split(generators::kCounterNames, ' ')) {
    text += fmt::format(R"(, "{}": {})", name, *counter++);
  }
  return text + '}';
}

}  // namespace

std::string jsonMembersOf(const Totals& totals) {
  return fmt::format(
      R"("warp_instructions": {}, "thread_instructions": {}, "branches": {}, )"
      R"("divergent_branches": {}, "flops": {}, "global_bytes": {}, "arithmetic_intensity": {})",
      totals.instructions.warps, totals.instructions.threads, totals.branches.warps,
      totals.branches.splits, totals.flops, totals.globalBytes(),
      jsonOf(ratio(totals.flops, totals.globalBytes())));
}

std::string profileJson(const Profile& profile) {
  std::vector<std::string> launches;
  for (const LaunchProfile& launch : profile.launches()) launches.push_back(launchJson(launch));
  return fmt::format("{{\"version\": {}, \"launches\": [\n  {}\n]}}\n", kProfileVersion,
                     fmt::join(launches, ",\n  "));
}

}  // namespace ocelot::tools
