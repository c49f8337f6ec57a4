#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <tuple>
#include <type_traits>
#include <utility>

#include "hydrazine/simd.h"
#include "ocelot/semantics/lane_loops.h"

// Makes an `Operation` from a function of one lane. The function's result is operand 0, and its
// parameters are the other operands in order. A reference parameter is a further result, `bool` is
// a predicate, and a last parameter of a `Detail` type receives the modifiers:
//
//     uint32_t addWithCarry(uint32_t a, uint32_t b, bool& carry);
//     Operation operation = operationOf<addWithCarry>();

namespace ocelot::semantics {

using UInt128 = unsigned __int128;

/// The unsigned integer of a size.
template <size_t kBytes>
using Unsigned = std::tuple_element_t<std::countr_zero(kBytes),
                                      std::tuple<uint8_t, uint16_t, uint32_t, uint64_t, UInt128>>;

/// The two elements of an `x2` type.
template <typename T>
struct Pair {
  T low;
  T high;
};

/// Modifiers that fit in `Operation::detail`. A struct says so with a member `kIsDetail`.
template <typename T>
concept Detail = T::kIsDetail && sizeof(T) <= sizeof(uint64_t) && std::is_trivially_copyable_v<T>;

template <Detail T>
uint64_t packDetail(T modifiers) {
  uint64_t detail = 0;
  std::memcpy(&detail, &modifiers, sizeof modifiers);
  return detail;
}

template <Detail T>
T unpackDetail(uint64_t detail) {
  T modifiers;
  std::memcpy(static_cast<void*>(&modifiers), &detail, sizeof modifiers);
  return modifiers;
}

/// What a lane holds for a value of type `T`.
template <typename T>
using LaneWord = Unsigned<(sizeof(T) < 4 ? 4 : sizeof(T))>;

template <typename T>
T fromWord(LaneWord<T> word) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(word);
  } else if constexpr (requires(T pair) { pair.high; }) {
    using Element = decltype(T::high);
    return {fromWord<Element>(word), fromWord<Element>(word >> (8 * sizeof(Element)))};
  } else {
    return std::bit_cast<T>(static_cast<Unsigned<sizeof(T)>>(word));
  }
}

template <typename T>
LaneWord<T> toWord(T value) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<LaneWord<T>>(value);
  } else if constexpr (requires { value.high; }) {
    using Bits = Unsigned<sizeof value.high>;
    return static_cast<Bits>(toWord(value.low)) | LaneWord<T>{static_cast<Bits>(toWord(value.high))}
                                                      << (8 * sizeof(Bits));
  } else {
    return std::bit_cast<Unsigned<sizeof(T)>>(value);
  }
}

template <typename T>
T readLane(const void* operand, unsigned lane) {
  return fromWord<T>(static_cast<const LaneWord<T>*>(operand)[lane]);
}

template <typename T>
void writeLane(void* operand, unsigned lane, T value) {
  static_cast<LaneWord<T>*>(operand)[lane] = toWord(value);
}

namespace lanes {

/// Passes an operand to a lane function, one lane at a time.
template <typename T>
struct Argument {
  const void* array;

  Argument(Operands operands, size_t index, uint64_t /*detail*/) : array(operands[index]) {}
  T pass(unsigned lane) const { return readLane<T>(array, lane); }
  void finish(unsigned /*lane*/) const {}
};

template <typename T>
struct Argument<T&> {
  void* array;
  T value{};

  Argument(Operands operands, size_t index, uint64_t /*detail*/) : array(operands[index]) {}
  T& pass(unsigned /*lane*/) { return value; }
  void finish(unsigned lane) const { writeLane(array, lane, value); }
};

template <Detail T>
struct Argument<T> {
  T modifiers;

  Argument(Operands /*operands*/, size_t /*index*/, uint64_t detail)
      : modifiers(unpackDetail<T>(detail)) {}
  T pass(unsigned /*lane*/) const { return modifiers; }
  void finish(unsigned /*lane*/) const {}
};

template <auto kFunction, typename... Arguments>
[[gnu::always_inline]] inline void runLane(unsigned lane, void* result, Arguments&... arguments) {
  writeLane(result, lane, kFunction(arguments.pass(lane)...));
  (arguments.finish(lane), ...);
}

template <auto kFunction, typename... Arguments>
[[gnu::always_inline]] inline void runLanes(LaneMask mask, void* result, Arguments... arguments) {
  forLanes(mask, [&](unsigned lane) { runLane<kFunction>(lane, result, arguments...); });
}

using Function = decltype(Operation::function);

/// Runs an operation with one result on all lanes, and keeps the results of some. That is quicker
/// than going lane by lane, even for few.
template <typename Word, size_t kOperands>
void runAndMerge(Operands operands, LaneMask mask, uint64_t detail, Function function) {
  alignas(32) std::array<Word, kWarpSize> results;
  std::array<void*, kOperands> redirected = {results.data()};
  for (size_t i = 1; i < kOperands; ++i) redirected[i] = operands[i];
  function(redirected.data(), kAllLanes, detail);
  mergeLanes(static_cast<Word*>(operands[0]), results.data(), mask);
}

template <auto kFunction>
struct Warp;

template <typename Result, typename... Parameters, Result (*kFunction)(Parameters...)>
struct Warp<kFunction> {
  static constexpr size_t kOperands = 1 + (size_t{!Detail<Parameters>} + ... + 0);

  template <size_t... kIndex>
  [[gnu::always_inline]] static void bind(Operands operands, LaneMask mask,
                                          [[maybe_unused]] uint64_t detail,
                                          std::index_sequence<kIndex...> /*indices*/) {
    runLanes<kFunction>(mask, operands[0], Argument<Parameters>(operands, kIndex + 1, detail)...);
  }

  static void run(Operands operands, LaneMask mask, uint64_t detail) {
    bind(operands, mask, detail, std::index_sequence_for<Parameters...>{});
  }

  /// To be compiled for AVX2. If `kModifiers` are given, they take the place of `detail`.
  template <Detail auto... kModifiers>
  [[gnu::always_inline]] static void runWide(Operands operands, LaneMask mask, uint64_t detail) {
    if constexpr (!(std::is_reference_v<Parameters> || ...)) {
      if (mask != kAllLanes) {
        return hydrazine::kWithAvx2<runAndMerge<LaneWord<Result>, kOperands>>(
            operands, mask, detail, hydrazine::kWithAvx2<runWide<kModifiers...>>);
      }
    }
    ((detail = packDetail(kModifiers)), ...);
    bind(operands, mask, detail, std::index_sequence_for<Parameters...>{});
  }
};

template <auto kFunction>
struct Packed;

template <typename Result, typename... Parameters, Result (*kFunction)(Parameters...)>
struct Packed<kFunction> {
  template <typename T>
  using Both = std::conditional_t<Detail<T>, T, Pair<T>>;

  template <typename T>
  static Pair<T> both(Pair<T> pair) {
    return pair;
  }
  template <Detail T>
  static Pair<T> both(T modifiers) {
    return {modifiers, modifiers};
  }

  static Pair<Result> apply(Both<Parameters>... arguments) {
    return {kFunction(both(arguments).low...), kFunction(both(arguments).high...)};
  }
};

}  // namespace lanes

/// The lane function that applies `kFunction` to each element of `x2` operands.
template <auto kFunction>
constexpr auto kPacked = &lanes::Packed<kFunction>::apply;

template <auto kFunction>
Operation operationOf(uint64_t detail = 0) {
  return {lanes::Warp<kFunction>::run, detail};
}

/// As `operationOf`, but compiled a second time for hosts with AVX2 and FMA. There `kFunction` is
/// also called on the lanes outside the mask, whatever they hold.
template <auto kFunction>
Operation hotOperationOf(uint64_t detail = 0) {
  if (!hydrazine::usesAvx2()) return operationOf<kFunction>(detail);
  return {hydrazine::kWithAvx2<lanes::Warp<kFunction>::template runWide<>>, detail};
}

/// As `hotOperationOf` if `modifiers` is one of `kCommon`, which then become constants: g++ does
/// not vectorise a loop that tests flags.
template <auto kFunction, auto... kCommon, Detail Modifiers>
Operation tunedOperationOf(Modifiers modifiers) {
  Operation operation = operationOf<kFunction>(packDetail(modifiers));
  if (hydrazine::usesAvx2()) {
    using Warp = lanes::Warp<kFunction>;
    ((operation.function = modifiers == kCommon
                               ? hydrazine::kWithAvx2<Warp::template runWide<kCommon>>
                               : operation.function),
     ...);
  }
  return operation;
}

}  // namespace ocelot::semantics
