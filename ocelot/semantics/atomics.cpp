#include "ocelot/semantics/atomics.h"

#include "ocelot/semantics/floats.h"
#include "ocelot/semantics/integers.h"

namespace ocelot::semantics {
namespace {

template <typename T>
T increment(T old, T limit) {
  return old >= limit ? 0 : old + 1;
}

template <typename T>
T decrement(T old, T limit) {
  return old == 0 || old > limit ? limit : old - 1;
}

template <typename T>
T exchange(T /*old*/, T b) {
  return b;
}

template <typename T>
T addHalf(T old, T b) {
  return Rounded<Sum, T, T>::apply(old, b, kPlain);
}

float addFlushed(float old, float b) { return flushed(Sum::nearest(flushed(old), flushed(b))); }

double addInShared(double old, double b) { return Sum::nearest(b, old); }

/// Global memory passes a NaN on without quieting it.
double addInGlobal(double old, double b) { return isNan(old + b) ? firstNan(b, old) : old + b; }

template <auto kFunction>
struct Update;

template <typename T, T (*kFunction)(T, T)>
struct Update<kFunction> {
  static uint64_t apply(uint64_t old, uint64_t b, uint64_t /*c*/) {
    return static_cast<Unsigned<sizeof(T)>>(toWord(kFunction(fromWord<T>(old), fromWord<T>(b))));
  }
};

template <auto kFunction>
constexpr AtomicUpdate kUpdate = Update<kFunction>::apply;

template <typename Bits>
uint64_t compareAndSwap(uint64_t old, uint64_t b, uint64_t c) {
  return static_cast<Bits>(static_cast<Bits>(old) == static_cast<Bits>(b) ? c : old);
}

template <typename T>
AtomicUpdate integerUpdate(AtomicOp op) {
  using Bits = std::make_unsigned_t<T>;
  // clang-format off
  switch (op) {
    case AtomicOp::Add: return kUpdate<wrappingAdd<Bits>>;
    case AtomicOp::Inc: return kUpdate<increment<Bits>>;
    case AtomicOp::Dec: return kUpdate<decrement<Bits>>;
    case AtomicOp::Min: return kUpdate<lesser<T>>;
    case AtomicOp::Max: return kUpdate<greater<T>>;
    case AtomicOp::And: return kUpdate<bitAnd<Bits>>;
    case AtomicOp::Or: return kUpdate<bitOr<Bits>>;
    case AtomicOp::Xor: return kUpdate<bitXor<Bits>>;
    case AtomicOp::Exch: return kUpdate<exchange<Bits>>;
    case AtomicOp::Cas: return compareAndSwap<Bits>;
  }
  // clang-format on
  return nullptr;
}

template <auto kFunction>
AtomicUpdate singleOrPacked(bool packed) {
  return packed ? kUpdate<kPacked<kFunction>> : kUpdate<kFunction>;
}

template <typename T>
AtomicUpdate halfUpdate(AtomicOp op, bool packed) {
  // clang-format off
  switch (op) {
    case AtomicOp::Add: return singleOrPacked<addHalf<T>>(packed);
    case AtomicOp::Min: return singleOrPacked<extreme<T, false>>(packed);
    case AtomicOp::Max: return singleOrPacked<extreme<T, true>>(packed);
    default: return nullptr;
  }
  // clang-format on
}

AtomicUpdate floatSum(ir::Type type, bool inSharedMemory) {
  if (type == ir::Type::F32) {
    return inSharedMemory ? kUpdate<Sum::nearest<float>> : kUpdate<addFlushed>;
  }
  return inSharedMemory ? kUpdate<addInShared> : kUpdate<addInGlobal>;
}

}  // namespace

std::optional<AtomicOp> atomicOpOf(const ir::Mnemonic& mnemonic) {
  using enum AtomicOp;
  static constexpr std::pair<std::string_view, AtomicOp> kNames[] = {
      {"add", Add}, {"inc", Inc}, {"dec", Dec}, {"min", Min},   {"max", Max},
      {"and", And}, {"or", Or},   {"xor", Xor}, {"exch", Exch}, {"cas", Cas}};
  for (const auto& [name, op] : kNames) {
    if (mnemonic.has(name)) {
      return op;
    }
  }
  return std::nullopt;
}

AtomicUpdate findAtomicUpdate(AtomicOp op, ir::Type type, bool inSharedMemory) {
  using enum ir::Type;
  // clang-format off
  switch (type) {
    case B16: case U16: return integerUpdate<uint16_t>(op);
    case B32: case U32: return integerUpdate<uint32_t>(op);
    case B64: case U64: return integerUpdate<uint64_t>(op);
    case S32: return integerUpdate<int32_t>(op);
    case S64: return integerUpdate<int64_t>(op);
    case F16: case F16x2: return halfUpdate<Half>(op, type == F16x2);
    case BF16: case BF16x2: return halfUpdate<BFloat16>(op, type == BF16x2);
    case F32: case F64: return op == AtomicOp::Add ? floatSum(type, inSharedMemory) : nullptr;
    default: return nullptr;
  }
  // clang-format on
}

}  // namespace ocelot::semantics
