#include "ocelot/executive/scheduler/strand.h"

#include <fmt/core.h>

#include <cstring>
#include <new>

#include "hydrazine/bits.h"
#include "ocelot/analysis/call_graph.h"
#include "ocelot/executive/address_map.h"
#include "ocelot/executive/fault_position.h"
#include "ocelot/executive/lane_copy.h"

namespace ocelot::executive {
namespace {

using hydrazine::SetBits;

/// Even a call with no variables takes stack, so that endless recursion overflows it.
constexpr uint32_t kSmallestFrameBytes = 16;

void copyLocal(const Group& group, LaneMask lanes, uint32_t to, uint32_t from, uint32_t bytes) {
  const uint32_t step = (to | from | bytes) % 4 == 0 ? 4 : 1;
  for (uint32_t i = 0; i < bytes; i += step) {
    for (const unsigned lane : SetBits{lanes}) {
      std::byte* target = group.local + localOffset(to + i, lane);
      const std::byte* source = group.local + localOffset(from + i, lane);
      if (step == 4) {
        std::memcpy(target, source, 4);
      } else {
        *target = *source;
      }
    }
  }
}

/// Calls `copy(offset in the caller's frame, offset in the callee's, bytes)` for each value.
template <typename Copy>
void forEachValue(std::span<const ir::Operand> operands, const std::vector<Slot>& slots,
                  Copy copy) {
  for (size_t i = 0; i < std::min(operands.size(), slots.size()); ++i) {
    copy(static_cast<uint32_t>(operands[i].value), slots[i].offset,
         std::min(operands[i].id, slots[i].bytes));
  }
}

}  // namespace

void Strand::FreeFrame::operator()(Frame* frame) const {
  ::operator delete(frame, std::align_val_t{alignof(Frame)});
}

Strand::OwnedFrame Strand::allocateFrame(const Routine& routine) {
  void* storage = ::operator new(routine.frameBytes, std::align_val_t{alignof(Frame)});
  return OwnedFrame(new (storage) Frame);
}

Strand::Strand(Group& group, const Routine& entry, Frame& frame) : group_(&group) {
  stack_.push_back({.routine = &entry, .frame = &frame});
}

bool Strand::step(Callees& callees, LaneMask& alive) {
  if (stack_.back().uncalled != 0) enterCallee(callees);

  Frame& top = frame();
  if ((top.active | top.waiting) != 0) {
    top.alive = alive;
    const std::vector<trace::CallSite> calls = callers();
    group_->callers = calls;
    routine().resume(*group_, top);
    group_->callers = {};
    alive = top.alive;
    if (top.point != kFinished) return true;
  }
  if (isInKernelFrame()) {
    state = State::Finished;
  } else {
    leaveCallee(alive);
  }
  return false;
}

std::vector<trace::CallSite> Strand::callers() const {
  std::vector<trace::CallSite> calls;
  if (isInKernelFrame() || group_->block->launch->observers.empty()) return calls;
  calls.reserve(stack_.size() - 1);
  for (const Activation& caller : std::span(stack_).first(stack_.size() - 1)) {
    calls.push_back({&caller.routine->function->code,
                     caller.routine->points[caller.frame->point].instruction,
                     caller.frame->localBase});
  }
  return calls;
}

void Strand::enterCallee(Callees& callees) {
  const Kernel& kernel = *group_->block->launch->kernel;
  const ir::Instruction& call = instruction();
  const ir::Operand& target = call.at(analysis::kCallee).front();
  LaneMask lanes = stack_.back().uncalled;
  try {
    uint32_t function = target.id;
    if (target.kind != ir::Operand::Kind::Function) {
      const auto* addresses = mailbox<uint64_t>(&target - call.operands.data());
      const uint64_t address = addresses[std::countr_zero(lanes)];
      for (const unsigned lane : SetBits{lanes}) {
        if (addresses[lane] != address) lanes &= ~(1U << lane);
      }
      function = kernel.functionAt(address);
    }
    const Routine& routine = callees[function];
    Activation callee{.routine = &routine, .storage = allocateFrame(routine), .entered = lanes};
    callee.frame = callee.storage.get();
    callee.frame->active = lanes;
    callee.frame->localBase = placeFrame(callee);
    forEachValue(call.at(analysis::kCallArguments), routine.function->parameters,
                 [&](uint32_t outer, uint32_t inner, uint32_t bytes) {
                   copyLocal(*group_, lanes, callee.frame->localBase + inner,
                             frame().localBase + outer, bytes);
                 });
    stack_.back().uncalled &= ~lanes;
    stack_.push_back(std::move(callee));
  } catch (const Fault& fault) {
    throw withPosition(fault, kernel.module(), call);
  }
}

/// Returns the local address for the callee's variables.
uint32_t Strand::placeFrame(Activation& callee) {
  const Launch& launch = *group_->block->launch;
  const BoundFunction& function = *callee.routine->function;
  const bool usesStack = launch.kernel->usesStack();
  uint64_t base = uint64_t{frame().localBase} + routine().function->frameBytes;
  if (usesStack) {
    for (const unsigned lane : SetBits{callee.entered}) {
      callee.callerStackTop[lane] = group_->stackTop[lane];
      base = std::max<uint64_t>(base, group_->stackTop[lane]);
    }
  }
  base = hydrazine::roundUp(base, std::max(function.frameAlignment, 4U));
  const uint64_t top = base + std::max(function.frameBytes, kSmallestFrameBytes);
  if (top > group_->block->localBytes) {
    throw Fault(FaultKind::StackOverflow,
                fmt::format("stack overflow {} calls deep; cudaLimitStackSize is {} bytes",
                            stack_.size(), launch.stackBytes));
  }
  if (usesStack) {
    for (const unsigned lane : SetBits{callee.entered}) group_->stackTop[lane] = top;
  }
  return base;
}

void Strand::leaveCallee(LaneMask alive) {
  const Activation callee = std::move(stack_.back());
  stack_.pop_back();
  frame().active &= alive;
  const LaneMask lanes = callee.entered & alive;
  forEachValue(instruction().at(analysis::kCallResults), callee.routine->function->results,
               [&](uint32_t outer, uint32_t inner, uint32_t bytes) {
                 copyLocal(*group_, lanes, frame().localBase + outer,
                           callee.frame->localBase + inner, bytes);
               });
  for (const unsigned lane : SetBits{lanes}) group_->stackTop[lane] = callee.callerStackTop[lane];
}

void Strand::keepOnly(LaneMask kept) {
  for (Activation& activation : stack_) {
    activation.frame->active &= kept;
    activation.frame->waiting &= kept;
    activation.entered &= kept;
    activation.uncalled &= kept;
  }
}

std::unique_ptr<Strand> Strand::split(LaneMask kept) {
  std::unique_ptr<Strand> rest(new Strand(*group_));
  for (const Activation& activation : stack_) {
    OwnedFrame copy = allocateFrame(*activation.routine);
    std::memcpy(copy.get(), activation.frame, activation.routine->frameBytes);
    Frame* frame = copy.get();
    rest->stack_.push_back({activation.routine, frame, std::move(copy), activation.entered,
                            activation.uncalled, activation.callerStackTop});
  }
  keepOnly(kept);
  rest->keepOnly(~kept);
  if (rest->active() != 0) rest->state = state;
  return rest;
}

bool Strand::absorb(Strand& other) {
  const auto fits = [](const Activation& mine, const Activation& theirs) {
    const Frame& a = *mine.frame;
    const Frame& b = *theirs.frame;
    return mine.routine == theirs.routine && a.point == b.point && a.localBase == b.localBase &&
           (a.waiting | b.waiting | mine.uncalled | theirs.uncalled) == 0 &&
           mine.routine->merge(*mine.frame, b, false);
  };
  if (!std::ranges::equal(stack_, other.stack_, fits)) return false;

  for (size_t depth = 0; depth < stack_.size(); ++depth) {
    Activation& mine = stack_[depth];
    const Activation& theirs = other.stack_[depth];
    mine.routine->merge(*mine.frame, *theirs.frame, true);
    mine.frame->active |= theirs.frame->active;
    mine.entered |= theirs.entered;
    for (const unsigned lane : SetBits{theirs.entered}) {
      mine.callerStackTop[lane] = theirs.callerStackTop[lane];
    }
  }
  // The results of the instruction that the lanes have waited at are still in the mailboxes.
  const auto& operands = instruction().operands;
  for (size_t i = 0; i < operands.size(); ++i) {
    if (!operands[i].written) continue;
    copyLanes(mailbox<std::byte>(i), other.mailbox<std::byte>(i),
              semantics::laneBytes(operands[i].type), other.active());
  }
  other.state = State::Finished;
  return true;
}

}  // namespace ocelot::executive
