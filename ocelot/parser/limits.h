#pragma once

#include <cstdint>

/// What the readers refuse to go beyond. docs/limits.md states each of these.
namespace ocelot::parser::limits {

/// Braces within a function.
constexpr uint64_t kScopeDepth = 256;
/// Parentheses and operators within a constant expression.
constexpr uint64_t kExpressionDepth = 200;
/// The `N` of `%r<N>`.
constexpr uint64_t kRegisterRange = uint64_t{1} << 24;
/// The registers that one function names.
constexpr uint64_t kRegisters = uint64_t{1} << 22;
/// The `N` of `name<N>` for variables and labels, each of which is made at once.
constexpr uint64_t kNameRange = uint64_t{1} << 12;
/// Of one function or prototype; as many results again.
constexpr uint64_t kParameters = uint64_t{1} << 15;
/// The comma-separated operands of an instruction other than a call.
constexpr uint64_t kOperands = 32;
constexpr uint64_t kDimensions = 32;
constexpr uint64_t kVariableBytes = uint64_t{1} << 40;
/// Up to the last value that one initialiser gives.
constexpr uint64_t kInitializerBytes = uint64_t{1} << 30;
/// The calls that are kept of those through which one source position was inlined.
constexpr uint64_t kInliningDepth = 1024;
/// The memory that a module may have filled in or copied: this much, and some for each byte of
/// text.
constexpr uint64_t kExpansionBytes = uint64_t{1} << 26;
constexpr uint64_t kExpansionPerByte = 64;

/// One entry of a fat binary.
constexpr uint64_t kDecompressedBytes = uint64_t{1} << 30;

}  // namespace ocelot::parser::limits
