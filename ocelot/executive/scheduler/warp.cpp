#include "ocelot/executive/scheduler/warp.h"

#include <algorithm>

#include "hydrazine/bits.h"
#include "ocelot/executive/fault_position.h"
#include "ocelot/executive/lane_copy.h"
#include "ocelot/executive/scheduler/strand_watcher.h"
#include "ocelot/executive/service.h"

namespace ocelot::executive {
namespace {

using hydrazine::SetBits;

/// Lanes meet from different instructions as long as those have the same modifiers.
bool canMeet(const ir::Instruction& a, const ir::Instruction& b) {
  return a.mnemonic == b.mnemonic ||
         (a.opcode() == b.opcode() &&
          std::ranges::is_permutation(a.mnemonic->words, b.mnemonic->words));
}

LaneMask membersOf(const Strand& strand, unsigned lane) {
  const auto operand = semantics::memberMaskOperand(strand.instruction());
  return operand ? strand.mailbox(*operand)[lane] : semantics::kAllLanes;
}

/// The lanes of `party` for which every member has arrived, naming the same members.
LaneMask readyLanes(const std::vector<Strand*>& party, LaneMask alive) {
  std::array<LaneMask, kWarpSize> members = {};
  LaneMask arrived = 0;
  for (const Strand* strand : party) {
    arrived |= strand->active();
    for (const unsigned lane : SetBits{strand->active()}) members[lane] = membersOf(*strand, lane);
  }
  LaneMask ready = 0;
  for (const Strand* strand : party) {
    for (const unsigned lane : SetBits{strand->active()}) {
      LaneMask missing = members[lane] & alive & ~strand->active();
      for (const unsigned other : SetBits{missing & arrived}) {
        if (members[other] == members[lane]) missing &= ~(1U << other);
      }
      if (missing == 0) ready |= 1U << lane;
    }
  }
  return ready;
}

/// Copies one strand's sources into another's mailbox. Their results may differ in number.
void shareSources(const Strand& to, const Strand& from) {
  const auto& mine = to.instruction().operands;
  const auto& theirs = from.instruction().operands;
  size_t j = 0;
  for (size_t i = 0; i < mine.size(); ++i) {
    if (mine[i].written) continue;
    while (j < theirs.size() && theirs[j].written) ++j;
    if (j == theirs.size()) return;
    copyLanes(to.mailbox<std::byte>(i), from.mailbox<std::byte>(j++),
              semantics::laneBytes(mine[i].type), from.active());
  }
}

void execute(const Strand& strand, Group& group, LaneMask lanes) {
  const ir::Instruction& instruction = strand.instruction();
  std::vector<void*> operands(instruction.operands.size());
  for (size_t i = 0; i < operands.size(); ++i) operands[i] = strand.mailbox(i);
  if (const auto operation = semantics::findOperation(instruction)) {
    return (*operation)(operands.data(), lanes);
  }
  const Kernel& kernel = *group.block->launch->kernel;
  StrandWatcher watcher(strand, group);
  try {
    findService(kernel,
                instruction)({&instruction, operands.data(), lanes, strand.frame().localBase,
                              &group, group.block->launch->observers.empty() ? nullptr : &watcher});
  } catch (const Fault& fault) {
    throw withPosition(fault, kernel.module(), instruction);
  }
}

}  // namespace

LaneMask Warp::lanesIn(Strand::State state) const {
  LaneMask lanes = 0;
  for (const auto& strand : strands) {
    if (strand->state == state) lanes |= strand->active();
  }
  return lanes;
}

void Warp::isolate(Strand& strand) {
  if (strand.lanes() != strand.active()) strands.push_back(strand.split(strand.active()));
}

void Warp::meet() {
  LaneMask unseen = lanesIn(Strand::State::AtCollective);
  while (unseen != 0) {
    std::vector<Strand*> party;
    for (const auto& strand : strands) {
      if (strand->state != Strand::State::AtCollective || (strand->active() & unseen) == 0)
        continue;
      if (!party.empty() && !canMeet(party.front()->instruction(), strand->instruction())) continue;
      party.push_back(strand.get());
      unseen &= ~strand->active();
    }

    const LaneMask ready = readyLanes(party, alive);
    std::erase_if(party, [&](const Strand* strand) { return (strand->active() & ready) == 0; });
    for (Strand* strand : party) {
      if ((strand->active() & ~ready) != 0) strands.push_back(strand->split(ready));
    }
    for (const Strand* strand : party) {
      for (const Strand* other : party) {
        if (other != strand) shareSources(*strand, *other);
      }
      execute(*strand, *group, ready);
    }
    release(party);
  }
}

void Warp::release(const std::vector<Strand*>& released) {
  for (Strand* strand : released) {
    strand->state = Strand::State::Ready;
    strand->polls = 0;
    for (Strand* earlier : released) {
      if (earlier == strand) break;
      if (earlier->state == Strand::State::Ready && earlier->absorb(*strand)) break;
    }
  }
}

}  // namespace ocelot::executive
