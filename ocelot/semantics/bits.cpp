#include "ocelot/semantics/integers.h"
#include "ocelot/semantics/modifiers.h"

namespace ocelot::semantics {
namespace {

using hydrazine::lowBits;
using ir::Opcode;

constexpr uint32_t kNoPosition = ~0U;

template <typename T>
T bitNot(T a) {
  return ~a;
}

template <typename T>
T logicalNot(T a) {
  return a == 0;
}

uint32_t lookUp(uint32_t a, uint32_t b, uint32_t c, uint32_t table) {
  const auto choose = [](uint32_t by, uint32_t one, uint32_t zero) {
    return (by & one) | (~by & zero);
  };
  const auto byC = [&](unsigned row) {
    return choose(c, 0 - (table >> (row + 1) & 1), 0 - (table >> row & 1));
  };
  return choose(a, choose(b, byC(6), byC(4)), choose(b, byC(2), byC(0)));
}

template <auto kCombine>
uint32_t lookUpAndTest(bool& p, uint32_t a, uint32_t b, uint32_t c, uint32_t table, bool q) {
  const uint32_t result = lookUp(a, b, c, table);
  p = kCombine(result != 0, q);
  return result;
}

template <typename T>
T shiftLeft(T a, uint32_t count) {
  return count < kWidth<T> ? static_cast<T>(toWord(a) << count) : 0;
}

template <typename T>
T shiftRight(T a, uint32_t count) {
  const T shifted = a >> std::min(count, kWidth<T> - 1);
  return std::is_signed_v<T> || count < kWidth<T> ? shifted : 0;
}

/// `.clamp` or `.wrap`, for a count of bits in a word.
struct Limit {
  static constexpr bool kIsDetail = true;

  uint32_t mask;

  uint32_t operator()(uint32_t count) const { return std::min(count & mask, 32U); }
};

uint32_t funnelLeft(uint32_t low, uint32_t high, uint32_t count, Limit limit) {
  return shiftLeft(high, limit(count)) | shiftRight(low, 32 - limit(count));
}

uint32_t funnelRight(uint32_t low, uint32_t high, uint32_t count, Limit limit) {
  return shiftRight(low, limit(count)) | shiftLeft(high, 32 - limit(count));
}

template <typename T>
T extend(T a, uint32_t count, Limit limit) {
  const uint32_t spare = 32 - limit(count);
  return shiftRight(shiftLeft(a, spare), spare);
}

uint32_t bitMask(uint32_t start, uint32_t length, Limit limit) {
  return lowBits(limit(length)) << limit(start);
}

template <typename T>
uint32_t countOnes(T a) {
  return std::popcount(toWord(a));
}

template <typename T>
uint32_t countLeadingZeros(T a) {
  return std::countl_zero(toWord(a));
}

/// The highest bit that is not a sign bit, or the shift that would move it to the top.
template <typename T, bool kAsShift>
uint32_t findHighest(T a) {
  const uint32_t zeros = countLeadingZeros(std::cmp_less(a, 0) ? bitNot(a) : a);
  if (zeros == kWidth<T>) {
    return kNoPosition;
  }
  return kAsShift ? zeros : kWidth<T> - 1 - zeros;
}

/// The nth set bit from `base`, upward or downward by the sign of n.
uint32_t findNth(uint32_t mask, uint32_t base, int32_t n) {
  if (n == 0) {
    return (shiftRight(mask, base) & 1) != 0 ? base : kNoPosition;
  }
  const int32_t step = n > 0 ? 1 : -1;
  for (uint32_t position = base; position < 32; position += step) {
    if ((mask >> position & 1) != 0) {
      n -= step;
      if (n == 0) {
        return position;
      }
    }
  }
  return kNoPosition;
}

template <typename T>
T reverse(T a) {
  LaneWord<T> word = toWord(a);
  LaneWord<T> lowHalves = ~LaneWord<T>{0};
  for (unsigned half = kWidth<T> / 2; half != 0; half /= 2) {
    lowHalves ^= lowHalves << half;
    word = (word >> half & lowHalves) | (word & lowHalves) << half;
  }
  return static_cast<T>(word);
}

/// Only the 32-bit forms of `bfe` and `bfi` reduce a position or length to 8 bits.
template <typename T>
uint32_t fieldOperand(uint32_t value) {
  return kWidth<T> == 32 ? value & 0xff : value;
}

template <typename T>
T extractField(T a, uint32_t position, uint32_t length) {
  const uint32_t spare = kWidth<T> - std::min(fieldOperand<T>(length), kWidth<T>);
  return shiftRight(shiftLeft(shiftRight(a, fieldOperand<T>(position)), spare), spare);
}

template <typename T>
T insertField(T field, T into, uint32_t position, uint32_t length) {
  const T ones = ~shiftLeft<T>(~T{0}, fieldOperand<T>(length));
  const T mask = shiftLeft(ones, fieldOperand<T>(position));
  return (into & ~mask) | (shiftLeft(field, fieldOperand<T>(position)) & mask);
}

/// Each nibble of `selector` picks a byte of {b, a}, or with its top bit that byte's sign.
uint32_t permute(uint32_t a, uint32_t b, uint32_t selector) {
  uint32_t result = 0;
  for (unsigned i = 0; i < 4; ++i) {
    const uint32_t nibble = selector >> (4 * i);
    const uint32_t byte = ((nibble & 4) != 0 ? b : a) >> (8 * (nibble & 3)) & 0xff;
    result |= ((nibble & 8) != 0 ? (byte >> 7) * 0xff : byte) << (8 * i);
  }
  return result;
}

/// A mode of `prmt` is four selectors, the first in the low bits.
struct PermuteMode {
  static constexpr bool kIsDetail = true;

  uint64_t selectors;
};

uint32_t permuteByMode(uint32_t a, uint32_t b, uint32_t index, PermuteMode mode) {
  return permute(a, b, mode.selectors >> (16 * (index & 3)));
}

Operation findPermute(const ir::Instruction& instruction) {
  static constexpr std::pair<std::string_view, PermuteMode> kModes[] = {
      {"f4e", {0x6543'5432'4321'3210}}, {"b4e", {0x0123'7012'6701'5670}},
      {"rc8", {0x3333'2222'1111'0000}}, {"ecl", {0x3333'3222'3211'3210}},
      {"ecr", {0x3210'2210'1110'0000}}, {"rc16", {0x3232'1010'3232'1010}}};
  for (const auto& [name, mode] : kModes) {
    if (instruction.has(name)) {
      return operationOf<permuteByMode>(packDetail(mode));
    }
  }
  return hotOperationOf<permute>();
}

Operation findLookUp(const ir::Instruction& instruction) {
  if (instruction.has("and")) {
    return operationOf<lookUpAndTest<bitAnd<bool>>>();
  }
  return instruction.has("or") ? operationOf<lookUpAndTest<bitOr<bool>>>()
                               : hotOperationOf<lookUp>();
}

/// The instructions that exist for 32 bits alone.
Found findWordOnly(const ir::Instruction& instruction) {
  const uint64_t limit = packDetail(Limit{instruction.has("wrap") ? 31U : ~0U});
  switch (instruction.opcode()) {
    case Opcode::Lop3:
      return findLookUp(instruction);
    case Opcode::Prmt:
      return findPermute(instruction);
    case Opcode::Shf:
      return instruction.has("l") ? hotOperationOf<funnelLeft>(limit)
                                  : hotOperationOf<funnelRight>(limit);
    case Opcode::Szext:
      return ir::isSigned(instruction.type()) ? operationOf<extend<int32_t>>(limit)
                                              : operationOf<extend<uint32_t>>(limit);
    case Opcode::Bmsk:
      return operationOf<bitMask>(limit);
    case Opcode::Fns:
      return operationOf<findNth>();
    default:
      return std::nullopt;
  }
}

template <typename T>
Found findFieldOperation(const ir::Instruction& instruction) {
  using Word = LaneWord<T>;
  switch (instruction.opcode()) {
    case Opcode::Popc:
      return hotOperationOf<countOnes<Word>>();
    case Opcode::Clz:
      return operationOf<countLeadingZeros<Word>>();
    case Opcode::Bfind:
      return instruction.has("shiftamt") ? operationOf<findHighest<T, true>>()
                                         : operationOf<findHighest<T, false>>();
    case Opcode::Brev:
      return operationOf<reverse<Word>>();
    case Opcode::Bfe:
      return hotOperationOf<extractField<T>>();
    case Opcode::Bfi:
      return hotOperationOf<insertField<Word>>();
    default:
      return findWordOnly(instruction);
  }
}

template <typename T>
Found findLogic(const ir::Instruction& instruction) {
  using Bits = std::make_unsigned_t<T>;
  switch (instruction.opcode()) {
    case Opcode::And:
      return hotOperationOf<bitAnd<Bits>>();
    case Opcode::Or:
      return hotOperationOf<bitOr<Bits>>();
    case Opcode::Xor:
      return hotOperationOf<bitXor<Bits>>();
    case Opcode::Not:
      return hotOperationOf<bitNot<Bits>>();
    case Opcode::Cnot:
      return operationOf<logicalNot<Bits>>();
    case Opcode::Shl:
      return hotOperationOf<shiftLeft<Bits>>();
    case Opcode::Shr:
      return hotOperationOf<shiftRight<T>>();
    default:
      if constexpr (kWidth<T> >= 32) {
        return findFieldOperation<T>(instruction);
      }
      return std::nullopt;
  }
}

}  // namespace

Found findBits(const ir::Instruction& instruction) {
  if (instruction.type() == ir::Type::Pred) {
    return instruction.opcode() == Opcode::Not ? hotOperationOf<logicalNot<uint32_t>>()
                                               : findLogic<uint32_t>(instruction);
  }
  return withInteger(instruction.type(), [&]<typename T>(T) { return findLogic<T>(instruction); });
}

}  // namespace ocelot::semantics
