#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ocelot/ir/instruction.h"

namespace ocelot::ir {

enum class Linkage : uint8_t { Internal, Visible, Extern, Weak, Common };

/// An address, or one byte of it, in an initialiser.
struct Relocation {
  uint64_t offset = 0;
  uint8_t bytes = 8;
  /// The lowest byte of the address to store: 1 for `0xFF00(symbol)`.
  uint8_t firstByte = 0;
  /// `generic(symbol)`, and not the address within the symbol's own space.
  bool generic = false;
  /// A `Global` with its displacement, or a `Function`.
  Operand target;
};

struct Variable {
  std::string name;
  Space space = Space::Global;
  Linkage linkage = Linkage::Internal;
  Type type = Type::B8;
  uint8_t vectorSize = 1;
  bool isArray = false;
  bool managed = false;
  /// Elements over all dimensions; 0 for `[]`.
  uint64_t count = 1;
  /// As declared, or else the natural one. Never 0.
  uint32_t alignment = 1;
  /// The first bytes of the value; the rest are zero.
  std::vector<uint8_t> initializer;
  std::vector<Relocation> relocations;
  /// What else the declaration said, to be printed again: ".ptr .global .align 16".
  std::string attributes;

  uint64_t bytes() const { return count * vectorSize * bytesOf(type); }
};

/// Always a scalar: the parser gives each component of a vector register its own.
struct Register {
  std::string name;
  Type type = Type::B32;
};

/// The pragma that keeps a loop rolled.
constexpr std::string_view kNoUnroll = "nounroll";

/// Only the last instruction can branch. Control falls into the next block unless that
/// instruction terminates and has no guard. A block may be empty; the last one never falls off.
struct BasicBlock {
  std::string label;
  std::vector<Instruction> instructions;
  /// `.pragma` strings, such as "nounroll".
  std::vector<std::string> pragmas;
};

/// The signature of an indirect call.
struct Prototype {
  std::vector<Variable> results;
  std::vector<Variable> parameters;
  bool noReturn = false;
};

/// A kernel's performance-tuning and cluster directives.
struct Tuning {
  using Shape = std::array<uint32_t, 3>;
  std::optional<Shape> maxThreads;
  std::optional<Shape> requiredThreads;
  std::optional<Shape> requiredCluster;
  std::optional<uint32_t> minBlocksPerSm;
  std::optional<uint32_t> maxRegisters;
  std::optional<uint32_t> maxClusterRank;
  bool explicitCluster = false;
};

/// Nested scopes are flattened, and clashing names made unique.
struct Function {
  std::string name;
  bool isKernel = false;
  bool noReturn = false;
  Linkage linkage = Linkage::Internal;
  /// Each is a `Variable` operand, or a `Register` one for a `.reg` parameter.
  std::vector<Operand> results;
  std::vector<Operand> parameters;
  std::vector<Register> registers;
  /// The `.param` and `.local` variables. Those of other spaces belong to the module, wherever
  /// they were declared.
  std::vector<Variable> variables;
  std::vector<Prototype> prototypes;
  /// Empty for a declaration.
  std::vector<BasicBlock> blocks;
  Tuning tuning;
  uint32_t line = 0;

  bool isDefined() const { return !blocks.empty(); }
  /// Adds a register with a name that no other has.
  RegisterId addRegister(Type type);
};

/// A `.loc` directive.
struct Location {
  /// An index into `Module::files`.
  uint32_t file = 0;
  uint32_t line = 0;
  uint32_t column = 0;
  /// The call site, numbered like `Instruction::location`, and the function inlined there.
  uint32_t inlinedAt = 0;
  std::string inlinedFunction;
};

struct Module {
  /// Where the text came from, for messages.
  std::string name;
  unsigned versionMajor = 0;
  unsigned versionMinor = 0;
  /// 90 for `sm_90a`.
  unsigned architecture = 0;
  /// The words of `.target`.
  std::vector<std::string> targets;
  unsigned addressSize = 64;
  std::vector<Variable> variables;
  std::vector<Function> functions;
  std::vector<std::string> files;
  std::vector<Location> locations;
};

}  // namespace ocelot::ir
