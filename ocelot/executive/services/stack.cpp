#include <fmt/core.h>

#include <algorithm>

#include "hydrazine/bits.h"
#include "ocelot/executive/services/families.h"
#include "ocelot/executive/services/lanes.h"

namespace ocelot::executive {
namespace {

using hydrazine::SetBits;

constexpr uint64_t kLeastAlignment = 8;

void allocate(const Invocation& invocation, uint64_t alignment) {
  Group& group = *invocation.group;
  const uint64_t limit = group.block->localBytes;
  for (const unsigned lane : SetBits{invocation.mask}) {
    const uint64_t bytes = readLane(invocation, 1, lane);
    const uint64_t address = hydrazine::roundUp(uint64_t{group.stackTop[lane]}, alignment);
    if (address > limit || bytes > limit - address) {
      throwFault(FaultKind::StackOverflow, group, lane,
                 fmt::format("overflows its stack: alloca asks for {} bytes and {} are left; raise "
                             "cudaLimitStackSize",
                             bytes, limit - std::min(address, limit)));
    }
    group.stackTop[lane] = static_cast<uint32_t>(address + bytes);
    writeLane(invocation, 0, lane, address);
  }
}

void save(const Invocation& invocation, uint64_t /*detail*/) {
  for (const unsigned lane : SetBits{invocation.mask}) {
    // Without `alloca` the stack never moves, and its top is not kept.
    const bool moves = invocation.group->block->launch->kernel->usesStack();
    writeLane(invocation, 0, lane, moves ? invocation.group->stackTop[lane] : 0);
  }
}

void restore(const Invocation& invocation, uint64_t /*detail*/) {
  Group& group = *invocation.group;
  for (const unsigned lane : SetBits{invocation.mask}) {
    const uint64_t top = readLane(invocation, 0, lane);
    if (top > group.block->localBytes) {
      throwFault(FaultKind::StackOverflow, group, lane,
                 fmt::format("restores its stack pointer to {:#x}, outside its stack", top));
    }
    group.stackTop[lane] = static_cast<uint32_t>(top);
  }
}

}  // namespace

std::optional<Service> findStackService(const ir::Instruction& instruction) {
  switch (instruction.opcode()) {
    case ir::Opcode::Alloca: {
      const uint32_t asked = instruction.operands.size() > 2 ? instruction.operands[2].value : 0;
      return Service{allocate, std::max<uint64_t>(asked, kLeastAlignment)};
    }
    case ir::Opcode::Stacksave:
      return Service{save};
    case ir::Opcode::Stackrestore:
      return Service{restore};
    default:
      return std::nullopt;
  }
}

}  // namespace ocelot::executive
