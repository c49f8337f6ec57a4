#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <type_traits>

#include "hydrazine/bits.h"
#include "hydrazine/simd.h"
#include "ocelot/executive/address_map.h"
#include "ocelot/executive/services/families.h"
#include "ocelot/executive/services/lanes.h"
#include "ocelot/executive/services/warp_access.h"
#include "ocelot/ir/queries.h"
#include "ocelot/semantics/lane_loops.h"
#include "ocelot/semantics/lanes.h"

namespace ocelot::executive {
namespace {

using hydrazine::forHost;
using hydrazine::SetBits;

using semantics::Unsigned;
using Shape = WarpAccess::Shape;

/// Sixteen bytes that move in one host instruction.
using Quad = uint64_t __attribute__((vector_size(16), may_alias));

/// A service's `detail`.
struct alignas(uint64_t) Form {
  ir::Space space;
  /// Volatile, relaxed, acquiring or releasing: other host threads may be using the memory.
  bool strong;
  std::array<uint8_t, 6> unused;

  /// Whether the lanes' memory may be read and written in any pieces and any order.
  bool allowsVectors(const WarpAccess& access) const {
    return access.shape() != Shape::Scattered && (!strong || access.sharedLanes() != 0);
  }
};

/// One integer for each lane, an octet at a time. The access is not `Scattered`.
template <typename Element, typename Lane>
void loadWords(const WarpAccess& access, LaneMask mask, Lane* results) {
  using Elements = Octet<Element>;
  using Vector = typename Elements::Vector;
  alignas(32) std::array<Lane, kWarpSize> spare;
  Lane* lanes = mask == semantics::kAllLanes ? results : spare.data();
  const auto at = [&](unsigned lane) { return Elements::loadOne(access.near(lane)); };
  const auto fill = [&](auto load) {
    for (unsigned n = 0; n < kWarpSize; n += kOctetLanes) Octet<Lane>::store(lanes + n, load(n));
  };
  if (access.shape() == Shape::Runs) {
    fill([&](unsigned n) { return Elements::load(access.near(n)); });
  } else if (access.shape() == Shape::Near) {
    fill([&](unsigned n) {
      return Vector{at(n),     at(n + 1), at(n + 2), at(n + 3),
                    at(n + 4), at(n + 5), at(n + 6), at(n + 7)};
    });
  } else {
    fill([&](unsigned n) { return Vector{} + at(n); });
  }
  if (mask != semantics::kAllLanes) semantics::mergeLanes(results, lanes, mask);
}

/// Moves `Count` elements for each lane. An element's sign decides how a narrow one is extended.
template <typename Element, unsigned Count>
class Transfer {
 public:
  template <typename Address = AnyAddress>
  static void load(const Invocation& invocation, uint64_t detail) {
    const auto form = std::bit_cast<Form>(detail);
    const WarpAccess access(invocation, Count, form.space, AccessKind::Read, kBytes, Address{});
    const Transfer results(invocation.operands);
    const LaneMask mask = invocation.mask;
    if (access.shape() == Shape::Uniform) return results.broadcast(mask, read(access.near(0)));
    if (interleaved(access) != 0) return results.loadInterleaved(access, mask);
    if constexpr (kIsWord) {
      if (form.allowsVectors(access)) return loadWords<Element>(access, mask, results.operands_[0]);
    }
    std::array<Value, kWarpSize> values;
    for (const unsigned lane : SetBits{mask}) values[lane] = read(access[lane]);
    semantics::forLanes(mask, [&](unsigned lane) { results.set(lane, values[lane]); });
  }

  /// From the kernel's parameters, at an `offset` that is aligned. Every thread starts with these.
  static void loadParameter(const Invocation& invocation, uint64_t offset) {
    const Block& block = *invocation.group->block;
    if (invocation.watcher != nullptr || offset + kBytes > block.launch->parameters.size()) {
      return forHost<load<>>()(invocation, std::bit_cast<uint64_t>(Form{ir::Space::Param}));
    }
    Transfer(invocation.operands).broadcast(invocation.mask, read(block.parameters + offset));
  }

  template <typename Address = AnyAddress>
  static void store(const Invocation& invocation, uint64_t detail) {
    const auto form = std::bit_cast<Form>(detail);
    const WarpAccess access(invocation, 0, form.space, AccessKind::Write, kBytes, Address{});
    const Transfer sources(invocation.operands + 1);
    const LaneMask mask = invocation.mask;
    if (interleaved(access) != 0) return sources.storeInterleaved(access, mask);
    if constexpr (kIsWord) {
      if (access.shape() == Shape::Runs && form.allowsVectors(access)) {
        for (unsigned n = 0; n < kWarpSize; n += kOctetLanes) {
          Octet<Element>::store(access.near(n), Octet<Lane>::load(sources.operands_[0] + n));
        }
        return;
      }
    }
    for (const unsigned lane : SetBits{mask}) write(access[lane], sources.get(lane));
  }

 private:
  using Lane = std::conditional_t<sizeof(Element) < sizeof(uint32_t), uint32_t, Element>;
  struct Value {
    Element elements[Count];
  };
  static constexpr size_t kBytes = sizeof(Value);
  static constexpr bool kIsWord = Count == 1 && std::is_integral_v<Element>;

  explicit Transfer(Operands operands) {
    for (unsigned i = 0; i < Count; ++i) {
      operands_[i] = static_cast<Lane*>(operands[i]);
    }
  }

  static LaneMask interleaved(const WarpAccess& access) {
    return kBytes > 4 ? access.localLanes() : 0;
  }
  static std::byte* wordOf(Value& value, size_t word) {
    return reinterpret_cast<std::byte*>(&value) + 4 * word;
  }

  [[gnu::noinline]] void loadInterleaved(const WarpAccess& access, LaneMask mask) const {
    for (const unsigned lane : SetBits{mask & ~access.localLanes()}) set(lane, read(access[lane]));
    for (const unsigned lane : SetBits{access.localLanes()}) {
      Value value;
      for (size_t word = 0; word < kBytes / 4; ++word) {
        std::memcpy(wordOf(value, word), access[lane] + localOffset(4 * word, 0), 4);
      }
      set(lane, value);
    }
  }

  [[gnu::noinline]] void storeInterleaved(const WarpAccess& access, LaneMask mask) const {
    for (const unsigned lane : SetBits{mask & ~access.localLanes()}) write(access[lane], get(lane));
    for (const unsigned lane : SetBits{access.localLanes()}) {
      Value value = get(lane);
      for (size_t word = 0; word < kBytes / 4; ++word) {
        std::memcpy(access[lane] + localOffset(4 * word, 0), wordOf(value, word), 4);
      }
    }
  }

  // A lane's access is never torn, vectors included: look-back scans keep a flag and a value in
  // one. Every load acquires and every store releases, which on x86 costs nothing.
  static Value read(const std::byte* memory) {
    if constexpr (kBytes <= sizeof(uint64_t)) {
      return std::bit_cast<Value>(
          __atomic_load_n(reinterpret_cast<const Unsigned<kBytes>*>(memory), __ATOMIC_ACQUIRE));
    } else {
      Value value;
      for (size_t i = 0; i < kBytes / sizeof(Quad); ++i) {
        const Quad quad = reinterpret_cast<const volatile Quad*>(memory)[i];
        std::memcpy(wordOf(value, 4 * i), &quad, sizeof(Quad));
      }
      std::atomic_thread_fence(std::memory_order_acquire);
      return value;
    }
  }

  static void write(std::byte* memory, Value value) {
    if constexpr (kBytes <= sizeof(uint64_t)) {
      __atomic_store_n(reinterpret_cast<Unsigned<kBytes>*>(memory),
                       std::bit_cast<Unsigned<kBytes>>(value), __ATOMIC_RELEASE);
    } else {
      std::atomic_thread_fence(std::memory_order_release);
      for (size_t i = 0; i < kBytes / sizeof(Quad); ++i) {
        Quad quad;
        std::memcpy(&quad, wordOf(value, 4 * i), sizeof(Quad));
        reinterpret_cast<volatile Quad*>(memory)[i] = quad;
      }
    }
  }

  Value get(unsigned lane) const {
    Value value;
    for (unsigned i = 0; i < Count; ++i) {
      value.elements[i] = static_cast<Element>(operands_[i][lane]);
    }
    return value;
  }

  void set(unsigned lane, const Value& value) const {
    for (unsigned i = 0; i < Count; ++i) {
      operands_[i][lane] = static_cast<Lane>(value.elements[i]);
    }
  }

  void broadcast(LaneMask mask, const Value& value) const {
    for (unsigned i = 0; i < Count; ++i) {
      if constexpr (std::is_integral_v<Element>) {
        semantics::broadcast(operands_[i], mask, static_cast<Lane>(value.elements[i]));
      } else {
        for (const unsigned lane : SetBits{mask}) operands_[i][lane] = value.elements[i];
      }
    }
  }

  Lane* operands_[Count];
};

using Function = decltype(Service::function);

/// PTX's widest access, `.v8.b32` or `.v4.b64`.
constexpr size_t kWidestBytes = 32;

enum class Job : uint8_t { Load, LoadParameter, Store };

template <typename Element, unsigned Count = 1>
Function select(Job job, size_t count) {
  using Moves = Transfer<Element, Count>;
  if constexpr (Count > 8 || sizeof(Element) * Count > kWidestBytes) {
    return nullptr;
  } else if (count != Count) {
    return select<Element, Count * 2>(job, count);
  } else if (job == Job::Store) {
    if constexpr (std::is_signed_v<Element>) {
      return select<std::make_unsigned_t<Element>, Count>(job, count);
    } else {
      return Count == 1 ? forHost<Transfer<Element, 1>::template store<>>()
                        : Moves::template store<>;
    }
  } else if (job == Job::LoadParameter) {
    return forHost<Transfer<Element, 1>::loadParameter>();
  } else if constexpr (Count == 1 || sizeof(Element) >= sizeof(uint32_t)) {
    return forHost<Moves::template load<>>();
  } else {
    return Moves::template load<>;
  }
}

struct Bits128 {
  uint64_t low;
  uint64_t high;
};

Function select(ir::Type type, Job job, size_t count) {
  const bool extendsSign = ir::isSigned(type);
  switch (ir::bytesOf(type)) {
    case 1:
      return extendsSign ? select<int8_t>(job, count) : select<uint8_t>(job, count);
    case 2:
      return extendsSign ? select<int16_t>(job, count) : select<uint16_t>(job, count);
    case 4:
      return select<uint32_t>(job, count);
    case 8:
      return select<uint64_t>(job, count);
    default:
      return select<Bits128>(job, count);
  }
}

template <typename Element, typename Address>
Function selectTuned(Job job) {
  using Moves = Transfer<Element, 1>;
  return job == Job::Store ? hydrazine::kWithAvx2<Moves::template store<Address>>
                           : hydrazine::kWithAvx2<Moves::template load<Address>>;
}

/// Most accesses are of one word through a register, and have code of their own. Null for others.
Function selectTuned(const ir::Instruction& instruction, Job job) {
  using Shared = AddressIn<ir::Space::Shared, uint32_t>;
  using Global = AddressIn<ir::Space::Global, uint64_t>;
  const ir::Operand& address = instruction.at(job == Job::Store ? 0 : 1).front();
  const unsigned bytes = ir::bytesOf(instruction.type());
  if (!hydrazine::usesAvx2() || !address.isRegister() || instruction.mnemonic->vectorSize != 1 ||
      (bytes != 4 && bytes != 8)) {
    return nullptr;
  }
  const ir::Space space = instruction.mnemonic->space();
  if (space == ir::Space::Shared && address.type == ir::Type::U32) {
    return bytes == 4 ? selectTuned<uint32_t, Shared>(job) : selectTuned<uint64_t, Shared>(job);
  }
  if (space == ir::Space::Global && address.type != ir::Type::U32) {
    return bytes == 4 ? selectTuned<uint32_t, Global>(job) : selectTuned<uint64_t, Global>(job);
  }
  return nullptr;
}

/// Whether a load is of one aligned value at a constant place in the kernel's parameters.
bool loadsParameter(const ir::Instruction& load) {
  const ir::Operand& address = load.operands.back();
  return load.mnemonic->space() == ir::Space::Param && load.operands.size() == 2 &&
         address.isImmediate() && static_cast<uint64_t>(address.value) < kWindowBytes &&
         address.value % ir::bytesOf(load.type()) == 0;
}

}  // namespace

std::optional<Service> findLoadStoreService(const ir::Instruction& instruction) {
  const ir::Opcode opcode = instruction.opcode();
  const bool stores = opcode == ir::Opcode::St && !instruction.has("async");
  if (!stores && opcode != ir::Opcode::Ld && opcode != ir::Opcode::Ldu) {
    return std::nullopt;
  }
  if (!stores && loadsParameter(instruction)) {
    return Service{select(instruction.type(), Job::LoadParameter, 1),
                   static_cast<uint64_t>(instruction.operands.back().value)};
  }
  const Job job = stores ? Job::Store : Job::Load;
  const Function tuned = selectTuned(instruction, job);
  const Function function =
      tuned != nullptr ? tuned : select(instruction.type(), job, instruction.mnemonic->vectorSize);
  if (function == nullptr) {
    return std::nullopt;
  }
  const Form form{.space = instruction.mnemonic->space(),
                  .strong = ir::isOrderedAccess(instruction)};
  return Service{function, std::bit_cast<uint64_t>(form)};
}

}  // namespace ocelot::executive
