#pragma once

#include <map>
#include <optional>

#include "ocelot/transforms/emitter.h"

namespace ocelot::transforms {

/// The bytes of a variable, kept in registers. It is cut into pieces wherever a store begins or
/// ends, so a store replaces whole pieces; a load may take part of one, or join several.
class ScalarisedVariable {
 public:
  /// One element of a load or store: at most 8 bytes, to or from a register or an immediate.
  struct Access {
    uint64_t offset = 0;
    ir::Type type = ir::Type::None;
    ir::Operand value;
    std::optional<ir::Guard> guard;
  };

  /// All stores must be announced before the first `load` or `store`.
  void expectStore(uint64_t offset, unsigned bytes);

  void store(Emitter& emitter, const Access& access);
  /// Bytes that nothing stores read as zero.
  void load(Emitter& emitter, const Access& access);

 private:
  struct Piece {
    unsigned bytes = 0;
    /// Its bits above `bytes` mean nothing.
    std::optional<ir::RegisterId> holder;
  };

  void cutAt(uint64_t offset);
  static ir::Operand holderOf(Emitter& emitter, Piece& piece);
  /// A register whose low bytes are these.
  ir::Operand gather(Emitter& emitter, uint64_t offset, unsigned bytes);

  /// By offset.
  std::map<uint64_t, Piece> pieces_;
};

}  // namespace ocelot::transforms
