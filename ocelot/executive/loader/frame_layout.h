#pragma once

#include <cstdint>
#include <vector>

#include "ocelot/executive/kernel.h"

namespace ocelot::executive {

/// Sizes of frames are multiples of this, so that most need no padding between them.
constexpr uint32_t kFrameUnit = 16;

/// Places variables one after another, each at its alignment. Sizes saturate far above any limit
/// of the device and far below overflow.
class Packer {
 public:
  explicit Packer(uint32_t start = 0) : end_(start) {}

  Slot add(const ir::Variable& variable);
  uint32_t end() const { return end_; }
  uint32_t alignment() const { return alignment_; }

 private:
  uint32_t end_;
  uint32_t alignment_ = 1;
};

/// Where a function's variables lie. Variables that nothing names take no room, and those that
/// only carry values to or from one call share theirs with the like of other calls.
struct FrameLayout {
  /// The frame's first `reserved` bytes are left free.
  FrameLayout(const ir::Function& function, uint32_t reserved);

  /// By variable.
  std::vector<Slot> slots;
  /// By variable: whether its slot is in parameter space, and not in the frame.
  std::vector<bool> isKernelParameter;
  uint32_t bytes = 0;
  uint32_t alignment = 1;
};

/// The parameters of a kernel, in order.
std::vector<Slot> layOutParameters(const ir::Function& kernel);

}  // namespace ocelot::executive
