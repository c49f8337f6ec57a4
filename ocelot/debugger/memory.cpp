#include "ocelot/debugger/memory.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "hydrazine/descriptor.h"
#include "hydrazine/error.h"
#include "hydrazine/text.h"
#include "ocelot/executive/address_map.h"

namespace ocelot::debugger {
namespace {

using executive::kClusterStride;
using executive::kWindowBytes;
using executive::windowOf;
using hydrazine::Error;
using ir::Space;

uint64_t offsetInSpace(uint64_t generic) { return generic - windowOf(spaceOf(generic)); }

bool copyFrom(std::span<const std::byte> from, uint64_t offset, std::span<std::byte> into) {
  if (offset > from.size() || into.size() > from.size() - offset) return false;
  std::ranges::copy(from.subspan(offset, into.size()), into.begin());
  return true;
}

const trace::BlockEvent& blockOf(const Thread& owner) {
  if (const Block* block = owner.liveBlock()) return block->event;
  throw Error(fmt::format("block {} {}, and has no memory",
                          describe(coordinatesAt(owner.block, owner.launch->gridSize)),
                          owner.launch->hasStarted(owner.block) ? "has ended" : "has not started"));
}

}  // namespace

uint64_t toGeneric(Space space, uint64_t address) {
  return address < kWindowBytes ? windowOf(space) + address : address;
}

Space spaceOf(uint64_t generic) {
  for (const Space space : {Space::Shared, Space::Local, Space::Const, Space::Param}) {
    if (generic - windowOf(space) < kWindowBytes) return space;
  }
  return Space::Global;
}

std::string describeAddress(uint64_t generic) {
  const Space space = spaceOf(generic);
  if (space == Space::Global) return fmt::format("{:#x}", generic);
  return fmt::format("{} {:#x}", space == Space::Const ? "constant" : ir::nameOf(space),
                     offsetInSpace(generic));
}

Place Place::of(uint64_t generic, const std::optional<Thread>& thread) {
  const Space space = spaceOf(generic);
  if (space == Space::Global || space == Space::Const) return {generic};
  if (!thread) throw Error("no kernel is running, so there is no " + describeAddress(generic));
  if (space == Space::Param) return {generic, {thread->launch}};
  if (space == Space::Local) return {generic, *thread};
  const uint64_t part = offsetInSpace(generic) / kClusterStride;
  if (part == 0 || part > volumeOf(thread->launch->clusterSize)) {
    return {generic, {thread->launch, thread->block}};
  }
  return {generic - part * kClusterStride,
          {thread->launch, thread->launch->peerOf(thread->block, part - 1)}};
}

Place Place::of(const trace::Access& access, const Thread& thread) {
  const uint64_t rank = access.space == Space::Shared ? access.clusterRank + 1 : 0;
  return of(toGeneric(access.space, access.address + rank * kClusterStride), thread);
}

void Memory::add(const trace::AllocationEvent& allocation) {
  allocations_[allocation.address] = {allocation.bytes, allocation.kind,
                                      std::string(allocation.name)};
}

void Memory::read(const Place& place, std::span<std::byte> into) const {
  const uint64_t offset = offsetInSpace(place.address);
  const auto require = [&](bool isThere, std::string_view otherwise) {
    if (isThere) return;
    throw Error(fmt::format("cannot read {} at {}: {}", hydrazine::counted(into.size(), "byte"),
                            describeAddress(place.address), otherwise));
  };
  switch (spaceOf(place.address)) {
    case Space::Shared:
      return require(copyFrom(blockOf(place.owner).shared, offset, into),
                     "the block's shared memory ends before that");
    case Space::Local:
      return require(blockOf(place.owner).readLocal(place.owner.index, offset, into),
                     "the thread's local memory ends before that");
    case Space::Param:
      return require(copyFrom(place.owner.launch->parameters, offset, into),
                     "the kernel's parameters end before that");
    default:
      return require(readGlobal(place.address, into),
                     place.address < kClusterStride
                         ? "nothing is there; for another space, say so, as in (shared int*)"
                         : "no allocation holds that");
  }
}

bool Memory::readGlobal(uint64_t address, std::span<std::byte> into) const {
  // Much of the device's range is mapped but belongs to nobody.
  if (address - executive::kDeviceBase < executive::kDeviceBytes) {
    for (uint64_t next = address; next < address + into.size();) {
      auto found = allocations_.upper_bound(next);
      if (found == allocations_.begin()) return false;
      --found;
      if (next - found->first >= found->second.bytes) return false;
      next = found->first + found->second.bytes;
    }
  }
  // Through the system, no address can crash the program.
  const hydrazine::Descriptor self(open("/proc/self/mem", O_RDONLY | O_CLOEXEC));
  return pread(self.get(), into.data(), into.size(), static_cast<off_t>(address)) ==
         static_cast<ssize_t>(into.size());
}

}  // namespace ocelot::debugger
