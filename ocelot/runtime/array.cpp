#include "ocelot/runtime/array.h"

#include <algorithm>
#include <bit>

#include "ocelot/runtime/allocations.h"
#include "ocelot/runtime/context.h"
#include "ocelot/runtime/graph/capture.h"

namespace ocelot::runtime {
namespace {

using executive::DeviceAttribute;
using semantics::Geometry;
using semantics::kCubeFaces;

uint64_t atLeastOne(uint64_t count) { return std::max<uint64_t>(count, 1); }

uint64_t bytesOf(const ArrayShape& shape) {
  return shape.format.bytes() * shape.width * atLeastOne(shape.height) * atLeastOne(shape.depth);
}

semantics::Image imageOf(const ArrayShape& shape, uint64_t address) {
  return {address, shape.width * shape.format.bytes(), static_cast<uint32_t>(shape.width),
          static_cast<uint32_t>(atLeastOne(shape.height)),
          static_cast<uint32_t>(atLeastOne(shape.depth))};
}

bool isWellFormed(const ArrayShape& shape) {
  const bool layered = shape.has(ArrayShape::Layered);
  if (shape.width == 0 || (layered && shape.depth == 0)) return false;
  if (shape.has(ArrayShape::TextureGather) && (shape.height == 0 || shape.depth != 0)) return false;
  if (!shape.has(ArrayShape::Cubemap)) return layered || shape.height != 0 || shape.depth == 0;
  return shape.width == shape.height &&
         (layered ? shape.depth % kCubeFaces == 0 : shape.depth == kCubeFaces);
}

bool isWithinLimits(const ArrayShape& shape, const executive::DeviceProperties& limits,
                    bool mipmapped) {
  using enum DeviceAttribute;
  const auto within = [&](uint64_t size, DeviceAttribute limit) {
    return size <= static_cast<uint64_t>(limits[limit]);
  };
  const auto planeWithin = [&](DeviceAttribute width, DeviceAttribute height) {
    return within(shape.width, width) && within(shape.height, height);
  };
  const bool layered = shape.has(ArrayShape::Layered);
  switch (shape.geometry()) {
    case Geometry::Line:
      if (layered) {
        return within(shape.width, MaxTexture1DLayeredWidth) &&
               within(shape.depth, MaxTexture1DLayeredLayers);
      }
      if (shape.has(ArrayShape::SurfaceLoadStore)) return within(shape.width, MaxSurface1DWidth);
      return within(shape.width, mipmapped ? MaxTexture1DMipmappedWidth : MaxTexture1DWidth);
    case Geometry::Plane:
      if (layered) {
        return planeWithin(MaxTexture2DLayeredWidth, MaxTexture2DLayeredHeight) &&
               within(shape.depth, MaxTexture2DLayeredLayers);
      }
      if (shape.has(ArrayShape::TextureGather)) {
        return planeWithin(MaxTexture2DGatherWidth, MaxTexture2DGatherHeight);
      }
      return mipmapped ? planeWithin(MaxTexture2DMipmappedWidth, MaxTexture2DMipmappedHeight)
                       : planeWithin(MaxTexture2DWidth, MaxTexture2DHeight);
    case Geometry::Cube:
      return within(shape.width,
                    layered ? MaxTextureCubemapLayeredWidth : MaxTextureCubemapWidth) &&
             within(shape.depth, MaxTextureCubemapLayeredLayers);
    default:
      return (planeWithin(MaxTexture3DWidth, MaxTexture3DHeight) &&
              within(shape.depth, MaxTexture3DDepth)) ||
             (planeWithin(MaxTexture3DWidthAlternate, MaxTexture3DHeightAlternate) &&
              within(shape.depth, MaxTexture3DDepthAlternate));
  }
}

void check(const Context& context, const ArrayShape& shape, bool mipmapped) {
  if (shape.has(ArrayShape::Sparse | ArrayShape::DeferredMapping)) {
    fail(Status::NotSupported, "sparse arrays and arrays with deferred mapping are not supported");
  }
  constexpr unsigned kKnown = ArrayShape::Layered | ArrayShape::SurfaceLoadStore |
                              ArrayShape::Cubemap | ArrayShape::TextureGather |
                              ArrayShape::ColorAttachment;
  require(!shape.has(~kKnown) && isWellFormed(shape) &&
          isWithinLimits(shape, context.visibleDevice().adapter().properties(), mipmapped));
}

/// Each level halves the one before, apart from its layers and faces.
std::vector<ArrayShape> levelsOf(ArrayShape shape, unsigned count) {
  const bool isVolume = shape.geometry() == Geometry::Volume;
  const uint64_t longest = std::max({shape.width, shape.height, isVolume ? shape.depth : 0});
  std::vector<ArrayShape> levels(std::clamp<size_t>(count, 1, std::bit_width(longest)));
  for (ArrayShape& level : levels) {
    level = shape;
    shape.width = atLeastOne(shape.width / 2);
    if (shape.height != 0) shape.height = atLeastOne(shape.height / 2);
    if (isVolume) shape.depth = atLeastOne(shape.depth / 2);
  }
  return levels;
}

/// Returns the address of the first level, which the others follow.
uint64_t allocateLevels(Context& context, const std::vector<ArrayShape>& levels, bool mipmapped) {
  checkUnsafeCall();
  const ArrayShape& shape = levels.front();
  executive::ArrayLayout layout{
      {shape.format, shape.geometry(), shape.has(ArrayShape::Layered)}, mipmapped, shape.flags};
  uint64_t offset = 0;
  for (const ArrayShape& level : levels) {
    layout.texels.levels.push_back(imageOf(level, offset));
    offset += bytesOf(level);
  }
  return allocateWith(context, [&] { return context.device().allocateArray(layout); });
}

bool fits(uint64_t start, uint64_t count, uint64_t size) {
  return start <= size && count <= size - start;
}

}  // namespace

Geometry ArrayShape::geometry() const {
  if (has(Cubemap)) return Geometry::Cube;
  if (height == 0) return Geometry::Line;
  return depth == 0 || has(Layered) ? Geometry::Plane : Geometry::Volume;
}

Handle Array::create(Context& context, const ArrayShape& shape) {
  check(context, shape, false);
  const uint64_t address = allocateLevels(context, {shape}, false);
  return publish(std::make_shared<Array>(shape, address, false), &context);
}

void Array::destroy(Context& context, Handle handle) {
  const auto array = find<Array>(handle);
  require(!array->isLevel_);
  withdraw(*array);
  release(context, array->image_.address, {MemoryKind::Device});
}

Array::Array(const ArrayShape& shape, uint64_t address, bool isLevel)
    : shape_(shape), image_(imageOf(shape, address)), isLevel_(isLevel) {}

Place Array::box(uint64_t x, uint64_t y, uint64_t z, const Extent& extent) const {
  require(extent.empty() ||
          (fits(x, extent.width, image_.pitch) && fits(y, extent.height, image_.height) &&
           fits(z, extent.depth, image_.slices)));
  return {
      .base = image_.address, .pitch = image_.pitch, .rows = image_.height, .x = x, .y = y, .z = z};
}

Place Array::run(uint64_t x, uint64_t y, uint64_t bytes) const {
  require(bytes == 0 || (x < image_.pitch && y < image_.height &&
                         fits(y * image_.pitch + x, bytes, image_.height * image_.pitch)));
  return {.base = image_.rowAddress(y, 0) + x};
}

Handle MipmappedArray::create(Context& context, const ArrayShape& shape, unsigned levels) {
  check(context, shape, true);
  const std::vector<ArrayShape> shapes = levelsOf(shape, levels);
  uint64_t address = allocateLevels(context, shapes, true);

  const auto array = std::make_shared<MipmappedArray>();
  for (const ArrayShape& level : shapes) {
    publish(array->levels_.emplace_back(std::make_shared<Array>(level, address, true)),
            array.get());
    address += bytesOf(level);
  }
  return publish(array, &context);
}

void MipmappedArray::destroy(Context& context, Handle handle) {
  const auto array = find<MipmappedArray>(handle);
  withdraw(*array);
  release(context, array->level(0).image().address, {MemoryKind::Device});
}

const Array& MipmappedArray::level(unsigned index) const {
  require(index < levels_.size());
  return *levels_[index];
}

}  // namespace ocelot::runtime
