#include <algorithm>

#include "hydrazine/bits.h"
#include "hydrazine/simd.h"
#include "ocelot/executive/address_map.h"
#include "ocelot/executive/services/accessor.h"
#include "ocelot/executive/services/families.h"
#include "ocelot/executive/services/lanes.h"
#include "ocelot/semantics/lane_loops.h"

namespace ocelot::executive {
namespace {

using hydrazine::forHost;
using hydrazine::SetBits;
using ir::Space;

template <typename Address>
void addOffset(const Invocation& invocation, uint64_t offset) {
  const auto* sources = static_cast<const Address*>(invocation.operands[1]);
  semantics::fillLanes(static_cast<Address*>(invocation.operands[0]), invocation.mask,
                       [=](unsigned lane) { return static_cast<Address>(sources[lane] + offset); });
}

bool isIn(Space space, const Block& block, uint64_t address) {
  const ResolvedAddress target = resolve(block, Space::Generic, address);
  switch (space) {
    case Space::Global:
      return target.space == Space::Global || target.space == Space::Param;
    case Space::Shared:
      return target.space == Space::Shared && target.clusterRank == block.clusterRank;
    case Space::SharedCluster:
      return target.space == Space::Shared;
    default:
      return target.space == space;
  }
}

void testSpace(const Invocation& invocation, uint64_t space) {
  for (const unsigned lane : SetBits{invocation.mask}) {
    const bool inside =
        isIn(static_cast<Space>(space), *invocation.group->block, readLane(invocation, 1, lane));
    writeLane(invocation, 0, lane, inside ? 1 : 0);
  }
}

/// `window` is where the instruction's space has shared address 0.
void mapToBlock(const Invocation& invocation, uint64_t window) {
  for (const unsigned lane : SetBits{invocation.mask}) {
    const uint64_t offset = readLane(invocation, 1, lane) % kClusterStride;
    // A rank that no cluster has stays one, so that using the address faults.
    const uint64_t rank =
        std::min(readLane(invocation, 2, lane), kWindowBytes / kClusterStride - 2);
    writeLane(invocation, 0, lane, window + (rank + 1) * kClusterStride + offset);
  }
}

void rankOfAddress(const Invocation& invocation, uint64_t /*detail*/) {
  for (const unsigned lane : SetBits{invocation.mask}) {
    const uint64_t address = readLane(invocation, 1, lane);
    writeLane(invocation, 0, lane,
              resolve(*invocation.group->block, Space::SharedCluster, address).clusterRank);
  }
}

}  // namespace

std::optional<Service> findAddressService(const ir::Instruction& instruction) {
  const Space space = instruction.mnemonic->space();
  switch (instruction.opcode()) {
    case ir::Opcode::Cvta:
      return Service{ir::bytesOf(instruction.type()) == 8 ? forHost<addOffset<uint64_t>>()
                                                          : forHost<addOffset<uint32_t>>(),
                     instruction.has("to") ? -windowOf(space) : windowOf(space)};
    case ir::Opcode::Isspacep:
      return Service{testSpace, static_cast<uint64_t>(space)};
    case ir::Opcode::Mapa:
      return Service{mapToBlock, space == Space::Generic ? kSharedWindow : 0};
    case ir::Opcode::Getctarank:
      return Service{rankOfAddress};
    default:
      return std::nullopt;
  }
}

}  // namespace ocelot::executive
