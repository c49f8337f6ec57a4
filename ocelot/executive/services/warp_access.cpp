#include "ocelot/executive/services/warp_access.h"

#include "hydrazine/bits.h"
#include "hydrazine/simd.h"
#include "ocelot/executive/services/lanes.h"

namespace ocelot::executive {

using ir::Space;

WarpAccess::WarpAccess(const Invocation& invocation, unsigned addressOperand, Space space,
                       AccessKind kind, uint32_t bytes, AnyAddress /*tag*/) {
  if (invocation.watcher != nullptr) announce(invocation, addressOperand, space, kind, bytes);
  const auto together = hydrazine::forHost<locateTogether>();
  if (!together(*this, invocation, addressOperand, space, kind, bytes)) {
    locateEach(invocation, addressOperand, space, kind, bytes);
  }
}

void WarpAccess::announce(const Invocation& invocation, unsigned addressOperand, Space space,
                          AccessKind kind, uint32_t bytes) {
  if (invocation.mask != 0) Accessor(invocation, space, kind).announce(addressOperand, bytes);
}

bool WarpAccess::locateTogether(WarpAccess& access, const Invocation& invocation,
                                unsigned addressOperand, Space space, AccessKind kind,
                                uint32_t bytes) {
  const ir::Operand& operand = invocation.instruction->operands[addressOperand];
  if (operand.isImmediate()) {
    return access.locate<uint64_t>(
        invocation, space, kind, bytes,
        [address = operand.value](unsigned /*lane*/) { return address; });
  }
  return operand.type == ir::Type::U32
             ? access.locateByRegister<uint32_t>(invocation, addressOperand, space, kind, bytes)
             : access.locateByRegister<uint64_t>(invocation, addressOperand, space, kind, bytes);
}

void WarpAccess::locateEach(const Invocation& invocation, unsigned addressOperand, Space space,
                            AccessKind kind, uint32_t bytes) {
  // Observers have been told already.
  const Invocation unwatched = invocation.unwatched();
  Accessor accessor(unwatched, space, kind);
  shape_ = Shape::Scattered;
  localLanes_ = 0;
  sharedLanes_ = 0;
  for (const unsigned lane : hydrazine::SetBits{invocation.mask}) {
    const Place place = accessor.locate(lane, addressOf(invocation, addressOperand, lane), bytes);
    scattered_[lane] = place.data;
    localLanes_ |= static_cast<LaneMask>(place.space == Space::Local) << lane;
    sharedLanes_ |= static_cast<LaneMask>(place.space == Space::Shared) << lane;
  }
}

}  // namespace ocelot::executive
