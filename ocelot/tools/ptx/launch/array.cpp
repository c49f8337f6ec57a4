#include "ocelot/tools/ptx/launch/array.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "hydrazine/bits.h"
#include "hydrazine/error.h"
#include "hydrazine/host_resources.h"
#include "hydrazine/text.h"
#include "ocelot/semantics/numerics.h"

namespace ocelot::tools::ptx {
namespace {

using hydrazine::Error;
using ElementKind = ElementType::Kind;

constexpr ElementType kElementTypes[] = {
    {"u8", ElementKind::Unsigned, 1, "uint8"},
    {"u16", ElementKind::Unsigned, 2, "uint16"},
    {"u32", ElementKind::Unsigned, 4, "uint32 unsigned"},
    {"u64", ElementKind::Unsigned, 8, "uint64 size_t"},
    {"s8", ElementKind::Signed, 1, "int8 i8"},
    {"s16", ElementKind::Signed, 2, "int16 i16 short"},
    {"s32", ElementKind::Signed, 4, "int32 i32 int"},
    {"s64", ElementKind::Signed, 8, "int64 i64 long"},
    {"f16", ElementKind::Float, 2, "float16 half"},
    {"bf16", ElementKind::Brain, 2, "bfloat16"},
    {"f32", ElementKind::Float, 4, "float32 float"},
    {"f64", ElementKind::Float, 8, "float64 double"},
    {"bool", ElementKind::Bool, 1, "bool"},
};

/// Every whole number up to this is a double.
constexpr double kExactIntegers = 0x1p53;

/// The text of a number, in lower case and with its sign set apart.
struct Numeral {
  explicit Numeral(std::string_view text) : isNegative(text.starts_with('-')) {
    digits = hydrazine::lowerCase(text.substr(isNegative || text.starts_with('+')));
    // "[1,000]" is a list of two, and "010" is 8 to some readers of YAML and 10 to others.
    if (digits.size() > 1 && digits[0] == '0' && digits[1] >= '0' && digits[1] <= '9') {
      throw Error(
          fmt::format("'{}' has a leading zero; write numbers without padding or "
                      "separators of thousands",
                      text));
    }
  }

  /// Whether `value` could be read from all the digits but the first `skipped`.
  bool read(size_t skipped, auto& value, auto form) const {
    const char* last = digits.data() + digits.size();
    const auto [end, error] = std::from_chars(digits.data() + skipped, last, value, form);
    return error == std::errc() && end == last && digits[skipped] != '-';
  }

  bool readReal(double& value) const {
    return read(digits == ".inf" || digits == ".nan", value, std::chars_format::general);
  }

  bool isNegative;
  std::string digits;
};

/// Calls `visit` with a value of the C++ type for a floating-point element.
auto withFloatType(const ElementType& type, const auto& visit) {
  if (type.kind == ElementKind::Brain) return visit(semantics::BFloat16{});
  if (type.bytes == 2) return visit(semantics::Half{});
  return type.bytes == 4 ? visit(0.0F) : visit(0.0);
}

double realOf(const ElementType& type, uint64_t bits) {
  return withFloatType(type, [&]<typename T>(T) -> double {
    if constexpr (std::is_floating_point_v<T>) {
      return semantics::fromBits<T>(bits);
    } else {
      return semantics::toFloat(semantics::fromBits<T>(bits));
    }
  });
}

/// Appends the elements from `next` on, for the dimensions from `depth` on.
void printDimension(const Array& array, size_t depth, uint64_t& next, std::string& text) {
  if (depth == array.shape.size()) {
    text += array.type->print(array.at(next++));
    return;
  }
  const bool isRow = depth + 1 == array.shape.size();
  text += '[';
  for (uint64_t i = 0; i < array.shape[depth]; ++i) {
    if (i != 0) text += isRow ? ", " : ",";
    if (!isRow) text.append("\n").append(2 * (depth + 1), ' ');
    printDimension(array, depth + 1, next, text);
  }
  text += ']';
}

}  // namespace

WideInteger parseInteger(std::string_view text, WideInteger least, WideInteger most) {
  const Numeral numeral(text);
  const bool isHex = numeral.digits.starts_with("0x");
  uint64_t magnitude = 0;
  bool isWhole = numeral.read(isHex ? 2 : 0, magnitude, isHex ? 16 : 10);
  if (double real = 0; !isWhole && numeral.readReal(real) && real < kExactIntegers) {
    // "1.000" may well mean a thousand.
    isWhole = real == std::floor(real) && !numeral.digits.ends_with(".000");
    magnitude = static_cast<uint64_t>(real);
  }
  const WideInteger value = numeral.isNegative ? -WideInteger{magnitude} : WideInteger{magnitude};
  if (!isWhole || value < least || value > most) {
    throw Error(fmt::format("expected a whole number from {} to {}, not '{}'", least, most, text));
  }
  return value;
}

double parseReal(std::string_view text) {
  const Numeral numeral(text);
  double value = 0;
  if (!numeral.readReal(value)) {
    throw Error(fmt::format("expected a number such as 2, -0.5, 1e-3 or inf, not '{}'", text));
  }
  return numeral.isNegative ? -value : value;
}

std::span<const ElementType> ElementType::all() { return kElementTypes; }

const ElementType& ElementType::named(std::string_view name) {
  const std::string word = hydrazine::lowerCase(name.substr(name.starts_with('.')));
  std::vector<std::string_view> names;
  for (const ElementType& type : kElementTypes) {
    if (word == type.name ||
        std::ranges::count(hydrazine::split(type.otherNames, ' '), word) != 0) {
      return type;
    }
    names.push_back(type.name);
  }
  throw Error(fmt::format("expected one of {}, not '{}'", fmt::join(names, ", "), name));
}

WideInteger ElementType::least() const { return kind == Kind::Signed ? -most() - 1 : 0; }

WideInteger ElementType::most() const {
  return hydrazine::lowBits(kind == Kind::Bool ? 1 : 8 * bytes - (kind == Kind::Signed));
}

uint64_t ElementType::fromInteger(WideInteger value) const {
  if (value < least() || value > most())
    throw Error(fmt::format("{} does not fit {}", value, name));
  return static_cast<uint64_t>(value);
}

uint64_t ElementType::fromReal(double value) const {
  const uint64_t bits = withFloatType(*this, [&]<typename T>(T) -> uint64_t {
    if constexpr (std::is_floating_point_v<T>) {
      return semantics::toBits(static_cast<T>(value));
    } else {
      return semantics::toBits(semantics::roundTo<T>(value));
    }
  });
  if (std::isfinite(value) && !std::isfinite(realOf(*this, bits))) {
    throw Error(fmt::format("{} does not fit {}", value, name));
  }
  return bits;
}

uint64_t ElementType::parse(std::string_view text) const {
  if (isFloat()) return fromReal(parseReal(text));
  if (kind == Kind::Bool) {
    const std::string word = hydrazine::lowerCase(text);
    if (word == "true" || word == "yes" || word == "on" || word == "1") return 1;
    if (word == "false" || word == "no" || word == "off" || word == "0") return 0;
    throw Error(fmt::format("expected true or false, not '{}'", text));
  }
  return fromInteger(parseInteger(text, least(), most()));
}

std::string ElementType::print(uint64_t bits) const {
  if (kind == Kind::Bool) return bits != 0 ? "true" : "false";
  if (kind == Kind::Signed) return std::to_string(hydrazine::signExtend(bits, 8 * bytes));
  if (!isFloat()) return std::to_string(bits);
  const double value = realOf(*this, bits);
  if (std::isnan(value)) return ".nan";
  if (std::isinf(value)) return value < 0 ? "-.inf" : ".inf";
  std::string text = bytes == 8 ? fmt::to_string(value) : fmt::to_string(static_cast<float>(value));
  // Many readers of YAML take a number without a point for an integer, or for a word.
  if (text.find('.') == text.npos) text.insert(std::min(text.find('e'), text.size()), ".0");
  return text;
}

Array::Array(const ElementType& elementType, std::vector<uint64_t> extents)
    : type(&elementType), shape(std::move(extents)) {
  // The device holds a second copy. Rows of nothing still take room when they are printed.
  static const uint64_t kMostBytes = hydrazine::usableMemory() / 2;
  std::vector<uint64_t> occupied = shape;
  std::erase(occupied, 0);
  if (bytesFor(*type, occupied) > kMostBytes) {
    throw Error(fmt::format("{} elements of {} need more than half of this machine's memory",
                            fmt::join(shape, " x "), type->name));
  }
  bytes.resize(bytesFor(*type, shape));
}

uint64_t Array::bytesFor(const ElementType& type, const std::vector<uint64_t>& shape) {
  uint64_t size = type.bytes;
  for (const uint64_t extent : shape) {
    if (__builtin_mul_overflow(size, extent, &size)) size = ~uint64_t{0};
  }
  return size;
}

uint64_t Array::at(uint64_t index) const {
  uint64_t bits = 0;
  std::memcpy(&bits, &bytes[index * type->bytes], type->bytes);
  return bits;
}

void Array::set(uint64_t index, uint64_t bits) {
  std::memcpy(&bytes[index * type->bytes], &bits, type->bytes);
}

std::string Array::print() const {
  std::string text;
  uint64_t next = 0;
  printDimension(*this, 0, next, text);
  return text;
}

}  // namespace ocelot::tools::ptx
