#include "ocelot/analysis/affine_addresses.h"

#include "ocelot/analysis/divergence.h"
#include "ocelot/analysis/likely_strides.h"

namespace ocelot::analysis {

AffineAddresses::AffineAddresses(const ir::Function& function, const ShapeRules& rules,
                                 const LaneLayout& layout) {
  const LikelyStrides guesses(function, rules, layout);
  const MemoryAccesses accesses(function);
  for (const MemoryAccess& access : accesses.all) {
    const ir::Operand& operand = access.address(function);
    const Shape shape = rules.source(operand);
    Address& address = addresses.emplace_back(Address{access, shape});
    address.isProved = shape.isAffine() || (shape.isIndexed() && shape.affineIndex);
    if (address.isProved) {
      const uint64_t scale = shape.isAffine() ? 1 : shape.scale;
      address.stride = static_cast<int64_t>(scale * shape.stride);
    } else if (operand.isRegister()) {
      address.stride = guesses.of(operand.id);
    }
  }
}

AffineAddresses::AffineAddresses(const ir::Function& function, Manager& analyses)
    : AffineAddresses(function, analyses.get<Divergence>().rules(), {}) {}

}  // namespace ocelot::analysis
