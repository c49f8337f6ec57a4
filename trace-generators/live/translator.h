#pragma once

#include <chrono>
#include <memory>
#include <vector>

#include "ocelot/trace/follower.h"
#include "trace-generators/live/code_cache.h"
#include "trace-generators/pipeline.h"

namespace ocelot::generators {

class Recorder;

/// Turns what the emulator reports of one launch into the events of a generator.
class Translator final : public trace::InstructionSink {
 public:
  Translator(std::shared_ptr<MappedKernel> kernel, trace::KernelLaunch launch);

  void begin(Pipeline& pipeline);
  void enter(const trace::InstructionEvent& warp) override;
  bool step(uint32_t index, trace::LaneMask active, trace::LaneMask executing) override;
  void access(std::span<const trace::Access> accesses) override;
  void endBlock(const trace::Coordinates& block);
  void end(bool hasFailed);

 private:
  enum class Stage : uint8_t { Idle, AwaitingAccesses, AwaitingPieces, Delivered };

  void settle();
  void deliver();
  void deliverWithRequests();
  bool stepOther(const WrittenInstruction& written);
  void requestDirectly(const WrittenInstruction& written);
  uint32_t countTargets(const ir::Operand& index) const;
  void gather(const trace::Access& access);

  std::shared_ptr<MappedKernel> kernel_;
  trace::KernelLaunch launch_;
  const trace::KernelCode::Instruction* instructions_;
  bool hasClusters_;
  /// One that does nothing, unless `begin` has succeeded.
  std::unique_ptr<trace::TraceGenerator> generator_ = std::make_unique<trace::TraceGenerator>();
  /// The same, if it only writes a trace. Its hooks are then called inline.
  Recorder* recorder_ = nullptr;
  std::chrono::steady_clock::time_point start_;

  const ir::Function* function_ = nullptr;
  const WrittenInstruction* map_ = nullptr;
  const trace::Registers* registers_ = nullptr;

  trace::TraceEvent event_;
  Stage stage_ = Stage::Idle;
  trace::MemoryRequest direct_;
  std::vector<trace::MemoryRequest> gathered_;
};

}  // namespace ocelot::generators
