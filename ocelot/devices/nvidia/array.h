#pragma once

#include <vector>

#include "ocelot/devices/nvidia/memory.h"

namespace ocelot::nvidia {

/// One of the driver's arrays. To the runtime an array is linear memory, so this holds addresses
/// at which nothing is mapped, and translates them.
class GpuArray final : public GpuMemory {
 public:
  /// A byte of the array.
  struct Position {
    unsigned level = 0;
    CUarray array = nullptr;
    const semantics::Image* image = nullptr;
    uint64_t x = 0;
    uint64_t y = 0;
    uint64_t slice = 0;
  };

  static std::shared_ptr<GpuArray> create(const std::shared_ptr<GpuDevice>& device,
                                          const executive::ArrayLayout& layout);

  using GpuMemory::GpuMemory;

  const semantics::Texture& texels() const { return layout_.texels; }
  /// Null unless it is one.
  CUmipmappedArray mipmapped() const { return mipmapped_; }
  Position locate(uint64_t address) const;

 private:
  executive::ArrayLayout layout_;
  CUmipmappedArray mipmapped_ = nullptr;
  std::vector<CUarray> levels_;
};

CUarray_format arrayFormatOf(semantics::TexelFormat format);

/// Of one level of an array, in the driver's terms.
CUDA_ARRAY3D_DESCRIPTOR shapeOf(const semantics::Texture& texels, unsigned level);

}  // namespace ocelot::nvidia
