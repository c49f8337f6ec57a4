#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ocelot/ir/type.h"

namespace ocelot::ir {

/// The first word of an instruction. Later words, as in `cp.async.bulk`, count as modifiers.
// clang-format off
enum class Opcode : uint8_t {
  // Arithmetic
  Add, Sub, Mul, Mad, Mul24, Mad24, Sad, Div, Rem, Abs, Neg, Min, Max, Dp4a, Dp2a,
  Addc, Subc, Madc, Fma, Testp, Copysign, Rcp, Sqrt, Rsqrt, Sin, Cos, Lg2, Ex2, Tanh,
  // Bits and comparison
  Popc, Clz, Bfind, Fns, Brev, Bfe, Bfi, Szext, Bmsk, And, Or, Xor, Not, Cnot, Lop3,
  Shf, Shl, Shr, Prmt, Set, Setp, Selp, Slct,
  // Data movement
  Mov, Cvt, Cvta, Isspacep, Mapa, Getctarank, Ld, Ldu, St, Atom, Red, Cp, Multimem,
  Prefetch, Prefetchu, Applypriority, Discard, Createpolicy, Alloca, Stacksave, Stackrestore,
  // Textures and surfaces
  Tex, Tld4, Txq, Istypep, Suld, Sust, Sured, Suq,
  // Control flow and synchronisation
  Bra, Brx, Call, Ret, Exit, Trap, Brkpt, Nanosleep, Pmevent, Setmaxnreg, Griddepcontrol,
  Bar, Barrier, Membar, Fence, Mbarrier, Shfl, Vote, Match, Activemask, Redux, Elect,
  // Matrices
  Mma, Wmma, Ldmatrix, Stmatrix, Movmatrix,
  // Video
  Vadd, Vsub, Vabsdiff, Vmin, Vmax, Vshl, Vshr, Vmad, Vset,
  Vadd2, Vsub2, Vavrg2, Vabsdiff2, Vmin2, Vmax2, Vset2,
  Vadd4, Vsub4, Vavrg4, Vabsdiff4, Vmin4, Vmax4, Vset4,
  /// Valid PTX that Ocelot cannot execute. It fails the kernels that reach it, by name.
  Unsupported,
};
// clang-format on

/// What an instruction does besides computing its results from its own thread's operands.
enum Effect : uint16_t {
  ReadsMemory = 1 << 0,
  WritesMemory = 1 << 1,
  /// Ends a basic block: `bra`, `brx`, `ret`, `exit`, `trap`.
  Terminates = 1 << 2,
  /// Lanes of a warp wait for each other in it: `shfl.sync`, `bar.warp.sync`, `mma.sync`...
  Collective = 1 << 3,
  /// A block or cluster barrier, in any form but `bar.warp.sync`.
  Synchronises = 1 << 4,
  /// Shows which lanes run together: collectives, `activemask`, the forms of `shfl` and `vote`
  /// without `.sync`, and volatile accesses.
  SeesWarp = 1 << 5,
  /// Its result can change while the thread does nothing: volatile, relaxed and acquiring loads,
  /// `atom`, and the waits of `mbarrier`.
  Observes = 1 << 6,
  /// Must stay in place for any other reason: calls, fences, `alloca`, `nanosleep`...
  Ordered = 1 << 7,
};

struct Form;

/// An opcode with its modifiers, such as `add.sat.s32`, known to be in the instruction table.
/// There is one immutable object for each spelling, and it lives as long as the process.
struct Mnemonic {
  std::string text;
  Opcode opcode = Opcode::Unsupported;
  /// Every word after the opcode, types and spaces included, as written and without dots.
  std::vector<std::string> words;
  /// The words that are types, in order.
  std::vector<Type> types;
  /// The words that are state spaces, in order.
  std::vector<Space> spaces;
  /// From `.v2`, `.v4` or `.v8`.
  unsigned vectorSize = 1;
  uint16_t effects = 0;
  /// The rows of the table that accept this spelling. They differ in their operands.
  std::vector<const Form*> forms;

  /// Asking for a word that is nowhere in the table is a bug, and throws `std::logic_error`.
  bool has(std::string_view word) const;
  bool does(unsigned anyEffect) const { return (effects & anyEffect) != 0; }
  bool isPure() const { return effects == 0; }
  Type type(size_t index = 0) const { return index < types.size() ? types[index] : Type::None; }
  Space space(size_t index = 0) const {
    return index < spaces.size() ? spaces[index] : Space::Generic;
  }
};

/// Looks up a spelling. Throws `hydrazine::Error`, naming the word at fault, if it is not PTX.
const Mnemonic& mnemonic(std::string_view text);

}  // namespace ocelot::ir
