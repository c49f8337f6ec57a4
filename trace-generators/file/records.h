#pragma once

#include <cstdint>
#include <string_view>

#include "ocelot/trace/trace_generator.h"

/// What the writer and the reader of a trace agree on, besides the chunks.
namespace ocelot::generators {

/// A record of an `Events` chunk begins with one of these bytes.
enum RecordTag : uint8_t {
  kBlockEndTag = 0,
  /// From 1 to this: so many events in which nothing changes but the pc, which goes up by one.
  kLongestRun = 0x7f,
  /// One event. The other bits say which of its fields follow, in the order of their values.
  kEventTag = 0x80,
  kHasBlock = 0x01,
  kHasWarp = 0x02,
  kHasPc = 0x04,
  kHasActive = 0x08,
  kHasExecuting = 0x10,
  kHasTargets = 0x20,
  kHasRequests = 0x40,
};

/// A request begins with this if it differs from the one before it at its pc by a shift of all its
/// addresses. Otherwise it begins with 1 + the index of its space in `kTracedSpaces`.
constexpr uint8_t kShiftedRequest = 0;
constexpr ir::Space kTracedSpaces[] = {ir::Space::Global, ir::Space::Shared, ir::Space::Local,
                                       ir::Space::Const, ir::Space::Param};

/// More than any access that succeeds. One that asks for more, and faults, is shown as this long.
constexpr uint32_t kMostAccessBytes = uint32_t{1} << 24;

/// The names in a trace's folder.
constexpr const char* kTraceMarker = "ocelot-trace";
constexpr std::string_view kMarkerPrefix = "Ocelot trace, version ";
constexpr std::string_view kProcessPrefix = "process-";
constexpr std::string_view kLaunchPrefix = "launch-";
constexpr std::string_view kModulePrefix = "module-";
constexpr const char* kProcessEndName = "end";

}  // namespace ocelot::generators
