#include <atomic>
#include <bit>

#include "hydrazine/bits.h"
#include "ocelot/executive/services/families.h"
#include "ocelot/executive/services/lanes.h"
#include "ocelot/trace/observer.h"

namespace ocelot::executive {
namespace {

void fence(const Invocation& /*invocation*/, uint64_t /*detail*/) {
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

void breakpoint(const Invocation& invocation, uint64_t /*detail*/) {
  for (trace::Observer* observer : invocation.group->block->launch->observers) {
    if (observer->takesBreakpoint()) return;
  }
  throwFault(FaultKind::Trap, *invocation.group, std::countr_zero(invocation.mask),
             "executes brkpt, and no debugger is attached");
}

/// A cache policy is opaque, and there is no cache to read it.
void createPolicy(const Invocation& invocation, uint64_t /*detail*/) {
  for (const unsigned lane : hydrazine::SetBits{invocation.mask}) {
    writeLane(invocation, 0, lane, 0);
  }
}

}  // namespace

void doNothing(const Invocation& /*invocation*/, uint64_t /*detail*/) {}

std::optional<Service> findControlService(const ir::Instruction& instruction) {
  using ir::Opcode;
  switch (instruction.opcode()) {
    case Opcode::Membar:
    case Opcode::Fence:
      // A whole cluster runs on one host thread.
      return Service{instruction.has("cta") || instruction.has("cluster") ? doNothing : fence};
    case Opcode::Brkpt:
      return Service{breakpoint};
    case Opcode::Createpolicy:
      return Service{createPolicy};
    // PTX lets a sleep last no time, and a loop around one yields because it polls.
    case Opcode::Nanosleep:
    // A launch starts only when those that it depends on have ended.
    case Opcode::Griddepcontrol:
    // These tune caches, registers and counters that are not modelled.
    case Opcode::Prefetch:
    case Opcode::Prefetchu:
    case Opcode::Applypriority:
    case Opcode::Discard:
    case Opcode::Setmaxnreg:
    case Opcode::Pmevent:
      return Service{doNothing};
    default:
      return std::nullopt;
  }
}

}  // namespace ocelot::executive
