#include "ocelot/semantics/video.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string_view>

#include "ocelot/semantics/families.h"
#include "ocelot/semantics/lanes.h"

// An H100 has no scalar video instructions, and the sequences that ptxas puts in their place depart
// from the manual. We compute what the H100 computes; comments mark each departure.
namespace ocelot::semantics {
namespace {

using hydrazine::lowBits;
using hydrazine::signExtend;
using ir::Opcode;
using video::Primary;
using video::SimdForm;

/// How the result is combined with `c`.
enum class Secondary : uint8_t { None, Add, Min, Max };

/// A byte, a half or the whole of a register, and whether it is signed.
struct Field {
  uint8_t firstByte : 2 = 0;
  uint8_t bytes : 3 = 4;
  bool isSigned : 1 = false;

  unsigned shift() const { return 8U * firstByte; }
  unsigned bits() const { return 8U * bytes; }
  int64_t greatest() const { return static_cast<int64_t>(lowBits(bits() - (isSigned ? 1 : 0))); }
  int64_t saturate(int64_t value) const {
    return std::clamp(value, isSigned ? -greatest() - 1 : 0, greatest());
  }
  int64_t read(uint32_t word) const {
    const uint32_t low = word >> shift();
    return isSigned ? signExtend(low, bits()) : static_cast<int64_t>(low & lowBits(bits()));
  }
  /// `word` with this field taken from the same bits of `from`.
  uint32_t merge(uint32_t word, uint64_t from) const {
    const uint64_t mask = lowBits(bits()) << shift();
    return static_cast<uint32_t>((word & ~mask) | (from & mask));
  }
};

int64_t compute(Primary primary, int64_t a, int64_t b) {
  // clang-format off
  switch (primary) {
    case Primary::Add: return a + b;
    case Primary::Subtract: return a - b;
    case Primary::Average: return (a + b + (a + b >= 0 ? 1 : 0)) >> 1;
    case Primary::Distance: return std::abs(a - b);
    case Primary::Min: return std::min(a, b);
    case Primary::Max: return std::max(a, b);
    case Primary::ShiftLeft: return a << b;
    case Primary::ShiftRight: return a >> b;
    case Primary::Equal: return a == b ? 1 : 0;
    case Primary::NotEqual: return a != b ? 1 : 0;
    case Primary::Less: return a < b ? 1 : 0;
    case Primary::LessOrEqual: return a <= b ? 1 : 0;
    case Primary::Greater: return a > b ? 1 : 0;
    case Primary::GreaterOrEqual: return a >= b ? 1 : 0;
  }
  // clang-format on
  return 0;
}

struct ScalarForm {
  static constexpr bool kIsDetail = true;
  Primary primary = Primary::Add;
  Secondary secondary = Secondary::None;
  Field d;
  Field a;
  Field b;
  bool saturates = false;
  bool wrapsShift = false;

  bool shifts() const { return primary == Primary::ShiftLeft || primary == Primary::ShiftRight; }
  bool sums() const { return primary == Primary::Add || primary == Primary::Subtract; }
};

int64_t saturate(int64_t value, ScalarForm form) {
  // Departure: a shift keeps 34 bits, and saturates to 32 whatever the destination's width.
  if (form.shifts()) return Field{.isSigned = form.d.isSigned}.saturate(signExtend(value, 34));
  // Departure: in a byte or a half, negative values saturate upward.
  if (form.d.bytes < 4) return value < 0 ? form.d.greatest() : std::min(value, form.d.greatest());
  // Departure: an unsigned word has no upper limit.
  return form.d.isSigned ? form.d.saturate(value) : std::max<int64_t>(value, 0);
}

/// The secondary `.min` or `.max`.
int64_t extreme(int64_t value, int64_t c, ScalarForm form) {
  // Departure: these results count as 32-bit signed numbers, even in an unsigned comparison.
  if (form.sums() || (form.shifts() && form.saturates)) value = signExtend(value, 32);
  const bool less =
      form.d.isSigned ? value < c : static_cast<uint64_t>(value) < static_cast<uint64_t>(c);
  return less == (form.secondary == Secondary::Min) ? value : c;
}

uint32_t scalarWithC(uint32_t a, uint32_t b, uint32_t c, ScalarForm form) {
  int64_t second = form.b.read(b);
  if (form.shifts()) second = form.wrapsShift ? second & 31 : std::min<int64_t>(second, 32);
  int64_t value = compute(form.primary, form.a.read(a), second);
  if (form.saturates) value = saturate(value, form);
  if (form.secondary == Secondary::Add) return static_cast<uint32_t>(value) + c;
  if (form.secondary != Secondary::None) {
    return static_cast<uint32_t>(extreme(value, Field{.isSigned = form.d.isSigned}.read(c), form));
  }
  // Departure: `.h1` takes the upper half of the result.
  return form.d.merge(c, form.d.bytes == 1 ? value << form.d.shift() : value);
}

uint32_t scalar(uint32_t a, uint32_t b, ScalarForm form) { return scalarWithC(a, b, 0, form); }

struct MultiplyForm {
  static constexpr bool kIsDetail = true;
  Field a;
  Field b;
  bool negatesProduct = false;
  bool negatesC = false;
  bool plusOne = false;
  bool saturates = false;
  uint8_t shift = 0;
};

uint32_t multiplyAdd(uint32_t a, uint32_t b, uint32_t c, MultiplyForm form) {
  // Departure: all three sources count as 32-bit signed numbers.
  const int64_t product = signExtend(form.a.read(a), 32) * signExtend(form.b.read(b), 32);
  const int64_t addend = signExtend(c, 32);
  const int64_t sum = (form.negatesProduct ? -product : product) +
                      (form.negatesC ? -addend : addend) + (form.plusOne ? 1 : 0);
  const Field d = {.isSigned =
                       form.a.isSigned || form.b.isSigned || form.negatesProduct || form.negatesC};
  const int64_t scaled = d.isSigned
                             ? sum >> form.shift
                             : static_cast<int64_t>(static_cast<uint64_t>(sum) >> form.shift);
  return static_cast<uint32_t>(form.saturates ? d.saturate(scaled) : scaled);
}

template <uint8_t kBytes>
uint32_t simd(uint32_t a, uint32_t b, uint32_t c, SimdForm form) {
  const uint64_t pair = uint64_t{b} << 32 | a;
  const auto source = [pair](unsigned selector, bool isSigned) {
    const unsigned shift = (selector % (8 / kBytes)) * kBytes * 8;
    return Field{0, kBytes, isSigned}.read(static_cast<uint32_t>(pair >> shift));
  };
  for (const unsigned i : hydrazine::SetBits{form.elements}) {
    const Field d = {static_cast<uint8_t>(i * kBytes), kBytes, form.dSigned};
    int64_t value = compute(form.primary, source(form.aSelector >> (4 * i), form.aSigned),
                            source(form.bSelector >> (4 * i), form.bSigned));
    if (form.saturates) value = d.saturate(value);
    c = form.accumulates ? c + static_cast<uint32_t>(value) : d.merge(c, value << d.shift());
  }
  return c;
}

struct Family {
  /// For whole registers, halves and bytes.
  std::array<Opcode, 3> opcodes;
  Primary primary;
};

constexpr Opcode kNone = Opcode::Unsupported;
constexpr auto kFamilies = std::to_array<Family>({
    {{Opcode::Vadd, Opcode::Vadd2, Opcode::Vadd4}, Primary::Add},
    {{Opcode::Vsub, Opcode::Vsub2, Opcode::Vsub4}, Primary::Subtract},
    {{kNone, Opcode::Vavrg2, Opcode::Vavrg4}, Primary::Average},
    {{Opcode::Vabsdiff, Opcode::Vabsdiff2, Opcode::Vabsdiff4}, Primary::Distance},
    {{Opcode::Vmin, Opcode::Vmin2, Opcode::Vmin4}, Primary::Min},
    {{Opcode::Vmax, Opcode::Vmax2, Opcode::Vmax4}, Primary::Max},
    {{Opcode::Vshl, kNone, kNone}, Primary::ShiftLeft},
    {{Opcode::Vshr, kNone, kNone}, Primary::ShiftRight},
    {{Opcode::Vset, Opcode::Vset2, Opcode::Vset4}, Primary::Equal},
});

Primary comparisonOf(const ir::Instruction& instruction) {
  if (instruction.has("ne")) return Primary::NotEqual;
  if (instruction.has("lt")) return Primary::Less;
  if (instruction.has("le")) return Primary::LessOrEqual;
  if (instruction.has("gt")) return Primary::Greater;
  return instruction.has("ge") ? Primary::GreaterOrEqual : Primary::Equal;
}

/// Whether operand 0, 1 or 2 is signed. `vset` names no type for its result, which has `a`'s.
bool isSignedOperand(const ir::Instruction& instruction, size_t operand) {
  const size_t unnamed = 3 - instruction.mnemonic->types.size();
  return ir::isSigned(instruction.type(std::max(operand, unnamed) - unnamed));
}

std::string_view selectorOf(const ir::Instruction& instruction, size_t operand) {
  return static_cast<const char*>(instruction.operands[operand].selector);
}

Field fieldOf(const ir::Instruction& instruction, size_t operand) {
  const bool isSigned = isSignedOperand(instruction, operand);
  const std::string_view selector = selectorOf(instruction, operand);
  if (selector.size() < 2) return {.isSigned = isSigned};
  const uint8_t bytes = selector[0] == 'b' ? 1 : 2;
  return {static_cast<uint8_t>(bytes * (selector[1] - '0')), bytes, isSigned};
}

Operation scalarOperation(const ir::Instruction& instruction, Primary primary) {
  ScalarForm form = {.primary = primary,
                     .d = fieldOf(instruction, 0),
                     .a = fieldOf(instruction, 1),
                     .b = fieldOf(instruction, 2),
                     .saturates = instruction.has("sat"),
                     .wrapsShift = instruction.has("wrap")};
  if (instruction.has("add")) form.secondary = Secondary::Add;
  if (instruction.has("min")) form.secondary = Secondary::Min;
  if (instruction.has("max")) form.secondary = Secondary::Max;
  return instruction.operands.size() > 3 ? operationOf<scalarWithC>(packDetail(form))
                                         : operationOf<scalar>(packDetail(form));
}

Operation multiplyOperation(const ir::Instruction& instruction) {
  const auto& operands = instruction.operands;
  MultiplyForm form = {.a = fieldOf(instruction, 1),
                       .b = fieldOf(instruction, 2),
                       .negatesProduct = operands[1].negated != operands[2].negated,
                       .negatesC = operands[3].negated,
                       .plusOne = instruction.has("po"),
                       .saturates = instruction.has("sat")};
  if (instruction.has("shr7")) form.shift = 7;
  if (instruction.has("shr15")) form.shift = 15;
  return operationOf<multiplyAdd>(packDetail(form));
}

SimdForm decodeSimd(const ir::Instruction& instruction, Primary primary, bool bytes) {
  const auto digits = [&](size_t operand, std::string_view ofBytes, std::string_view ofHalves) {
    const std::string_view selector = selectorOf(instruction, operand);
    if (!selector.empty()) return selector.substr(1);
    return bytes ? ofBytes : ofHalves;
  };
  SimdForm form = {.primary = primary,
                   .ofBytes = bytes,
                   .dSigned = isSignedOperand(instruction, 0),
                   .aSigned = isSignedOperand(instruction, 1),
                   .bSigned = isSignedOperand(instruction, 2),
                   .saturates = instruction.has("sat"),
                   .accumulates = instruction.has("add")};
  for (const char digit : digits(0, "3210", "10")) form.elements |= 1U << (digit - '0');
  for (const char digit : digits(1, "3210", "10"))
    form.aSelector = form.aSelector << 4 | (digit - '0');
  for (const char digit : digits(2, "7654", "32"))
    form.bSelector = form.bSelector << 4 | (digit - '0');
  return form;
}

const Family* familyOf(Opcode opcode) {
  for (const Family& family : kFamilies) {
    if (opcode != kNone && std::ranges::count(family.opcodes, opcode) != 0) return &family;
  }
  return nullptr;
}

Primary primaryOf(const ir::Instruction& instruction, const Family& family) {
  return family.primary == Primary::Equal ? comparisonOf(instruction) : family.primary;
}

}  // namespace

std::optional<SimdForm> video::simdFormOf(const ir::Instruction& instruction) {
  const Opcode opcode = instruction.opcode();
  const Family* family = familyOf(opcode);
  if (family == nullptr || opcode == family->opcodes[0]) return std::nullopt;
  return decodeSimd(instruction, primaryOf(instruction, *family), opcode == family->opcodes[2]);
}

Found findVideo(const ir::Instruction& instruction) {
  if (instruction.opcode() == Opcode::Vmad) return multiplyOperation(instruction);
  if (const auto form = video::simdFormOf(instruction)) {
    return form->ofBytes ? operationOf<simd<1>>(packDetail(*form))
                         : operationOf<simd<2>>(packDetail(*form));
  }
  const Family* family = familyOf(instruction.opcode());
  if (family == nullptr) return std::nullopt;
  return scalarOperation(instruction, primaryOf(instruction, *family));
}

}  // namespace ocelot::semantics
