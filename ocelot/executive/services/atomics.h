#pragma once

#include <cstddef>
#include <cstdint>

#include "ocelot/semantics/atomics.h"

namespace ocelot::executive {

/// An atomic operation on elements of up to 64 bits.
class AtomicOperation {
 public:
  AtomicOperation(semantics::AtomicOp op, ir::Type type)
      : inGlobal_(semantics::findAtomicUpdate(op, type, false)),
        inShared_(semantics::findAtomicUpdate(op, type, true)),
        bytes_(ir::bytesOf(type)) {}

  /// Whether PTX has this operation on this type.
  bool exists() const { return inGlobal_ != nullptr; }
  unsigned bytes() const { return bytes_; }
  semantics::AtomicUpdate update(bool isShared) const { return isShared ? inShared_ : inGlobal_; }

  /// Updates a checked cell and returns what it held. `b` and `c` are as for `AtomicUpdate`.
  uint64_t apply(std::byte* cell, bool isShared, uint64_t b, uint64_t c = 0) const;

 private:
  semantics::AtomicUpdate inGlobal_;
  semantics::AtomicUpdate inShared_;
  unsigned bytes_;
};

}  // namespace ocelot::executive
