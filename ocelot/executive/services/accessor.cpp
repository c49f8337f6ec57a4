#include "ocelot/executive/services/accessor.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "hydrazine/bits.h"
#include "ocelot/executive/address_map.h"
#include "ocelot/executive/services/lanes.h"

namespace ocelot::executive {
namespace {

using ir::Space;

constexpr size_t kWordBytes = 4;
constexpr size_t kLocalWordStride = localOffset(kWordBytes, 0);

bool inWindow(uint64_t address, uint64_t window) { return address - window < kWindowBytes; }

ResolvedAddress resolveShared(const Block& block, uint32_t address) {
  const uint32_t part = address / kClusterStride;
  return {Space::Shared, address % kClusterStride, part == 0 ? block.clusterRank : part - 1};
}

/// Calls `copy(memory, offset, bytes)` for each contiguous run of a place.
template <typename Copy>
void forEachRun(const Place& place, size_t bytes, Copy copy) {
  if (place.space != Space::Local) {
    copy(place.data, 0, bytes);
    return;
  }
  size_t skipped = reinterpret_cast<uintptr_t>(place.data) % kWordBytes;
  std::byte* word = place.data - skipped;
  for (size_t done = 0; done < bytes; word += kLocalWordStride, skipped = 0) {
    const size_t run = std::min(kWordBytes - skipped, bytes - done);
    copy(word + skipped, done, run);
    done += run;
  }
}

/// The addresses of an operand that is a register.
template <typename Address>
struct AddressesIn {
  const Address* bases;
  Address displacement;

  AddressesIn(const void* lanes, const ir::Operand& operand)
      : bases(static_cast<const Address*>(lanes)), displacement(operand.value) {}
  uint64_t operator()(unsigned lane) const { return bases[lane] + displacement; }
};

/// Lists the lanes' accesses as if each were resolved like `model`, which is lane 0's at `first`.
/// Returns the bits in which any address differs from that.
template <typename AddressOf>
uint64_t describeAlike(const trace::Access& model, uint64_t first, LaneMask mask,
                       trace::Access* accesses, AddressOf addressOf) {
  // All but the address fits in one word, so an access takes one store of two.
  using Words = uint64_t __attribute__((vector_size(sizeof(trace::Access))));
  const Words perLane = std::bit_cast<Words>(trace::Access{.space = {}, .kind = {}, .lane = 1});
  Words rest = std::bit_cast<Words>(model) - Words{first, 0};
  uint64_t differences = 0;
  const auto add = [&](uint64_t address, Words others) {
    differences |= address ^ first;
    const Words words = others + Words{address, 0};
    std::memcpy(static_cast<void*>(accesses++), &words, sizeof words);
  };
  if (mask == semantics::kAllLanes) {
#pragma GCC unroll 32
    for (unsigned lane = 0; lane < kWarpSize; ++lane, rest += perLane) add(addressOf(lane), rest);
  } else {
    for (const unsigned lane : hydrazine::SetBits{mask})
      add(addressOf(lane), rest + Words{0, perLane[1] * lane});
  }
  return differences;
}

std::string whyInaccessible(const DeviceServices& device, uint64_t address) {
  if (inWindow(address, kSharedWindow) || inWindow(address, kLocalWindow)) {
    return "is a generic address of shared or local memory, not a global one";
  }
  return device.explainAddress(address);
}

}  // namespace

ResolvedAddress resolve(const Block& block, Space space, uint64_t address) {
  // The hardware ignores the upper half of an address in any of the small spaces.
  const auto low = static_cast<uint32_t>(address);
  switch (space) {
    case Space::Shared:
    case Space::SharedCluster:
      return resolveShared(block, low);
    case Space::Local:
    case Space::Const:
    case Space::Param:
      return {space, low};
    case Space::Generic:
      if (inWindow(address, kSharedWindow)) {
        return resolveShared(block, low);
      }
      if (inWindow(address, kLocalWindow)) {
        return {Space::Local, low};
      }
      if (inWindow(address, kConstantWindow)) {
        return {Space::Const, low};
      }
      [[fallthrough]];
    default:
      // PTX puts the window of kernel parameters inside the global one.
      return inWindow(address, kParameterWindow) ? ResolvedAddress{Space::Param, low}
                                                 : ResolvedAddress{Space::Global, address};
  }
}

void Place::read(void* destination, size_t bytes) const {
  forEachRun(*this, bytes, [destination](const std::byte* memory, size_t offset, size_t run) {
    std::memcpy(static_cast<std::byte*>(destination) + offset, memory, run);
  });
}

void Place::write(const void* source, size_t bytes) const {
  forEachRun(*this, bytes, [source](std::byte* memory, size_t offset, size_t run) {
    std::memcpy(memory, static_cast<const std::byte*>(source) + offset, run);
  });
}

struct Accessor::Request {
  unsigned lane;
  ResolvedAddress target;
  uint32_t bytes;

  bool endsBy(uint64_t limit) const { return target.address + bytes <= limit; }
};

Place Accessor::locate(unsigned lane, uint64_t address, uint32_t bytes, uint32_t alignment) {
  if (watcher_ != nullptr) {
    const trace::Access access = describe(lane, address, bytes);
    watcher_->watch({&access, 1});
  }
  const Block& block = *invocation_.group->block;
  const Request request{lane, resolve(block, space_, address), bytes};
  const auto [space, offset, rank] = request.target;
  if ((offset & (alignment - 1)) != 0) {
    fail(FaultKind::MisalignedAddress, request,
         fmt::format("is misaligned: it must be a multiple of {}", alignment));
  }
  if (kind_ != AccessKind::Read && space == Space::Param) {
    fail(FaultKind::InvalidAddressSpace, request, "is read-only");
  }
  switch (space) {
    case Space::Shared:
      return {locateShared(request), space};
    case Space::Local:

      if (!request.endsBy(block.localBytes)) {
        fail(FaultKind::IllegalAddress, request,
             fmt::format("is outside the thread's {} bytes of local memory", block.localBytes));
      }
      return {invocation_.group->local + localOffset(offset, lane), space};
    case Space::Param:
      if (const size_t limit = block.launch->parameters.size(); !request.endsBy(limit)) {
        fail(FaultKind::IllegalAddress, request,
             fmt::format("is outside the kernel's {} bytes of parameters", limit));
      }
      return {const_cast<std::byte*>(block.parameters) + offset, space};
    case Space::Const:
      return {locateGlobal(request, kConstantWindow + offset), space};
    default:
      return {locateGlobal(request, offset), space};
  }
}

std::byte* Accessor::locateIn(Space required, unsigned lane, uint64_t address, uint32_t bytes,
                              uint32_t alignment) {
  const Request request{lane, resolve(*invocation_.group->block, space_, address), bytes};
  if (request.target.space != required) {
    fail(FaultKind::InvalidAddressSpace, request,
         fmt::format("is not in {} memory, as the instruction requires", ir::nameOf(required)));
  }
  return locate(lane, address, bytes, alignment).data;
}

std::byte* Accessor::tryLocate(uint64_t address, uint64_t bytes) {
  const Block& block = *invocation_.group->block;
  const auto [space, offset, rank] = resolve(block, space_, address);
  if (watcher_ != nullptr) return nullptr;
  if (space == Space::Shared && rank == block.clusterRank) {
    return AccessibleRange{0, block.sharedBytes}.contains(offset, bytes) ? block.shared + offset
                                                                         : nullptr;
  }
  if (space != Space::Global) return nullptr;
  for (uint64_t next = offset; next - offset < bytes; next = range_.begin + range_.bytes) {
    if (!range_.contains(next)) range_ = block.launch->services->accessibleRange(next);
    if (!range_.contains(next) || (kind_ != AccessKind::Read && !range_.writable)) return nullptr;
  }
  return reinterpret_cast<std::byte*>(offset);
}

void Accessor::announce(unsigned addressOperand, uint32_t bytes) {
  if (watcher_ == nullptr) {
    return;
  }
  // A union, so that the array is not filled twice.
  union Accesses {
    Accesses() {}
    std::array<trace::Access, kWarpSize> each;
  } accesses;
  const LaneMask mask = invocation_.mask;
  const auto addressIn = [&](unsigned lane) {
    return addressOf(invocation_, addressOperand, lane);
  };
  const uint64_t first = addressIn(std::countr_zero(mask));
  const trace::Access model = describe(0, first, bytes);
  const ir::Operand& operand = invocation_.instruction->operands[addressOperand];
  const void* bases = invocation_.operands[addressOperand];
  uint64_t differences = 0;
  if (operand.isImmediate()) {
    differences =
        describeAlike(model, first, mask, accesses.each.data(), [=](unsigned) { return first; });
  } else if (operand.type == ir::Type::U32) {
    differences = describeAlike(model, first, mask, accesses.each.data(),
                                AddressesIn<uint32_t>(bases, operand));
  } else {
    differences = describeAlike(model, first, mask, accesses.each.data(),
                                AddressesIn<uint64_t>(bases, operand));
  }
  // Addresses are resolved alike unless they are in different windows, or blocks of a cluster.
  if (differences >= (model.space == Space::Global ? kWindowBytes : kClusterStride)) {
    trace::Access* next = accesses.each.data();
    for (const unsigned lane : hydrazine::SetBits{mask})
      *next++ = describe(lane, addressIn(lane), bytes);
  }
  watcher_->watch({accesses.each.data(), static_cast<size_t>(std::popcount(mask))});
  watcher_ = nullptr;
}

trace::Access Accessor::describe(unsigned lane, uint64_t address, uint32_t bytes) const {
  const ResolvedAddress target = resolve(*invocation_.group->block, space_, address);
  return {.address = target.address,
          .bytes = bytes,
          .space = target.space,
          .kind = kind_,
          .lane = static_cast<uint8_t>(lane),
          .clusterRank = static_cast<uint8_t>(target.clusterRank)};
}

std::byte* Accessor::locateGlobal(const Request& request, uint64_t address) {
  const DeviceServices& device = *invocation_.group->block->launch->services;
  for (uint64_t next = address; next - address < request.bytes;
       next = range_.begin + range_.bytes) {
    if (!range_.contains(next)) {
      range_ = device.accessibleRange(next);
    }
    if (!range_.contains(next)) {
      const std::string prefix = next == address ? "" : fmt::format("leads to {:#x}, which ", next);
      fail(FaultKind::IllegalAddress, request, prefix + whyInaccessible(device, next));
    }
    if (kind_ != AccessKind::Read && !range_.writable) {
      fail(FaultKind::IllegalAddress, request, "is read-only");
    }
  }
  return reinterpret_cast<std::byte*>(address);
}

std::byte* Accessor::locateShared(const Request& request) const {
  const Block* owner = invocation_.group->block;
  if (const uint32_t rank = request.target.clusterRank; rank != owner->clusterRank) {
    if (space_ == Space::Shared || rank >= owner->cluster.size()) {
      Request whole = request;
      whole.target.address += uint64_t{rank + 1} * kClusterStride;
      fail(FaultKind::IllegalAddress, whole,
           fmt::format("is outside the shared memory of the {}",
                       space_ == Space::Shared ? "block" : "block and its cluster"));
    }
    owner = owner->cluster[rank];
  }
  if (!request.endsBy(owner->sharedBytes)) {
    fail(FaultKind::IllegalAddress, request,
         fmt::format("is outside the block's shared memory, which ends at {:#x}",
                     owner->sharedBytes));
  }
  return owner->shared + request.target.address;
}

void Accessor::fail(FaultKind kind, const Request& request, const std::string& cause) const {
  static constexpr std::array kVerbs = {"reads", "writes", "atomically updates"};
  throwFault(kind, *invocation_.group, request.lane,
             fmt::format("{} {} byte{} at {} address {:#x}, which {}",
                         kVerbs.at(static_cast<size_t>(kind_)), request.bytes,
                         request.bytes == 1 ? "" : "s", ir::nameOf(request.target.space),
                         request.target.address, cause));
}

}  // namespace ocelot::executive
