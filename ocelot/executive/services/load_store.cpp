
#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <type_traits>

#include "hydrazine/bits.h"
#include "ocelot/executive/address_map.h"
#include "ocelot/executive/services/families.h"
#include "ocelot/executive/services/lanes.h"
#include "ocelot/executive/services/warp_access.h"

namespace ocelot::executive {
namespace {

using hydrazine::SetBits;

using Shape = WarpAccess::Shape;

/// Sixteen bytes that move in one host instruction.
using Quad = uint64_t __attribute__((vector_size(16), may_alias));

/// A service's `detail`.
struct alignas(uint64_t) Form {
  ir::Space space;
  /// Volatile, relaxed, acquiring or releasing: other host threads may be using the memory.
  bool strong;
  std::array<uint8_t, 6> unused;
};

template <size_t Bytes>
using Unsigned = std::conditional_t<
    Bytes == 1, uint8_t,
    std::conditional_t<Bytes == 2, uint16_t, std::conditional_t<Bytes == 4, uint32_t, uint64_t>>>;

/// Moves `Count` elements for each lane. An element's sign decides how a narrow one is extended.
template <typename Element, unsigned Count>
class Transfer {
 public:
  static void load(const Invocation& invocation, uint64_t detail) {
    const auto form = std::bit_cast<Form>(detail);
    const WarpAccess access(invocation, Count, form.space, AccessKind::Read, kBytes);
    const Transfer results(invocation.operands);
    if (access.shape() == Shape::Uniform) {
      results.broadcast(invocation.mask, read(access.base()));
    } else if (kIsWholeLane && access.shape() == Shape::Contiguous && !form.strong) {
      std::memcpy(results.operands_[0], access.base(), kBytes * kWarpSize);
    } else if (access.shape() == Shape::Scattered && interleaved(access) == 0) {
      forEachLane(invocation.mask,
                  [&](unsigned lane) { results.set(lane, read(access.scattered(lane))); });
    } else {
      const LaneMask split = interleaved(access);
      for (const unsigned lane : SetBits{invocation.mask & ~split}) {
        results.set(lane, read(access[lane]));
      }
      for (const unsigned lane : SetBits{split}) {
        Value value;
        for (size_t word = 0; word < kBytes / 4; ++word) {
          std::memcpy(wordOf(value, word), access[lane] + localOffset(4 * word, 0), 4);
        }
        results.set(lane, value);
      }
    }
  }

  static void store(const Invocation& invocation, uint64_t detail) {
    const auto form = std::bit_cast<Form>(detail);
    const WarpAccess access(invocation, 0, form.space, AccessKind::Write, kBytes);
    const Transfer sources(invocation.operands + 1);
    if (kIsWholeLane && access.shape() == Shape::Contiguous && !form.strong) {
      std::memcpy(access.base(), sources.operands_[0], kBytes * kWarpSize);
      return;
    }
    const LaneMask split = interleaved(access);
    for (const unsigned lane : SetBits{invocation.mask & ~split}) {
      write(access[lane], sources.get(lane));
    }
    for (const unsigned lane : SetBits{split}) {
      Value value = sources.get(lane);
      for (size_t word = 0; word < kBytes / 4; ++word) {
        std::memcpy(access[lane] + localOffset(4 * word, 0), wordOf(value, word), 4);
      }
    }
  }

 private:
  using Lane = std::conditional_t<sizeof(Element) < sizeof(uint32_t), uint32_t, Element>;
  struct Value {
    Element elements[Count];
  };
  static constexpr size_t kBytes = sizeof(Value);
  /// Whether memory and the operand's array have the same layout.
  static constexpr bool kIsWholeLane = Count == 1 && (kBytes == 4 || kBytes == 8);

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
      forEachLane(mask, [lanes = operands_[i], element = value.elements[i]](unsigned lane) {
        lanes[lane] = static_cast<Lane>(element);
      });
    }
  }

  Lane* operands_[Count];
};

using Function = decltype(Service::function);

/// PTX's widest access, `.v8.b32` or `.v4.b64`.
constexpr size_t kWidestBytes = 32;

template <typename Element, unsigned Count = 1>
Function select(bool stores, size_t count) {
  if constexpr (Count > 8 || sizeof(Element) * Count > kWidestBytes) {
    return nullptr;
  } else if (count != Count) {
    return select<Element, Count * 2>(stores, count);
  } else if constexpr (std::is_signed_v<Element>) {
    return stores ? select<std::make_unsigned_t<Element>, Count>(stores, count)
                  : Transfer<Element, Count>::load;
  } else {
    return stores ? Transfer<Element, Count>::store : Transfer<Element, Count>::load;
  }
}

struct Bits128 {
  uint64_t low;
  uint64_t high;
};

Function select(ir::Type type, bool stores, size_t count) {
  const bool extendsSign = ir::isSigned(type);
  switch (ir::bytesOf(type)) {
    case 1:
      return extendsSign ? select<int8_t>(stores, count) : select<uint8_t>(stores, count);
    case 2:
      return extendsSign ? select<int16_t>(stores, count) : select<uint16_t>(stores, count);
    case 4:
      return select<uint32_t>(stores, count);
    case 8:
      return select<uint64_t>(stores, count);
    default:
      return select<Bits128>(stores, count);
  }
}

}  // namespace

std::optional<Service> findLoadStoreService(const ir::Instruction& instruction) {
  const ir::Opcode opcode = instruction.opcode();
  const bool stores = opcode == ir::Opcode::St && !instruction.has("async");
  if (!stores && opcode != ir::Opcode::Ld && opcode != ir::Opcode::Ldu) {
    return std::nullopt;
  }
  const Function function = select(instruction.type(), stores, instruction.mnemonic->vectorSize);
  if (function == nullptr) {
    return std::nullopt;
  }
  const Form form{.space = instruction.mnemonic->space(),
                  .strong = instruction.has("volatile") || instruction.has("relaxed") ||
                            instruction.has("acquire") || instruction.has("release")};
  return Service{function, std::bit_cast<uint64_t>(form)};
}

}  // namespace ocelot::executive
