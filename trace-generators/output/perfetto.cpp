#include "trace-generators/output/perfetto.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <filesystem>

#include "hydrazine/error.h"
#include "hydrazine/quoting.h"
#include "trace-generators/output/output_file.h"

namespace ocelot::generators {
namespace {

using hydrazine::jsonString;

constexpr std::string_view kTimelineOpening =
    R"({"otherData":{"format":"Ocelot timeline","version":1,)"
    R"("clock":"Times are the host's, and say nothing of a GPU's."},"traceEvents":[)";
constexpr std::string_view kTimelineEnding = "\n]}\n";
constexpr size_t kHeldEventBytes = size_t{64} << 10;
/// Linux gives no thread a number as high.
constexpr PerfettoWriter::Track kFirstMadeTrack = 1 << 22;

std::string microseconds(PerfettoWriter::Time time) {
  return fmt::format("{}.{:03}", time / 1000, time % 1000);
}

}  // namespace

void createPerfettoFile(const std::string& path, bool overwrite) {
  const std::string empty = std::string(kTimelineOpening).append(kTimelineEnding);
  std::error_code absent;
  const uintmax_t size = std::filesystem::file_size(path, absent);
  if (!absent && size != 0 && size != empty.size() && !overwrite) {
    throw hydrazine::Error(path + " already exists; name another file, or add --overwrite");
  }
  OutputFile(path, OutputFile::Mode::Replace).write(empty);
}

PerfettoWriter::Time PerfettoWriter::now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

PerfettoWriter::PerfettoWriter(std::string path) : path_(std::move(path)) { restart(); }

void PerfettoWriter::restart() {
  process_ = getpid();
  buffer_.clear();
  tracks_.clear();
  const std::string name = fmt::format("{} (host time)", program_invocation_short_name);
  add('M', process_, "__metadata", "process_name", 0,
      fmt::format(R"(,"args":{{"name":{}}})", jsonString(name)));
}

PerfettoWriter::Track PerfettoWriter::track(const std::string& name) {
  const auto [entry, isNew] = tracks_.try_emplace(name, kFirstMadeTrack + tracks_.size());
  if (isNew) nameTrack(entry->second, name);
  return entry->second;
}

void PerfettoWriter::nameTrack(Track track, std::string_view name) {
  add('M', track, "__metadata", "thread_name", 0,
      fmt::format(R"(,"args":{{"name":{}}})", jsonString(name)));
}

void PerfettoWriter::slice(Track track, std::string_view category, std::string_view name,
                           Time begin, Time end, std::string_view arguments) {
  add('X', track, category, name, begin,
      fmt::format(R"(,"dur":{},"args":{{{}}})", microseconds(end - begin), arguments));
}

void PerfettoWriter::span(Track track, std::string_view category, std::string_view name,
                          uint64_t id, Time begin, Time end) {
  const std::string identity = fmt::format(R"(,"id2":{{"local":"{:#x}"}})", id);
  add('b', track, category, name, begin, identity);
  add('e', track, category, name, end, identity);
}

void PerfettoWriter::instant(Track track, std::string_view category, std::string_view name,
                             Time time) {
  add('i', track, category, name, time, R"(,"s":"t")");
}

void PerfettoWriter::arrow(uint64_t id, Track from, Time fromTime, Track to, Time toTime) {
  const std::string identity = fmt::format(R"(,"id":"{:#x}{:010x}")", process_, id);
  add('s', from, "flow", "submit", fromTime, identity);
  add('f', to, "flow", "submit", toTime, identity + R"(,"bp":"e")");
}

void PerfettoWriter::add(char phase, Track track, std::string_view category, std::string_view name,
                         Time time, std::string_view more) {
  buffer_ += buffer_.empty() ? "\n" : ",\n";
  buffer_ += fmt::format(R"({{"ph":"{}","cat":"{}","name":{},"pid":{},"tid":{},"ts":{}{}}})", phase,
                         category, jsonString(name), process_, track, microseconds(time), more);
  if (buffer_.size() >= kHeldEventBytes) flush();
}

void PerfettoWriter::flush() {
  try {
    // Opened each time, because a lock is shared with the children that inherit the descriptor.
    if (!failure_ && !buffer_.empty()) {
      OutputFile(path_, OutputFile::Mode::Append)
          .extendList(kTimelineOpening, buffer_, kTimelineEnding);
    }
  } catch (const hydrazine::Error& error) {
    failure_ = error.what();
  }
  buffer_.clear();
}

}  // namespace ocelot::generators
