#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "ocelot/runtime/object.h"
#include "ocelot/runtime/transfers.h"
#include "ocelot/semantics/texture/texture.h"

/// CUDA arrays. Their texels lie in device memory row by row, without padding.
namespace ocelot::runtime {

class Context;

using semantics::TexelFormat;

struct ArrayShape {
  /// Numbered like the `CUDA_ARRAY3D_*` and `cudaArray*` flags.
  enum Flag : unsigned {
    Layered = 0x1,
    SurfaceLoadStore = 0x2,
    Cubemap = 0x4,
    TextureGather = 0x8,
    ColorAttachment = 0x20,
    Sparse = 0x40,
    DeferredMapping = 0x80,
  };

  TexelFormat format;
  /// In texels, with 0 for a dimension that the array lacks. Layers and faces count as depth.
  uint64_t width = 0;
  uint64_t height = 0;
  uint64_t depth = 0;
  unsigned flags = 0;

  bool has(unsigned anyFlag) const { return (flags & anyFlag) != 0; }
  semantics::Geometry geometry() const;
};

/// An array by itself, or one level of a mipmapped array.
class Array final : public Object {
 public:
  /// Makes one and publishes it.
  static Handle create(Context& context, const ArrayShape& shape);
  /// Waits for the work that may use it. A level cannot be destroyed by itself.
  static void destroy(Context& context, Handle handle);

  Array(const ArrayShape& shape, uint64_t address, bool isLevel);

  const ArrayShape& shape() const { return shape_; }
  const semantics::Image& image() const { return image_; }
  /// For when its texels have been copied to another device.
  void moveTo(uint64_t address) { image_.address = address; }

  /// One end of a copy of a box, which must lie inside. `x` and the box's width are in bytes.
  Place box(uint64_t x, uint64_t y, uint64_t z, const Extent& extent) const;
  /// The same for a run of bytes that goes on from the end of one row to the start of the next.
  Place run(uint64_t x, uint64_t y, uint64_t bytes) const;

 private:
  ArrayShape shape_;
  semantics::Image image_;
  bool isLevel_;
};

class MipmappedArray final : public Object {
 public:
  /// Makes one and publishes it and its levels. It has at least one, and none after 1 by 1 by 1.
  static Handle create(Context& context, const ArrayShape& shape, unsigned levels);
  static void destroy(Context& context, Handle handle);

  const std::vector<std::shared_ptr<Array>>& levels() const { return levels_; }
  const Array& level(unsigned index) const;

 private:
  std::vector<std::shared_ptr<Array>> levels_;
};

}  // namespace ocelot::runtime
