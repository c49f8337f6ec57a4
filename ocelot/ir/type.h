#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace ocelot::ir {

// clang-format off
enum class Type : uint8_t {
  None, Pred,
  B1, B8, B16, B32, B64, B128,
  U2, U4, U8, U16, U32, U64, U16x2,
  S2, S4, S8, S16, S32, S64, S16x2,
  F16, F16x2, BF16, BF16x2, TF32, F32, F64, E4M3, E5M2, E4M3x2, E5M2x2,
  TexRef, SamplerRef, SurfRef,
};
// clang-format on

/// The name without its dot: "u32".
std::string_view nameOf(Type type);
std::optional<Type> typeNamed(std::string_view name);

/// 1 for a predicate, 32 for tf32, 64 for the opaque reference types.
unsigned bitsOf(Type type);
/// `bitsOf`, rounded up to whole bytes.
unsigned bytesOf(Type type);
/// True for the `.s` types alone.
bool isSigned(Type type);
bool isFloat(Type type);
/// The `.b` type of a width.
Type bitsType(unsigned bits);

/// `Shared` is `.shared` and `.shared::cta`.
enum class Space : uint8_t {
  Generic,
  Global,
  Shared,
  SharedCluster,
  Local,
  Const,
  Param,
  Reg,
  Tex
};

/// The name without its dot: "shared::cluster". `Generic` is "generic".
std::string_view nameOf(Space space);

}  // namespace ocelot::ir
