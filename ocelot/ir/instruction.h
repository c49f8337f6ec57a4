#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "ocelot/ir/mnemonic.h"
#include "ocelot/ir/special.h"

namespace ocelot::ir {

using RegisterId = uint32_t;
using BlockId = uint32_t;

/// One scalar of an instruction. Lists are flat: `ld.v2.f32 {a, b}, [p+8]` has three operands, of
/// which the first two share `position` 0.
struct Operand {
  enum class Kind : uint8_t {
    Register,   ///< `id` indexes `Function::registers`
    Immediate,  ///< `value` holds the bits of `type`, zero-extended
    Special,    ///< `id` is a `Special`; only ever the source of a `mov` or `cvt`
    Variable,   ///< `id` indexes `Function::variables`; `value` is a displacement
    Global,     ///< `id` indexes `Module::variables`; `value` is a displacement
    Function,   ///< `id` indexes `Module::functions`
    Label,      ///< `id` indexes `Function::blocks`
    Prototype,  ///< `id` indexes `Function::prototypes`
    Sink,       ///< `_`
  };

  Kind kind = Kind::Sink;
  /// What the instruction reads or writes here. The register of an `ld`, `st` or `cvt` may be
  /// wider. An address is `U32` in a 32-bit register and `U64` otherwise.
  Type type = Type::None;
  /// Which of the comma-separated operands this is, or is a part of.
  uint8_t position = 0;
  bool written : 1 = false;
  /// In brackets. `value` is the displacement, or the whole address of an `Immediate`.
  bool address : 1 = false;
  /// In braces, or in the parentheses of a call.
  bool listed : 1 = false;
  /// Follows a `|`, as the predicate in `shfl d|p`.
  bool paired : 1 = false;
  /// `!p`, or the `-a` of `vmad`.
  bool negated : 1 = false;
  /// Not in the text. The carry flag is a predicate register: the instructions that read it, then
  /// those that write it, have it as their last operands.
  bool implicit : 1 = false;
  uint32_t id = 0;
  int64_t value = 0;
  /// The suffix of a video operand without its dot, such as "b3210" or "h1"; zero-padded.
  char selector[8] = {};

  static Operand reg(RegisterId id) { return {.kind = Kind::Register, .id = id}; }
  static Operand immediate(int64_t bits) { return {.kind = Kind::Immediate, .value = bits}; }
  static Operand label(BlockId block) { return {.kind = Kind::Label, .id = block}; }
  static Operand of(Special special) {
    return {.kind = Kind::Special, .id = static_cast<uint32_t>(special)};
  }

  bool isRegister() const { return kind == Kind::Register; }
  bool isImmediate() const { return kind == Kind::Immediate; }
  Special special() const { return static_cast<Special>(id); }
};

/// `@p` or `@!p`.
struct Guard {
  RegisterId predicate = 0;
  bool negated = false;
};

/// The positions of a `call`'s operands. Only an indirect call has a prototype.
enum CallPosition : uint8_t { kCallResults, kCallee, kCallArguments, kCallPrototype };

/// Operands are in the order of the text. `brx.idx` has its index and then one label for each
/// target. `tex d, [t, {x, y}]` has t, x and y at position 1, each marked as `address`.
struct Instruction {
  const Mnemonic* mnemonic = nullptr;
  std::optional<Guard> guard;
  std::vector<Operand> operands;
  /// The line of the PTX text, from 1; 0 if a pass made the instruction from nothing.
  uint32_t line = 0;
  /// The `.loc` in force, as an index into `Module::locations` plus one; 0 if none.
  uint32_t location = 0;

  Opcode opcode() const { return mnemonic->opcode; }
  Type type(size_t index = 0) const { return mnemonic->type(index); }
  bool has(std::string_view word) const { return mnemonic->has(word); }
  bool does(unsigned anyEffect) const { return mnemonic->does(anyEffect); }

  /// The operands at one position; empty if there are none.
  std::span<const Operand> at(unsigned position) const;
};

}  // namespace ocelot::ir
