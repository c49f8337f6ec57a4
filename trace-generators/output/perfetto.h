#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace ocelot::generators {

/// Makes `path` a timeline without events. Throws `hydrazine::Error` if it holds anything else,
/// unless `overwrite` is set.
void createPerfettoFile(const std::string& path, bool overwrite);

/// Adds the events of this process to such a file, which is valid JSON at all times and which other
/// processes may share. Not thread-safe.
class PerfettoWriter {
 public:
  /// Nanoseconds of the host's monotonic clock.
  using Time = uint64_t;
  /// A thread of the host, or a number from `track`.
  using Track = uint32_t;

  static Time now();

  explicit PerfettoWriter(std::string path);

  /// Makes it at the first call with this name.
  Track track(const std::string& name);
  void nameTrack(Track track, std::string_view name);

  /// `arguments` are the members of a JSON object.
  void slice(Track track, std::string_view category, std::string_view name, Time begin, Time end,
             std::string_view arguments = {});
  /// A slice that need not nest.
  void span(Track track, std::string_view category, std::string_view name, uint64_t id, Time begin,
            Time end);
  void instant(Track track, std::string_view category, std::string_view name, Time time);
  /// An arrow between the slices that are open on the tracks at those times.
  void arrow(uint64_t id, Track from, Time fromTime, Track to, Time toTime);

  void flush();
  /// For the child of a `fork`, whose parent writes what is held.
  void restart();
  /// Why events have been lost.
  const std::optional<std::string>& failure() const { return failure_; }

 private:
  void add(char phase, Track track, std::string_view category, std::string_view name, Time time,
           std::string_view more);

  std::string path_;
  int process_ = 0;
  std::string buffer_;
  std::map<std::string, Track> tracks_;
  std::optional<std::string> failure_;
};

}  // namespace ocelot::generators
