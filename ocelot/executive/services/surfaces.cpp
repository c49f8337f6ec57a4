#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "hydrazine/bits.h"
#include "ocelot/executive/services/accessor.h"
#include "ocelot/executive/services/atomics.h"
#include "ocelot/executive/services/families.h"
#include "ocelot/executive/services/lanes.h"
#include "ocelot/executive/services/texture_objects.h"
#include "ocelot/semantics/lanes.h"
#include "ocelot/semantics/texture/texel.h"

namespace ocelot::executive {
namespace {

using hydrazine::SetBits;
using semantics::Geometry;
using semantics::Texture;

enum class Boundary : uint8_t { Trap, Clamp, Zero };

struct Form {
  static constexpr bool kIsDetail = true;
  NamedGeometry named;
  Boundary boundary = Boundary::Trap;
  /// `.p`: x counts texels, not bytes, and the values are converted to the surface's format.
  bool formatted = false;
  /// The indices of the handle and of the first value.
  uint8_t handle = 0;
  uint8_t values = 0;
  semantics::AtomicOp op = semantics::AtomicOp::Add;
};

/// Finds the memory that the lanes of one instruction name.
class Locator {
 public:
  Locator(const Invocation& invocation, Form form, AccessKind kind)
      : invocation_(invocation),
        form_(form),
        isAtomic_(kind == AccessKind::Atomic),
        accessor_(invocation, ir::Space::Global, kind) {}

  const Texture& surface(unsigned lane) const {
    return objectOf(invocation_, TextureUse::Surface, form_.handle, lane);
  }

  /// Null for a place outside the surface that the instruction ignores.
  std::byte* locate(const Texture& surface, unsigned lane, unsigned bytes) {
    const semantics::Image& image = surface.levels.front();
    auto at = coordinates(lane);
    if (!form_.formatted) {
      if (at[0] % bytes != 0) {
        throwFault(FaultKind::MisalignedAddress, *invocation_.group, lane,
                   fmt::format("accesses {} bytes at byte {} of a surface's row", bytes, at[0]));
      }
      at[0] /= bytes;
    }
    // A line is not the first row of an image.
    const bool fits = form_.named.geometry != Geometry::Line || surface.geometry == Geometry::Line;
    const std::array<int64_t, 3> size = {
        fits ? int64_t{image.width} * surface.format.bytes() / bytes : 0, image.height,
        image.slices};
    for (size_t axis = 0; axis < at.size(); ++axis) {
      if (at[axis] >= 0 && at[axis] < size[axis]) continue;
      if (form_.boundary == Boundary::Trap) failOutside(surface, lane);
      if (form_.boundary == Boundary::Zero || size[axis] == 0) return nullptr;
      at[axis] = std::clamp<int64_t>(at[axis], 0, size[axis] - 1);
    }
    // Rows are aligned to their texels only, which may be narrower than the access.
    const uint64_t address = image.rowAddress(at[1], at[2]) + at[0] * bytes;
    return accessor_.locate(lane, address, bytes, isAtomic_ ? bytes : 1).data;
  }

 private:
  /// x, y, and z or the layer.
  std::array<int64_t, 3> coordinates(unsigned lane) const {
    Operands next = invocation_.operands + form_.handle + 1;
    std::array<int64_t, 3> at = {};
    if (form_.named.layered) at[2] = semantics::readLane<uint32_t>(*next++, lane);
    for (unsigned axis = 0; axis < form_.named.coordinates(); ++axis) {
      at[axis] = semantics::readLane<int32_t>(next[axis], lane);
    }
    return at;
  }

  [[noreturn]] void failOutside(const Texture& surface, unsigned lane) const {
    const semantics::Image& image = surface.levels.front();
    const auto [x, y, z] = coordinates(lane);
    throwFault(
        FaultKind::IllegalAddress, *invocation_.group, lane,
        fmt::format("accesses ({},{},{}), outside a surface of {}x{}x{} texels of {} bytes", x, y,
                    z, image.width, image.height, image.slices, surface.format.bytes()));
  }

  const Invocation& invocation_;
  Form form_;
  bool isAtomic_;
  Accessor accessor_;
};

void load(const Invocation& invocation, uint64_t detail) {
  const auto form = semantics::unpackDetail<Form>(detail);
  const unsigned count = invocation.instruction->mnemonic->vectorSize;
  const unsigned bytes = ir::bytesOf(invocation.instruction->type());
  Locator locator(invocation, form, AccessKind::Read);
  for (const unsigned lane : SetBits{invocation.mask}) {
    const std::byte* memory = locator.locate(locator.surface(lane), lane, count * bytes);
    for (unsigned i = 0; i < count; ++i) {
      uint64_t value = 0;
      if (memory != nullptr) std::memcpy(&value, memory + size_t{i} * bytes, bytes);
      writeLane(invocation, i, lane, value);
    }
  }
}

void store(const Invocation& invocation, uint64_t detail) {
  const auto form = semantics::unpackDetail<Form>(detail);
  const unsigned count = invocation.instruction->mnemonic->vectorSize;
  const unsigned bytes = ir::bytesOf(invocation.instruction->type());
  Locator locator(invocation, form, AccessKind::Write);
  for (const unsigned lane : SetBits{invocation.mask}) {
    std::byte* memory = locator.locate(locator.surface(lane), lane, count * bytes);
    for (unsigned i = 0; memory != nullptr && i < count; ++i) {
      const uint64_t value = readLane(invocation, form.values + i, lane);
      std::memcpy(memory + size_t{i} * bytes, &value, bytes);
    }
  }
}

void storeFormatted(const Invocation& invocation, uint64_t detail) {
  const auto form = semantics::unpackDetail<Form>(detail);
  Locator locator(invocation, form, AccessKind::Write);
  for (const unsigned lane : SetBits{invocation.mask}) {
    const Texture& surface = locator.surface(lane);
    std::byte* memory = locator.locate(surface, lane, surface.format.bytes());
    if (memory == nullptr) continue;
    semantics::Texel texel = {};
    for (unsigned i = 0; i < invocation.instruction->mnemonic->vectorSize; ++i) {
      texel[i] = readLane(invocation, form.values + i, lane);
    }
    storeTexel(surface.format, texel, memory);
  }
}

/// A formatted reduction names no sign, and takes the surface's.
ir::Type reducedType(ir::Type named, Form form, const Texture& surface) {
  using enum semantics::AtomicOp;
  if (!form.formatted || form.op == And || form.op == Or) return named;
  const bool isSigned = form.op != Add && surface.format.kind == semantics::ChannelKind::Signed;
  if (named == ir::Type::B64) return isSigned ? ir::Type::S64 : ir::Type::U64;
  return isSigned ? ir::Type::S32 : ir::Type::U32;
}

void reduce(const Invocation& invocation, uint64_t detail) {
  const auto form = semantics::unpackDetail<Form>(detail);
  Locator locator(invocation, form, AccessKind::Atomic);
  for (const unsigned lane : SetBits{invocation.mask}) {
    const Texture& surface = locator.surface(lane);
    const AtomicOperation operation(form.op,
                                    reducedType(invocation.instruction->type(), form, surface));
    if (std::byte* memory = locator.locate(surface, lane, operation.bytes())) {
      operation.apply(memory, false, readLane(invocation, form.values, lane));
    }
  }
}

}  // namespace

std::optional<Service> findSurfaceService(const ir::Instruction& instruction) {
  const ir::Opcode opcode = instruction.opcode();
  if (opcode != ir::Opcode::Suld && opcode != ir::Opcode::Sust && opcode != ir::Opcode::Sured) {
    return std::nullopt;
  }
  const auto named = geometryOf(instruction);
  if (!named) return std::nullopt;
  Form form = {.named = *named,
               .formatted = instruction.has("p"),
               .handle = static_cast<uint8_t>(handleOperand(instruction)),
               .values = static_cast<uint8_t>(instruction.at(0).size())};
  if (instruction.has("clamp")) form.boundary = Boundary::Clamp;
  if (instruction.has("zero")) form.boundary = Boundary::Zero;
  if (opcode == ir::Opcode::Suld) return Service{load, semantics::packDetail(form)};
  if (opcode == ir::Opcode::Sust) {
    return Service{form.formatted ? storeFormatted : store, semantics::packDetail(form)};
  }
  const auto op = semantics::atomicOpOf(*instruction.mnemonic);
  if (!op) return std::nullopt;
  form.op = *op;
  return Service{reduce, semantics::packDetail(form)};
}

}  // namespace ocelot::executive
