#pragma once

#include <array>
#include <memory>
#include <vector>

#include "ocelot/checkers/init/undefined_bytes.h"

namespace ocelot::checkers {

/// The undefined bits of a function's registers, in the lanes of a warp.
class UndefinedRegisters {
 public:
  void resize(size_t registers) {
    lanes_.resize(registers);
    values_.resize(registers);
  }

  bool empty() const { return count_ == 0; }
  /// The lanes in which it has any.
  LaneMask lanes(ir::RegisterId id) const { return lanes_[id]; }
  Undefined get(ir::RegisterId id, unsigned lane) const {
    return (lanes_[id] & laneBit(lane)) != 0 ? (*values_[id])[lane] : Undefined{};
  }

  void define(ir::RegisterId id, LaneMask lanes) {
    if (lanes_[id] != 0 && (lanes_[id] &= ~lanes) == 0) --count_;
  }
  void defineAll(LaneMask lanes) {
    for (ir::RegisterId id = 0; id < lanes_.size() && !empty(); ++id) define(id, lanes);
  }

  void set(ir::RegisterId id, unsigned lane, Undefined value) {
    if (value.bits == 0) return define(id, laneBit(lane));
    if (!values_[id]) values_[id] = std::make_unique<Values>();
    count_ += static_cast<size_t>(lanes_[id] == 0);
    lanes_[id] |= laneBit(lane);
    (*values_[id])[lane] = value;
  }

 private:
  using Values = std::array<Undefined, kWarpSize>;

  std::vector<LaneMask> lanes_;
  std::vector<std::unique_ptr<Values>> values_;
  /// Of the registers that have any.
  size_t count_ = 0;
};

}  // namespace ocelot::checkers
