#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>
#include <vector>

#include "ocelot/trace/trace_generator.h"
#include "trace-generators/metrics/request_cost.h"

/// Totals for one instruction, of which most metrics and the profile are views.
namespace ocelot::generators {

struct Executions {
  uint64_t warps = 0;
  /// The active lanes of those, and the executing ones.
  uint64_t threads = 0;
  uint64_t executing = 0;
  /// Executions after which the lanes went to different places, if it is a branch.
  uint64_t splits = 0;

  void add(const trace::TraceEvent& event) {
    ++warps;
    threads += std::popcount(event.active);
    executing += std::popcount(event.executing);
    splits += event.targets > 1 || (event.executing != 0 && event.executing != event.active);
  }
  void operator+=(const Executions& other);
};

/// The global and shared requests of an instruction.
struct Traffic {
  struct Total : RequestCost {
    uint64_t requests = 0;

    void operator+=(const Total& other) {
      requests += other.requests;
      actual += other.actual;
      ideal += other.ideal;
    }
  };

  /// By `AccessKind`.
  std::array<Total, 3> global;
  std::array<Total, 3> shared;

  /// Returns what it has cost, which is nothing in other spaces.
  RequestCost add(const trace::MemoryRequest& request, const ir::Instruction& instruction);
  void operator+=(const Traffic& other);
};

/// Both, by pc.
struct InstructionCounts {
  explicit InstructionCounts(const trace::KernelCode& code)
      : executions(code.instructions.size()), traffic(code.instructions.size()) {}

  void operator+=(const InstructionCounts& other);

  std::vector<Executions> executions;
  std::vector<Traffic> traffic;
};

inline bool isBranch(const ir::Instruction& instruction) {
  return instruction.opcode() == ir::Opcode::Bra || instruction.opcode() == ir::Opcode::Brx;
}

/// The counters of Nsight Compute that docs/tracing.md names.
constexpr std::string_view kCounterNames =
    "global_load_requests global_load_sectors global_store_requests global_store_sectors "
    "shared_load_instructions shared_load_wavefronts shared_load_conflicts "
    "shared_store_instructions shared_store_wavefronts shared_store_conflicts";
using Counters = std::array<uint64_t, 10>;

Counters countersOf(const trace::KernelCode& code, const InstructionCounts& counts);

}  // namespace ocelot::generators
