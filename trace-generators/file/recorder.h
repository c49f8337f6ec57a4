#pragma once

#include <vector>

#include "ocelot/trace/geometry.h"
#include "ocelot/trace/trace_generator.h"
#include "trace-generators/file/chunks.h"
#include "trace-generators/file/encoding.h"
#include "trace-generators/file/records.h"

namespace ocelot::generators {

/// Writes the events of one launch, and then its end, as chunks.
class Recorder : public trace::TraceGenerator {
 public:
  explicit Recorder(ChunkWriter chunks) : chunks_(std::move(chunks)) {}

  void initialize(const trace::KernelLaunch& launch) override;
  void event(const trace::TraceEvent& event) final {
    if (event.pc == nextPc_ && event.requests.empty() && event.active == active_ &&
        event.executing == active_ && event.warp == warp_ && event.targets == 0 &&
        trace::isSameBlock(event.block, block_) && run_ < kLongestRun) {
      ++run_;
      ++nextPc_;
    } else {
      writeEvent(event);
    }
  }
  void postEvent(const trace::TraceEvent& /*event*/) final {}
  void endBlock(const trace::Coordinates& block) final;
  void finish() override;

 protected:
  const trace::KernelLaunch& launch() const { return *launch_; }

 private:
  void writeEvent(const trace::TraceEvent& event);
  void writeBlock(FieldWriter& writer, const trace::Coordinates& block);
  /// Makes room for a record, and ends the run before it.
  FieldWriter beginRecord(size_t requests);
  void endRecord(const FieldWriter& writer);
  void flush();

  ChunkWriter chunks_;
  const trace::KernelLaunch* launch_ = nullptr;
  std::vector<char> buffer_;
  size_t used_ = 0;
  uint32_t events_ = 0;
  /// Events since the last record, each of which was what the one before it predicts.
  uint32_t run_ = 0;

  trace::Coordinates block_ = {};
  uint32_t warp_ = 0;
  uint32_t nextPc_ = 0;
  trace::LaneMask active_ = 0;
  /// By pc.
  std::vector<std::vector<trace::MemoryRequest>> lastRequests_;
};

}  // namespace ocelot::generators
