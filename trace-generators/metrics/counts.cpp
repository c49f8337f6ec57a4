#include "trace-generators/metrics/counts.h"

namespace ocelot::generators {
namespace {

using ir::Opcode;
using trace::AccessKind;

/// Whether it goes through the load and store unit, and not by way of the texture unit or the
/// engine for bulk copies.
bool usesLoadStoreUnit(const ir::Instruction& instruction) {
  switch (instruction.opcode()) {
    case Opcode::Ld:
    case Opcode::Ldu:
    case Opcode::Ldmatrix:
    case Opcode::Stmatrix:
    case Opcode::Wmma:
      return true;
    case Opcode::St:
      return !instruction.has("async");
    case Opcode::Cp:
      return !instruction.has("bulk");
    default:
      return false;
  }
}

}  // namespace

void Executions::operator+=(const Executions& other) {
  warps += other.warps;
  threads += other.threads;
  executing += other.executing;
  splits += other.splits;
}

RequestCost Traffic::add(const trace::MemoryRequest& request, const ir::Instruction& instruction) {
  const bool isGlobal = request.space == ir::Space::Global;
  if (!isGlobal && request.space != ir::Space::Shared) return {};
  const RequestCost cost =
      isGlobal ? sectorsOf(ByteRanges(request)) : wavefrontsOf(request, instruction.opcode());
  (isGlobal ? global : shared)[static_cast<size_t>(request.kind)] += {cost, 1};
  return cost;
}

void Traffic::operator+=(const Traffic& other) {
  for (size_t kind = 0; kind < global.size(); ++kind) {
    global[kind] += other.global[kind];
    shared[kind] += other.shared[kind];
  }
}

void InstructionCounts::operator+=(const InstructionCounts& other) {
  for (size_t pc = 0; pc < executions.size(); ++pc) {
    if (other.executions[pc].warps == 0) continue;
    executions[pc] += other.executions[pc];
    traffic[pc] += other.traffic[pc];
  }
}

Counters countersOf(const trace::KernelCode& code, const InstructionCounts& counts) {
  constexpr auto kLoad = static_cast<size_t>(AccessKind::Read);
  constexpr auto kStore = static_cast<size_t>(AccessKind::Write);
  Traffic total;
  std::array<uint64_t, 2> sharedInstructions = {};
  for (size_t pc = 0; pc < code.instructions.size(); ++pc) {
    const ir::Instruction& instruction = *code.instructions[pc].ir;
    if (counts.executions[pc].warps == 0 || !usesLoadStoreUnit(instruction)) continue;
    Traffic counted = counts.traffic[pc];
    const Opcode opcode = instruction.opcode();
    if (opcode == Opcode::Cp) counted.shared = {};
    total += counted;
    if (instruction.mnemonic->space() == ir::Space::Shared &&
        (opcode == Opcode::Ld || opcode == Opcode::St)) {
      sharedInstructions[opcode == Opcode::Ld ? kLoad : kStore] += counts.executions[pc].warps;
    }
  }
  const auto& [global, shared] = total;
  return {global[kLoad].requests, global[kLoad].actual,       global[kStore].requests,
          global[kStore].actual,  sharedInstructions[kLoad],  shared[kLoad].actual,
          shared[kLoad].excess(), sharedInstructions[kStore], shared[kStore].actual,
          shared[kStore].excess()};
}

}  // namespace ocelot::generators
