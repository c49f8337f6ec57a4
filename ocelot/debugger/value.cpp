#include "ocelot/debugger/value.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "hydrazine/bits.h"
#include "hydrazine/error.h"
#include "ocelot/debugger/memory.h"
#include "ocelot/debugger/words.h"
#include "ocelot/semantics/numerics.h"

namespace ocelot::debugger {
namespace {

using enum ir::Type;
using semantics::BFloat16;
using semantics::fromBits;
using semantics::Half;

// A type is shown by its first name here.
// clang-format off
constexpr std::pair<std::string_view, ir::Type> kTypeNames[] = {
    {"void", None}, {"bool", Pred}, {"float", F32}, {"double", F64},
    {"half", F16}, {"__half", F16}, {"bf16", BF16}, {"__nv_bfloat16", BF16},
    {"char", S8}, {"signed char", S8}, {"int8_t", S8}, {"unsigned char", U8}, {"uint8_t", U8},
    {"short", S16}, {"int16_t", S16}, {"unsigned short", U16}, {"uint16_t", U16},
    {"int", S32}, {"int32_t", S32}, {"unsigned", U32}, {"unsigned int", U32}, {"uint32_t", U32},
    {"long", S64}, {"long long", S64}, {"int64_t", S64}, {"unsigned long", U64},
    {"unsigned long long", U64}, {"uint64_t", U64}, {"size_t", U64}};
// clang-format on

std::optional<ir::Type> scalarNamed(std::string_view name) {
  for (const auto& [known, type] : kTypeNames) {
    if (known == name) return type;
  }
  const auto type = ir::typeNamed(name);
  const bool isPlain = type && name.find_first_not_of("0123456789", 1) == name.npos &&
                       ir::bitsOf(*type) >= 8 && ir::bitsOf(*type) <= 64;
  return isPlain ? type : std::nullopt;
}

char formatFor(Type type) {
  if (type.isFloat()) return 'f';
  if (ir::isSigned(type.scalar)) return 'd';
  return type.scalar == Pred || ir::nameOf(type.scalar).starts_with('u') ? 'u' : 'x';
}

std::string realText(const Value& value) {
  Value real = value;
  if (!value.type.isFloat()) {
    const unsigned bytes = value.type.bytes();
    if (bytes == 1) return value.text('d');
    real.type = {bytes == 2 ? F16 : bytes == 4 ? F32 : F64};
  }
  return real.type.scalar == F64 ? fmt::format("{}", real.asReal())
                                 : fmt::format("{}", static_cast<float>(real.asReal()));
}

}  // namespace

bool Type::isFloat() const {
  return !isPointer() && (scalar == F16 || scalar == BF16 || scalar == F32 || scalar == F64);
}

unsigned Type::bytes() const {
  if (isPointer()) return sizeof(uint64_t);
  return scalar == None ? 1 : ir::bytesOf(scalar);
}

std::string Type::name() const {
  const auto* known = std::ranges::find_if(
      kTypeNames, [this](const auto& entry) { return entry.second == scalar; });
  return std::string(known != std::end(kTypeNames) ? known->first : ir::nameOf(scalar)) +
         std::string(pointers, '*');
}

std::optional<Type> typeNamed(std::string_view text) {
  const auto pointers = static_cast<unsigned>(std::ranges::count(text, '*'));
  std::string_view words = text.substr(0, text.find('*'));
  std::string name;
  while (!words.empty()) {
    const std::string_view word = takeWord(words);
    if (word.empty() || word == "const" || word == "volatile") continue;
    name += (name.empty() ? "" : " ") + std::string(word);
  }
  const auto scalar = scalarNamed(name);
  if (!scalar || (*scalar == None && pointers == 0)) return std::nullopt;
  return Type{*scalar, pointers};
}

Value Value::real(double number) { return {{F64}, std::bit_cast<uint64_t>(number)}; }

int64_t Value::asInteger() const {
  if (type.isFloat()) {
    const double number = asReal();
    if (!(number >= -0x1p63 && number < 0x1p63)) {
      throw hydrazine::Error(text() + " is out of the range of integers");
    }
    return static_cast<int64_t>(number);
  }
  const unsigned width = std::min(8 * type.bytes(), 64U);
  return ir::isSigned(type.scalar) ? hydrazine::signExtend(bits, width)
                                   : static_cast<int64_t>(bits & hydrazine::lowBits(width));
}

double Value::asReal() const {
  if (!type.isFloat()) {
    return type.scalar == U64 ? static_cast<double>(bits) : static_cast<double>(asInteger());
  }
  if (type.scalar == F16) return semantics::toDouble(fromBits<Half>(bits));
  if (type.scalar == BF16) return semantics::toDouble(fromBits<BFloat16>(bits));
  return type.scalar == F32 ? fromBits<float>(bits) : fromBits<double>(bits);
}

Value Value::convertedTo(Type target) const {
  using semantics::roundTo;
  using semantics::toBits;
  if (!target.isFloat()) {
    const bool isBool = target.scalar == Pred && !target.isPointer();
    return {target, static_cast<uint64_t>(isBool ? int64_t{isTrue()} : asInteger())};
  }
  if (target.scalar == F16) return {target, toBits(roundTo<Half>(asReal()))};
  if (target.scalar == BF16) return {target, toBits(roundTo<BFloat16>(asReal()))};
  return target.scalar == F32 ? Value{target, toBits(roundTo<float>(asReal()))} : real(asReal());
}

std::string Value::text(char format) const {
  if (type.isPointer() && format == 0) {
    return fmt::format("({}) {}", type.name(), describeAddress(bits));
  }
  if (type.bytes() > sizeof bits) return fmt::format("{:#018x}{:016x}", upperBits, bits);
  const unsigned width = 8 * type.bytes();
  const uint64_t own = bits & hydrazine::lowBits(width);
  switch (format != 0 ? format : formatFor(type)) {
    case 'd':
      return std::to_string(hydrazine::signExtend(own, width));
    case 'u':
      return std::to_string(own);
    case 't':
      return fmt::format("{:0{}b}", own, width);
    case 'c': {
      const auto code = static_cast<uint8_t>(own);
      return code >= ' ' && code <= '~' ? fmt::format("{} '{:c}'", code, code)
                                        : fmt::format("{0} '\\{0:03o}'", code);
    }
    case 'f':
      return realText(*this);
    default:
      return fmt::format("{:#x}", own);
  }
}

}  // namespace ocelot::debugger
