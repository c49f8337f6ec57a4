#include "trace-generators/live/timeline.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "hydrazine/log.h"
#include "hydrazine/quoting.h"
#include "ocelot/trace/source.h"

namespace ocelot::generators {
namespace {

thread_local PerfettoWriter::Time apiCallStart = 0;

}  // namespace

/// Lives until it has been popped and its work is done. Used with the timeline's lock held.
class Timeline::Range {
 public:
  Range(PerfettoWriter& writer, Track track, std::string name)
      : writer_(writer), track_(track), name_(std::move(name)) {}
  Range(const Range&) = delete;

  ~Range() {
    for (const auto& [stream, extent] : work_) {
      // Only the ranges of one thread and domain are sure to nest.
      const Track track = writer_.track(fmt::format("{}, NVTX of thread {}", stream, track_));
      writer_.slice(track, "nvtx_stream", name_, extent.first, extent.second);
    }
  }

  const std::string& name() const { return name_; }
  void pop() { writer_.slice(track_, "nvtx", name_, begin_, PerfettoWriter::now()); }
  void cover(const std::string& stream, Time begin, Time end) {
    std::pair<Time, Time>& extent = work_.try_emplace(stream, begin, end).first->second;
    extent = {std::min(extent.first, begin), end};
  }

 private:
  PerfettoWriter& writer_;
  Track track_;
  std::string name_;
  Time begin_ = PerfettoWriter::now();
  /// By the name of a stream.
  std::map<std::string, std::pair<Time, Time>> work_;
};

void Timeline::apiCallBegin(std::string_view /*function*/) { apiCallStart = PerfettoWriter::now(); }

void Timeline::apiCallEnd(std::string_view function) {
  const Time end = PerfettoWriter::now();
  const std::lock_guard lock(mutex_);
  writer_.slice(gettid(), "api", function, apiCallStart, end);
  // So a process that is killed, or calls `_exit`, loses no work that it has waited for.
  if (std::exchange(hasUnwrittenWork_, false)) writer_.flush();
}

void Timeline::submitted(const trace::SubmissionEvent& submission) {
  Command command{static_cast<Track>(gettid()), PerfettoWriter::now()};
  const std::lock_guard lock(mutex_);
  if (const auto domains = stacks_.find(command.thread); domains != stacks_.end()) {
    for (const auto& [domain, ranges] : domains->second) {
      command.ranges.insert(command.ranges.begin(), ranges.begin(), ranges.end());
    }
  }
  queued_[submission.command] = std::move(command);
}

void Timeline::beginWork(uint32_t device, const trace::StreamOrder& order) {
  Stream& stream = streams_[order.point.stream];
  if (stream.name.empty())
    stream.name = fmt::format("Device {}, stream {}", device, order.point.stream);
  const Time begin = stream.starts.emplace_back(PerfettoWriter::now());
  if (auto node = queued_.extract(order.command)) {
    Command& command = node.mapped();
    writer_.arrow(order.command, command.thread, command.time, writer_.track(stream.name), begin);
    stream.ranges = std::move(command.ranges);
  }
}

void Timeline::endWork(const trace::StreamOrder& order, std::string_view category,
                       std::string_view name, std::string arguments) {
  Stream& stream = streams_[order.point.stream];
  const Time begin = stream.starts.back();
  const Time end = PerfettoWriter::now();
  stream.starts.pop_back();
  for (const auto& range : stream.ranges) range->cover(stream.name, begin, end);
  if (!stream.ranges.empty()) {
    arguments += R"(,"nvtx":)" + hydrazine::jsonString(stream.ranges.back()->name());
  }
  writer_.slice(writer_.track(stream.name), category, name, begin, end,
                fmt::format(R"("stream":{},{})", order.point.stream, arguments));
  hasUnwrittenWork_ = true;
}

void Timeline::launchBegin(const trace::LaunchEvent& launch) {
  const std::lock_guard lock(mutex_);
  beginWork(launch.device, launch.order);
}

void Timeline::launchEnd(const trace::LaunchEvent& launch) {
  const std::lock_guard lock(mutex_);
  endWork(launch.order, "kernel", trace::withoutSignature(std::string(launch.name)),
          fmt::format(R"("launch":{},"child":{},"grid":[{}],"block":[{}],)"
                      R"("dynamic_shared_bytes":{},"faulted":{})",
                      launch.number, launch.child, fmt::join(launch.grid, ","),
                      fmt::join(launch.block, ","), launch.dynamicSharedBytes, launch.hasFailed));
}

void Timeline::allocated(const trace::AllocationEvent& allocation) {
  using trace::MemoryKind;
  if (allocation.kind == MemoryKind::Pinned || allocation.kind == MemoryKind::Registered) return;
  const std::lock_guard lock(mutex_);
  deviceMemory_[allocation.address] = allocation.address + allocation.bytes;
}

void Timeline::freed(const trace::AllocationEvent& allocation) {
  const std::lock_guard lock(mutex_);
  deviceMemory_.erase(allocation.address);
}

char Timeline::sideOf(uint64_t address) const {
  const auto above = deviceMemory_.upper_bound(address);
  return above != deviceMemory_.begin() && address < std::prev(above)->second ? 'D' : 'H';
}

void Timeline::copied(const trace::CopyEvent& copy) {
  const std::lock_guard lock(mutex_);
  Stream& stream = streams_[copy.order.point.stream];
  if (stream.openSlices++ == 0) beginWork(copy.device, copy.order);
  stream.copiedBytes += copy.bytes * copy.rows;
}

void Timeline::copyEnd(const trace::CopyEvent& copy) {
  const std::lock_guard lock(mutex_);
  Stream& stream = streams_[copy.order.point.stream];
  if (--stream.openSlices != 0) return;
  const std::string name = copy.valueBytes != 0 ? "Memset"
                                                : fmt::format("Memcpy {}to{}", sideOf(copy.source),
                                                              sideOf(copy.destination));
  endWork(copy.order, "copy", name,
          fmt::format(R"("bytes":{})", std::exchange(stream.copiedBytes, 0)));
}

PerfettoWriter::Track Timeline::threadTrack(Track thread, const std::string& domain) {
  return domain.empty() ? thread : writer_.track(fmt::format("Thread {}, {}", thread, domain));
}

int Timeline::pushRange(const std::string& domain, std::string name) {
  const std::lock_guard lock(mutex_);
  Ranges& stack = stacks_[gettid()][domain];
  stack.push_back(std::make_shared<Range>(writer_, threadTrack(gettid(), domain), std::move(name)));
  return static_cast<int>(stack.size() - 1);
}

int Timeline::popRange(const std::string& domain) {
  const std::lock_guard lock(mutex_);
  Ranges& stack = stacks_[gettid()][domain];
  if (stack.empty()) return -1;
  stack.back()->pop();
  stack.pop_back();
  return static_cast<int>(stack.size());
}

uint64_t Timeline::startRange(std::string name) {
  const std::lock_guard lock(mutex_);
  spans_[++lastSpan_] = {std::move(name), static_cast<Track>(gettid()), PerfettoWriter::now()};
  return lastSpan_;
}

void Timeline::endRange(uint64_t id) {
  const std::lock_guard lock(mutex_);
  if (const auto node = spans_.extract(id)) endSpan(id, node.mapped());
}

void Timeline::endSpan(uint64_t id, const OpenSpan& span) {
  writer_.span(span.thread, "nvtx", span.name, id, span.begin, PerfettoWriter::now());
}

void Timeline::mark(const std::string& domain, std::string_view name) {
  const std::lock_guard lock(mutex_);
  writer_.instant(threadTrack(gettid(), domain), "nvtx", name, PerfettoWriter::now());
}

void Timeline::nameThread(uint32_t thread, std::string_view name) {
  const std::lock_guard lock(mutex_);
  writer_.nameTrack(thread, name);
}

void Timeline::afterFork(bool isChild) {
  if (isChild) {
    queued_.clear();
    streams_.clear();
    stacks_.clear();
    spans_.clear();
    writer_.restart();
  }
  mutex_.unlock();
}

int Timeline::processExit(int status) {
  const std::lock_guard lock(mutex_);
  for (auto& [thread, domains] : std::exchange(stacks_, {})) {
    for (auto& [domain, ranges] : domains) {
      for (; !ranges.empty(); ranges.pop_back()) ranges.back()->pop();
    }
  }
  for (const auto& [id, span] : std::exchange(spans_, {})) endSpan(id, span);
  queued_.clear();
  for (auto& [number, stream] : streams_) stream.ranges.clear();
  writer_.flush();
  if (!writer_.failure()) return status;
  hydrazine::logError(*writer_.failure() + "; the timeline ends early");
  return status != 0 ? status : 1;
}

}  // namespace ocelot::generators
