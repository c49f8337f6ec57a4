#include "ocelot/tools/tracing/profile.h"

#include <algorithm>
#include <tuple>

#include "trace-generators/metrics/instruction_classes.h"

namespace ocelot::tools {
namespace {

using generators::InstructionCounts;
using generators::Traffic;

Totals totalsOf(const trace::KernelCode& code, const InstructionCounts& counts) {
  Totals totals;
  for (uint32_t pc = 0; pc < code.instructions.size(); ++pc) totals.add(code, counts, pc);
  return totals;
}

}  // namespace

void Totals::add(const trace::KernelCode& code, const InstructionCounts& counts, uint32_t pc) {
  const generators::Executions& executions = counts.executions[pc];
  if (executions.warps == 0) return;
  const ir::Instruction& instruction = *code.instructions[pc].ir;
  instructions += executions;
  if (generators::isBranch(instruction)) branches += executions;
  for (const Traffic::Total& part : counts.traffic[pc].global) global += part;
  for (const Traffic::Total& part : counts.traffic[pc].shared) shared += part;
  flops += executions.executing * generators::flopsOf(instruction);
}

Totals KernelProfile::totals() const { return totalsOf(code(), counts); }

std::vector<KernelProfile::Line> KernelProfile::worstLines(size_t count) const {
  std::map<std::pair<std::string_view, uint32_t>, Line> byPlace;
  for (uint32_t pc = 0; pc < code().instructions.size(); ++pc) {
    if (counts.executions[pc].warps == 0) continue;
    const trace::KernelCode::Instruction& instruction = code().instructions[pc];
    const std::pair place(instruction.file, instruction.line != 0 ? instruction.line : pc);
    byPlace.try_emplace(place, Line{pc}).first->second.totals.add(code(), counts, pc);
  }
  std::vector<Line> lines;
  for (const auto& [place, line] : byPlace) lines.push_back(line);
  std::ranges::stable_sort(lines, std::greater(), [](const Line& line) {
    const Totals& totals = line.totals;
    return std::tuple(totals.waste(), totals.instructions.warps,
                      totals.global.actual + totals.shared.actual);
  });
  lines.resize(std::min(lines.size(), count));
  return lines;
}

class Profile::Counter final : public trace::TraceGenerator {
 public:
  Counter(const trace::KernelLaunch& launch, KernelProfile& kernel,
          std::vector<LaunchProfile>& done)
      : launch_(launch), kernel_(kernel), done_(done), counts_(*launch.code) {}

  void event(const trace::TraceEvent& event) override {
    counts_.executions[event.pc].add(event);
    for (const trace::MemoryRequest& request : event.requests) {
      const auto cost = counts_.traffic[event.pc].add(request, *event.instruction->ir);
      if (cost.actual == 0) continue;
      Sample& sample = kernel_.samples[event.pc];
      if (sample.cost.actual == 0 || cost.excess() > sample.cost.excess()) {
        sample = {request, cost, event.block, event.warp};
      }
    }
  }

  void finish() override {
    const trace::KernelCode& code = *launch_.code;
    done_.push_back({launch_, totalsOf(code, counts_), countersOf(code, counts_)});
    kernel_.counts += counts_;
    ++kernel_.launches;
    kernel_.unfinishedLaunches += launch_.outcome != trace::KernelLaunch::Outcome::Completed;
  }

 private:
  const trace::KernelLaunch& launch_;
  KernelProfile& kernel_;
  std::vector<LaunchProfile>& done_;
  InstructionCounts counts_;
};

std::unique_ptr<trace::TraceGenerator> Profile::generatorFor(const trace::KernelLaunch& launch) {
  KernelProfile*& kernel = byCode_[launch.code.get()];
  if (kernel == nullptr)
    kernel = kernels_.emplace_back(std::make_unique<KernelProfile>(launch)).get();
  return std::make_unique<Counter>(launch, *kernel, launches_);
}

std::vector<const KernelProfile*> Profile::kernels() const {
  std::multimap<uint64_t, const KernelProfile*, std::greater<>> bySize;
  for (const auto& kernel : kernels_)
    bySize.emplace(kernel->totals().instructions.warps, kernel.get());
  std::vector<const KernelProfile*> sorted;
  for (const auto& [size, kernel] : bySize) sorted.push_back(kernel);
  return sorted;
}

}  // namespace ocelot::tools
