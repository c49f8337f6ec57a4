#include "ocelot/ir/type.h"

#include <iterator>
#include <stdexcept>

#include "ocelot/ir/names.h"

namespace ocelot::ir {
namespace {

struct TypeInfo {
  std::string_view name;
  unsigned bits;
};

// clang-format off
constexpr TypeInfo kTypes[] = {
    {"", 0}, {"pred", 1},
    {"b1", 1}, {"b8", 8}, {"b16", 16}, {"b32", 32}, {"b64", 64}, {"b128", 128},
    {"u2", 2}, {"u4", 4}, {"u8", 8}, {"u16", 16}, {"u32", 32}, {"u64", 64}, {"u16x2", 32},
    {"s2", 2}, {"s4", 4}, {"s8", 8}, {"s16", 16}, {"s32", 32}, {"s64", 64}, {"s16x2", 32},
    {"f16", 16}, {"f16x2", 32}, {"bf16", 16}, {"bf16x2", 32}, {"tf32", 32}, {"f32", 32},
    {"f64", 64}, {"e4m3", 8}, {"e5m2", 8}, {"e4m3x2", 16}, {"e5m2x2", 16},
    {"texref", 64}, {"samplerref", 64}, {"surfref", 64},
};
// clang-format on
static_assert(std::size(kTypes) == static_cast<size_t>(Type::SurfRef) + 1);

constexpr std::string_view kSpaces[] = {
    "generic", "global", "shared", "shared::cluster", "local", "const", "param", "reg", "tex"};
static_assert(std::size(kSpaces) == static_cast<size_t>(Space::Tex) + 1);

}  // namespace

std::string_view nameOf(Type type) { return kTypes[static_cast<size_t>(type)].name; }

std::optional<Type> typeNamed(std::string_view name) {
  for (size_t i = 1; i < std::size(kTypes); ++i) {
    if (kTypes[i].name == name) return static_cast<Type>(i);
  }
  return std::nullopt;
}

unsigned bitsOf(Type type) { return kTypes[static_cast<size_t>(type)].bits; }

unsigned bytesOf(Type type) { return (bitsOf(type) + 7) / 8; }

bool isSigned(Type type) { return type >= Type::S2 && type <= Type::S16x2; }

bool isFloat(Type type) { return type >= Type::F16 && type <= Type::E5M2x2; }

Type bitsType(unsigned bits) {
  for (const Type type : {Type::B1, Type::B8, Type::B16, Type::B32, Type::B64, Type::B128}) {
    if (bitsOf(type) == bits) return type;
  }
  throw std::logic_error("no .b type has " + std::to_string(bits) + " bits");
}

std::string_view nameOf(Space space) { return kSpaces[static_cast<size_t>(space)]; }

std::optional<Space> spaceNamed(std::string_view name) {
  if (name == "shared::cta") return Space::Shared;
  if (name == "param::entry" || name == "param::func") return Space::Param;
  for (size_t i = 1; i < std::size(kSpaces); ++i) {
    if (kSpaces[i] == name) return static_cast<Space>(i);
  }
  return std::nullopt;
}

}  // namespace ocelot::ir
