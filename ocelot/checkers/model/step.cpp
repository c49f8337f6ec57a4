#include "ocelot/checkers/model/step.h"

#include <algorithm>

#include "ocelot/ir/queries.h"

namespace ocelot::checkers {
namespace {

using ir::Opcode;

Role roleOfCopy(const ir::Instruction& instruction) {
  if (instruction.has("commit_group")) return Role::AsyncCommit;
  if (instruction.has("wait_group") || instruction.has("wait_all")) return Role::AsyncWait;
  if (instruction.has("arrive")) return Role::AsyncArrive;
  return instruction.has("prefetch") ? Role::Compute : Role::AsyncCopy;
}

Role roleOfMbarrier(const ir::Instruction& instruction) {
  if (instruction.has("init")) return Role::MbarrierInit;
  if (instruction.does(ir::Observes)) return Role::MbarrierWait;
  return instruction.does(ir::WritesMemory) ? Role::MbarrierArrive : Role::Compute;
}

Role roleOfBarrier(const ir::Instruction& instruction) {
  const bool arrives = instruction.has("arrive");
  if (instruction.has("cluster")) return arrives ? Role::ClusterArrive : Role::ClusterWait;
  return arrives ? Role::BarrierArrive : Role::Barrier;
}

Role roleOf(const ir::Instruction& instruction, bool inKernel) {
  if (instruction.does(ir::Synchronises)) return roleOfBarrier(instruction);
  if (instruction.does(ir::Collective)) return Role::Collective;
  switch (instruction.opcode()) {
    case Opcode::Ld:
    case Opcode::Ldu:
      return Role::Load;
    case Opcode::St:
      return instruction.has("async") ? Role::AsyncCopy : Role::Store;
    case Opcode::Atom:
    case Opcode::Red:
      return instruction.has("async") ? Role::AsyncCopy : Role::Atomic;
    case Opcode::Cp:
      return roleOfCopy(instruction);
    case Opcode::Mbarrier:
      return roleOfMbarrier(instruction);
    case Opcode::Bra:
    case Opcode::Brx:
      return Role::Branch;
    case Opcode::Call:
      return Role::Call;
    case Opcode::Ret:
      return inKernel ? Role::Exit : Role::Return;
    case Opcode::Exit:
      return Role::Exit;
    case Opcode::Membar:
    case Opcode::Fence:
      return instruction.has("proxy") ? Role::Compute : Role::Fence;
    default:
      if (instruction.does(ir::ReadsMemory | ir::WritesMemory)) return Role::OtherAccess;
      return ir::readsClock(instruction) ? Role::Clock : Role::Compute;
  }
}

/// Reads the words that say how an access or a fence takes part in the memory model.
void decodeOrder(Step& step, const ir::Instruction& instruction) {
  const bool both =
      instruction.has("acq_rel") ||
      (step.role == Role::Fence && !instruction.has("acquire") && !instruction.has("release"));
  step.acquires = both || instruction.has("acquire");
  step.releases = both || instruction.has("release");
  if (instruction.has("cta")) step.scope = Scope::Block;
  if (instruction.has("cluster")) step.scope = Scope::Cluster;
  if (step.role == Role::Atomic || step.acquires || step.releases || instruction.has("relaxed")) {
    step.strength = Strength::Atomic;
  } else if (instruction.has("volatile")) {
    step.strength = Strength::Volatile;
  }
  step.isUncached = step.strength != Strength::Weak || instruction.does(ir::Observes);
}

/// Whether an atomic may leave memory as it was, time after time.
bool onlyLooks(const ir::Instruction& instruction) {
  const auto operand = instruction.at(2);
  return instruction.has("cas") || instruction.has("exch") ||
         (!operand.empty() && operand[0].isImmediate() && operand[0].value == 0);
}

}  // namespace

Step::Step(const ir::Instruction& decoded, bool inKernel) : instruction(&decoded) {
  if (decoded.guard) sources.push_back(decoded.guard->predicate);
  for (const ir::Operand& operand : decoded.operands) {
    if (!operand.isRegister()) continue;
    if (operand.written) {
      results.push_back(operand.id);
    } else {
      sources.push_back(operand.id);
    }
  }
  if (decoded.opcode() == Opcode::Unsupported) return;
  role = roleOf(decoded, inKernel);
  readsParameter = role == Role::Load && decoded.mnemonic->space() == ir::Space::Param &&
                   decoded.at(1).front().isImmediate();
  overwrites = role == Role::Atomic && (decoded.has("exch") || decoded.has("cas") ||
                                        decoded.has("and") || decoded.has("or"));
  polls = decoded.does(ir::Observes) && (role != Role::Atomic || onlyLooks(decoded));
  if (role == Role::Load || role == Role::Store || role == Role::Atomic || role == Role::Fence) {
    decodeOrder(*this, decoded);
  } else if (role == Role::Collective) {
    selector = semantics::memberMaskOperand(decoded);
  } else if (role == Role::Barrier || role == Role::BarrierArrive) {
    const bool reduces = decoded.operands.front().written;
    selector = reduces ? 1 : 0;
    isCounted = decoded.operands.size() == (reduces ? 4 : 2);
    isAligned = decoded.opcode() == Opcode::Bar || decoded.has("aligned");
  } else if (decoded.opcode() == Opcode::Cp || role == Role::AsyncCopy) {
    isBulk = decoded.has("bulk");
    signals = decoded.has("mbarrier::complete_tx::bytes");
  }
}

}  // namespace ocelot::checkers
