#include "ocelot/runtime/capture/launch_record.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "ocelot/trace/source.h"
#include "trace-generators/file/encoding.h"

namespace ocelot::runtime::capture {
namespace {

using generators::Damage;

constexpr uint64_t kAddressEnd = uint64_t{1} << 47;
constexpr uint64_t kMostBufferBytes = uint64_t{1} << 40;

// The fields of each structure, in the order in which they are stored. Changing any of these makes
// a new version of the format.

void fields(auto& visit, executive::Dim3& size) { visit(size.x, size.y, size.z); }
void fields(auto& visit, executive::Slot& slot) { visit(slot.offset, slot.bytes); }
void fields(auto& visit, executive::LaunchShape& shape) {
  visit(shape.grid, shape.block, shape.cluster, shape.dynamicSharedBytes, shape.cooperative);
}
void fields(auto& visit, semantics::Image& image) {
  visit(image.address, image.pitch, image.width, image.height, image.slices);
}
void fields(auto& visit, semantics::Texture& texture) {
  semantics::TexelFormat& format = texture.format;
  semantics::Sampler& sampler = texture.sampler;
  visit(format.kind, format.channelBytes, format.channels, format.normalized);
  visit(texture.geometry, texture.layered, texture.levels);
  visit(sampler.addressModes, sampler.linear, sampler.linearBetweenLevels,
        sampler.normalizedCoordinates, sampler.srgb, sampler.seamless, sampler.border,
        sampler.levelBias, sampler.minLevel, sampler.maxLevel, sampler.maxAnisotropy,
        sampler.exactTrilinear);
}
void fields(auto& visit, executive::ArrayLayout& layout) {
  visit(layout.texels, layout.mipmapped, layout.flags);
}
void fields(auto& visit, Buffer& buffer) {
  visit(buffer.kind, buffer.address, buffer.bytes, buffer.name, buffer.layout);
}
void fields(auto& visit, TextureObject& object) {
  visit(object.use, object.handle, object.texture);
}
void fields(auto& visit, LaunchRecord& record) {
  visit(record.number, record.kernel, record.moduleName, record.shape, record.slots,
        record.arguments);
  visit(record.device, record.capability, record.multiprocessors, record.fuses, record.stackBytes,
        record.pendingLaunches, record.heapBytes, record.heapAddress);
  visit(record.buffers, record.textures, record.omissions);
}

/// Walks the fields, and has `Codec` write or read each number and text.
template <typename Codec>
class FieldWalker {
 public:
  explicit FieldWalker(Codec& codec) : codec_(codec) {}

  void operator()(auto&... values) { (walk(values), ...); }

 private:
  template <typename T>
  void walk(T& value) {
    if constexpr (std::is_class_v<T>) {
      fields(*this, value);
    } else {
      auto number = static_cast<uint64_t>(value);
      codec_.number(number);
      value = static_cast<T>(number);
      if (static_cast<uint64_t>(value) != number) throw Damage("a number is out of range");
    }
  }
  void walk(float& value) {
    auto bits = std::bit_cast<uint32_t>(value);
    walk(bits);
    value = std::bit_cast<float>(bits);
  }
  void walk(std::string& text) { codec_.text(text); }
  template <typename T, size_t N>
  void walk(std::array<T, N>& items) {
    for (T& item : items) walk(item);
  }
  template <typename T>
  void walk(std::optional<T>& item) {
    bool isThere = item.has_value();
    walk(isThere);
    if (isThere) walk(item ? *item : item.emplace());
  }
  /// Grows item by item, so that a wrong count cannot ask for all memory.
  template <typename T>
  void walk(std::vector<T>& items) {
    uint64_t count = items.size();
    walk(count);
    for (uint64_t i = 0; i < count; ++i) walk(i < items.size() ? items[i] : items.emplace_back());
  }

  Codec& codec_;
};

struct FieldEncoder {
  std::string bytes;

  void number(uint64_t value) { generators::appendNumber(bytes, value); }
  void text(std::string_view value) { generators::appendText(bytes, value); }
};

struct FieldDecoder {
  generators::FieldReader reader;

  void number(uint64_t& value) { value = reader.number(); }
  void text(std::string& value) { value = reader.text(); }
};

bool isValid(const semantics::Texture& texture) {
  const auto isSize = [](unsigned size) { return size == 1 || size == 2 || size == 4; };
  const auto isMode = [](auto mode) { return mode <= semantics::AddressMode::Border; };
  const auto isImage = [&](const semantics::Image& image) {
    return image.height != 0 && image.slices != 0 &&
           (image.width != 0 || texture.geometry == semantics::Geometry::Buffer);
  };
  return texture.format.kind <= semantics::ChannelKind::Float &&
         isSize(texture.format.channelBytes) && isSize(texture.format.channels) &&
         texture.geometry <= semantics::Geometry::Cube && !texture.levels.empty() &&
         std::ranges::all_of(texture.levels, isImage) &&
         std::ranges::all_of(texture.sampler.addressModes, isMode);
}

bool isAddressable(uint64_t address, uint64_t bytes) {
  return bytes <= kMostBufferBytes && address != 0 && address <= kAddressEnd - bytes;
}

bool isValid(const Buffer& buffer, const LaunchRecord& record) {
  if (buffer.kind == BufferKind::Array) {
    return buffer.layout && isValid(buffer.layout->texels) &&
           buffer.layout->bytes() == buffer.bytes && buffer.bytes <= kMostBufferBytes;
  }
  if (buffer.kind == BufferKind::Heap &&
      (buffer.address < record.heapAddress ||
       buffer.address + buffer.bytes > record.heapAddress + record.heapBytes)) {
    return false;
  }
  return buffer.kind < BufferKind::Array && !buffer.layout &&
         isAddressable(buffer.address, buffer.bytes);
}

void validate(const LaunchRecord& record) {
  const auto expect = [](bool holds, const char* part) {
    if (!holds) throw Damage(fmt::format("it describes {} that cannot be", part));
  };
  expect(record.multiprocessors >= 1 && record.multiprocessors <= 1024, "a device");
  expect(record.heapAddress == 0 || isAddressable(record.heapAddress, record.heapBytes), "a heap");
  for (const executive::Slot& slot : record.slots) {
    expect(uint64_t{slot.offset} + slot.bytes <= record.arguments.size(), "an argument");
  }
  uint64_t end = 0;
  for (const Buffer& buffer : record.buffers) {
    expect(buffer.address >= end && isValid(buffer, record), "an allocation");
    end = buffer.address + buffer.bytes;
  }
  for (const TextureObject& object : record.textures) {
    expect(object.use <= executive::TextureUse::Surface && isValid(object.texture), "a texture");
  }
}

}  // namespace

const Buffer* LaunchRecord::bufferAt(uint64_t address) const {
  const auto after = std::ranges::upper_bound(buffers, address, {}, &Buffer::address);
  return after != buffers.begin() && after[-1].holds(address) ? &after[-1] : nullptr;
}

uint64_t LaunchRecord::wordAt(uint64_t offset) const {
  uint64_t word = 0;
  if (offset < arguments.size() && sizeof word <= arguments.size() - offset) {
    std::memcpy(&word, &arguments[offset], sizeof word);
  }
  return word;
}

std::string LaunchRecord::title() const {
  return fmt::format("launch {} of {}", number, trace::demangle(kernel));
}

std::string LaunchRecord::describe(const Buffer& buffer) const {
  std::string role = trace::demangle(buffer.name);
  for (size_t i = 0; i < slots.size() && role.empty(); ++i) {
    for (uint32_t at = 0; at + sizeof(uint64_t) <= slots[i].bytes; at += sizeof(uint64_t)) {
      if (buffer.holds(wordAt(slots[i].offset + at))) role = fmt::format("argument {}", i);
    }
  }
  return fmt::format("the {} bytes of {} at {:#x}{}", buffer.bytes, nameOf(buffer.kind),
                     buffer.address, role.empty() ? "" : " (" + role + ")");
}

std::string_view nameOf(BufferKind kind) {
  constexpr std::string_view kNames[] = {"device memory",       "pinned memory", "managed memory",
                                         "registered memory",   "a variable",    "mapped memory",
                                         "a graph's condition", "device heap",   "an array"};
  return kNames[static_cast<size_t>(kind)];
}

std::string describe(executive::Status status) {
  const char* text = executive::describeError(static_cast<int>(status));
  return fmt::format("{} ({})", text ? text : "an unknown error", static_cast<int>(status));
}

std::string textOf(const std::exception& error) {
  const auto* failure = dynamic_cast<const executive::StatusError*>(&error);
  return failure && *error.what() == '\0' ? describe(failure->status()) : error.what();
}

std::string encode(const LaunchRecord& record) {
  LaunchRecord walked = record;
  FieldEncoder encoder;
  FieldWalker<FieldEncoder>{encoder}(walked);
  return std::move(encoder.bytes);
}

LaunchRecord decodeRecord(std::string_view bytes) {
  LaunchRecord record;
  FieldDecoder decoder{generators::FieldReader(bytes)};
  FieldWalker<FieldDecoder>{decoder}(record);
  if (!decoder.reader.atEnd()) throw Damage("its description is too long");
  validate(record);
  return record;
}

}  // namespace ocelot::runtime::capture
