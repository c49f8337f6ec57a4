#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "ocelot/trace/observer.h"
#include "trace-generators/output/perfetto.h"

namespace ocelot::generators {

/// Records API calls and NVTX ranges by thread, and kernels and copies by stream. A range also
/// appears beside each stream, over the work that was submitted within it. Thread-safe.
class Timeline final : public trace::Observer {
 public:
  /// The file must have been made by `createPerfettoFile`.
  explicit Timeline(std::string path) : writer_(std::move(path)) {}

  bool looksInside(const trace::LaunchEvent& /*launch*/) override { return false; }
  void launchBegin(const trace::LaunchEvent& launch) override;
  void launchEnd(const trace::LaunchEvent& launch) override;
  void allocated(const trace::AllocationEvent& allocation) override;
  void freed(const trace::AllocationEvent& allocation) override;
  void copied(const trace::CopyEvent& copy) override;
  void copyEnd(const trace::CopyEvent& copy) override;
  void apiCallBegin(std::string_view function) override;
  void apiCallEnd(std::string_view function) override;
  void submitted(const trace::SubmissionEvent& submission) override;
  int processExit(int status) override;

  /// NVTX's calls. The default domain has an empty name. The first two return the depth of the
  /// range, from 0; the second gives -1 if there is none.
  int pushRange(const std::string& domain, std::string name);
  int popRange(const std::string& domain);
  uint64_t startRange(std::string name);
  void endRange(uint64_t id);
  void mark(const std::string& domain, std::string_view name);
  void nameThread(uint32_t thread, std::string_view name);

  /// The handlers for `pthread_atfork`.
  void beforeFork() { mutex_.lock(); }
  void afterFork(bool isChild);

 private:
  using Time = PerfettoWriter::Time;
  using Track = PerfettoWriter::Track;
  class Range;
  using Ranges = std::vector<std::shared_ptr<Range>>;

  struct Command {
    Track thread = 0;
    Time time = 0;
    /// Those that were open on the thread.
    Ranges ranges;
  };

  struct Stream {
    std::string name;
    /// Of its latest command, which a launch's children belong to as well.
    Ranges ranges;
    /// Of the work that has begun and not ended, the innermost last.
    std::vector<Time> starts;
    /// A copy is reported slice by slice.
    uint64_t openSlices = 0;
    uint64_t copiedBytes = 0;
  };

  struct OpenSpan {
    std::string name;
    Track thread = 0;
    Time begin = 0;
  };

  void beginWork(uint32_t device, const trace::StreamOrder& order);
  void endWork(const trace::StreamOrder& order, std::string_view category, std::string_view name,
               std::string arguments);
  char sideOf(uint64_t address) const;
  Track threadTrack(Track thread, const std::string& domain);
  void endSpan(uint64_t id, const OpenSpan& span);

  std::mutex mutex_;
  PerfettoWriter writer_;
  bool hasUnwrittenWork_ = false;
  /// By first address, the end of each piece of device memory.
  std::map<uint64_t, uint64_t> deviceMemory_;
  std::map<uint64_t, Command> queued_;
  std::map<uint32_t, Stream> streams_;
  /// By thread and domain.
  std::map<Track, std::map<std::string, Ranges>> stacks_;
  std::map<uint64_t, OpenSpan> spans_;
  uint64_t lastSpan_ = 0;
};

}  // namespace ocelot::generators
