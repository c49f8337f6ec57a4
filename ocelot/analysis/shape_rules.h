#pragma once

#include <array>
#include <optional>
#include <vector>

#include "ocelot/analysis/shape.h"
#include "ocelot/ir/module.h"

namespace ocelot::analysis {

/// One integer of 8 to 64 bits: the values that can have a stride.
bool isScalarInteger(ir::Type type);

/// How a block's threads lie in lanes.
struct LaneLayout {
  /// A power of two, up to 32.
  unsigned lanes = 32;
  /// The lanes share `%tid.y` and `%tid.z`, and `%tid.x` of lane 0 is a multiple of `lanes`.
  bool byRow = true;
  /// `%ntid`, if known.
  std::optional<std::array<uint32_t, 3>> block;
  /// If so, one generic address can hold a different value for each lane.
  bool hasLocalMemory = true;
  /// The lanes stand for all the threads of a block, which need not run at the same time.
  bool isWholeBlock = false;
};

/// The shape of an instruction's results, given the shapes of the registers.
class ShapeRules {
 public:
  ShapeRules(const ir::Function& function, const LaneLayout& layout);

  /// As the instruction reads it: a wider register is truncated, a displacement is not added.
  Shape source(const ir::Operand& operand) const;

  /// A source, extended to `bits` as its type says.
  Shape widened(const ir::Operand& operand, unsigned bits) const;

  /// For all the results, before the guard and the lanes that wait elsewhere are considered.
  Shape result(const ir::Instruction& instruction) const;

  std::vector<Shape> registers;
  /// What the registers will turn out to be, if an earlier round has found out. A widening that
  /// looked affine at first and indexed later would otherwise end as the join of the two: varying.
  std::vector<Shape> forecast;

 private:
  Shape special(ir::Special special) const;
  Shape effectful(const ir::Instruction& instruction) const;
  std::optional<Shape> integer(const ir::Instruction& instruction) const;
  Shape product(const ir::Instruction& instruction) const;
  bool comparesAlike(const ir::Instruction& instruction) const;

  const ir::Function& function_;
  LaneLayout layout_;
};

}  // namespace ocelot::analysis
