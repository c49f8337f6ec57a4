#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "ocelot/ir/mnemonic.h"

namespace ocelot::ir {

/// What one scalar operand of an instruction may be.
struct Slot {
  enum class Kind : uint8_t { Value, Address, Handle, Label, Labels, Carry };
  enum class Selector : uint8_t { None, Part, Merge, Halves, HalfMask, Bytes, ByteMask };

  Kind kind = Kind::Value;
  Type type = Type::None;
  Selector selector = Selector::None;
  uint8_t position = 0;
  bool written = false;
  bool bracketed = false;
  bool listed = false;
  bool paired = false;
  bool negatable = false;
  bool constant = false;
  bool mayBeWider = false;
  bool maySymbol = false;
  bool maySpecial = false;
};

/// One list of operands that a mnemonic takes.
struct Form {
  std::vector<Slot> slots;

  /// The slot of the operand at `index`. A last slot for labels takes all that remain.
  const Slot& slotAt(size_t index) const {
    return index < slots.size() ? slots[index] : slots.back();
  }
};

/// Every form that the operand notation of a table row allows for `mnemonic`.
///
///     T T1 T2 T3     a value of the mnemonic's first, second... type; or a type by name, as u32
///     W H Q          a value twice, half or a quarter as wide as T
///     =T  #T         a result; a constant
///     !T  -T         may be negated
///     &T  %T         may be the address of a symbol; may be a special register
///     T+             the register may be wider
///     T.part         may have a video selector of that class
///     T?  (T)        an optional element; an optional operand
///     T if word      present exactly when the mnemonic has that word
///     T|T  {T T}     a pair; a list
///     T*2  T*V       repeated twice; once for each element of the mnemonic's vector
///     T*mk  T*mk/2   a lane's registers of an m by k matrix; of a sparse one
///     []  [ref ...]  an address; a texture, sampler or surface with its coordinates
///     label  labels  one branch target; one or more
///     carry          the carry flag, which is not in the text
std::vector<Form> expandForms(std::string_view notation, const Mnemonic& mnemonic);

}  // namespace ocelot::ir
