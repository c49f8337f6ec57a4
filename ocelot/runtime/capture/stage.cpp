#include "ocelot/runtime/capture/stage.h"

#include <fmt/core.h>

#include <algorithm>

#include "ocelot/executive/address_map.h"
#include "ocelot/executive/observation.h"
#include "ocelot/runtime/capture/rewrites.h"

namespace ocelot::runtime::capture {
namespace {

using executive::Memory;
using executive::MemoryKind;
using Moment = CaptureReader::Moment;

template <typename T>
std::span<char> charsOf(std::vector<T>& values) {
  return {reinterpret_cast<char*>(values.data()), values.size() * sizeof(T)};
}

/// By name.
std::map<std::string_view, const Buffer*> variablesIn(const LaunchRecord& record) {
  std::map<std::string_view, const Buffer*> variables;
  for (const Buffer& buffer : record.buffers) {
    if (!buffer.name.empty()) variables[buffer.name] = &buffer;
  }
  return variables;
}

/// A block of the heap counts as device memory, since no kernel has been seen to allocate it.
trace::AllocationEvent announcementOf(const Buffer& buffer) {
  using enum trace::MemoryKind;
  constexpr trace::MemoryKind kKinds[] = {Device, Pinned,   Managed, Registered, Variable,
                                          Mapped, Internal, Device,  Device};
  return {buffer.address, buffer.bytes, kKinds[static_cast<size_t>(buffer.kind)], buffer.name};
}

}  // namespace

std::vector<uint64_t> functionAddressesIn(const CaptureReader& capture) {
  const LaunchRecord& record = capture.record();
  const auto table = std::ranges::find(record.buffers, kFunctionTable, &Buffer::name);
  if (table == record.buffers.end()) return {};
  std::vector<uint64_t> addresses((table->bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t));
  for (const Piece& piece : piecesOf(record, table - record.buffers.begin())) {
    capture.read(Moment::Before, piece, charsOf(addresses).subspan(piece.offset, piece.bytes));
  }
  return addresses;
}

StagedModule stageModule(const std::shared_ptr<const ir::Module>& code,
                         const CaptureReader& capture, executive::Device& device, MemoryPort& port,
                         const AddressClaim& claim) {
  const auto captured = variablesIn(capture.record());
  executive::Variables placed;
  std::map<std::string, uint64_t> pinned;
  for (const ir::Variable& variable : code->variables) {
    const auto found = captured.find(variable.name);
    if (found == captured.end() || found->second->bytes < variable.bytes()) continue;
    const Buffer& buffer = *found->second;
    const bool isInWindow = buffer.address - executive::kConstantWindow < executive::kWindowBytes;
    if (!claim.isHostMemory()) {
      pinned[variable.name] = buffer.address;
    } else if (variable.space != ir::Space::Const || isInWindow) {
      placed[variable.name] =
          std::make_shared<Memory>(MemoryKind::Variable, buffer.address, buffer.bytes);
    }
  }
  const std::vector<uint64_t> functions = functionAddressesIn(capture);
  if (pinned.empty()) {
    // The code stays as it was if the functions happen to have their old addresses.
    auto loaded = device.load(code, placed);
    std::vector<uint64_t> own(functions.size());
    if (const auto table = placed.find(kFunctionTable); table != placed.end()) {
      port.read(table->second, table->second->address(), charsOf(own));
    }
    if (own == functions) return {code, std::move(loaded)};
  }
  auto rewritten = std::make_shared<ir::Module>(*code);
  pinVariables(*rewritten, pinned);
  pinFunctions(*rewritten, functions);
  return {code, device.load(std::move(rewritten), placed)};
}

Stage::Stage(const CaptureReader& capture, executive::Device& device, MemoryPort& port,
             AddressClaim& claim)
    : capture_(capture),
      record_(capture.record()),
      device_(device),
      port_(port),
      isHostMemory_(claim.isHostMemory()),
      backing_(claim.back(record_, device)) {
  for (const Buffer& buffer : record_.buffers) {
    if (buffer.layout) {
      const auto array = device.allocateArray(*buffer.layout);
      homes_.push_back({array, array->address()});
    } else {
      const auto after = std::ranges::upper_bound(backing_, buffer.address, {}, &Memory::address);
      homes_.push_back({after[-1], buffer.address});
    }
  }
}

Stage::~Stage() {
  for (const uint64_t handle : textures_) device_.destroyTexture(handle);
  if (executive::DeviceHeap* heap = heapOf(device_)) {
    for (const auto& [address, bytes] : heap->state().blocks) {
      executive::notifyAll(&trace::Observer::freed, trace::AllocationEvent{address, bytes});
    }
    heap->reset();
  }
  for (const Buffer& buffer : record_.buffers) {
    if (isAnnounced_ && !buffer.layout && buffer.kind != BufferKind::Heap) {
      executive::notifyAll(&trace::Observer::freed, announcementOf(buffer));
    }
  }
}

void Stage::set(const StagedModule& module) {
  isAnnounced_ = true;
  const executive::Variables& variables = module.loaded->variables();
  for (uint32_t index = 0; index < record_.buffers.size(); ++index) {
    const Buffer& buffer = record_.buffers[index];
    if (!buffer.layout) executive::notifyAll(&trace::Observer::allocated, announcementOf(buffer));
    // The checkers must see even zeros being written, or they would count as undefined.
    const bool isZeroed =
        isHostMemory_ && !buffer.layout && buffer.name.empty() && !executive::Observers::exist();
    fill(index, homes_[index], buffer.bytes, isZeroed);
    // A constant that has had to move is in both places: one for its name, one for its pointers.
    if (const auto own = variables.find(buffer.name);
        own != variables.end() && own->second->address() != buffer.address) {
      fill(index, {own->second, own->second->address()}, own->second->bytes(), false);
    }
  }
  setHeap();
  createTextures();
}

void Stage::fill(uint32_t buffer, const Home& home, uint64_t bytes, bool isZeroed) {
  std::string contents;
  for (const Piece& piece : piecesOf(record_, buffer)) {
    contents.resize(piece.bytes);
    if (piece.offset >= bytes || (!capture_.read(Moment::Before, piece, contents) && isZeroed)) {
      continue;
    }
    port_.write(home.memory, home.address + piece.offset,
                std::string_view(contents).substr(0, bytes - piece.offset));
  }
}

void Stage::setHeap() {
  executive::DeviceHeap* heap = heapOf(device_);
  if (!heap) return;
  executive::DeviceHeap::State state{record_.heapAddress, record_.heapBytes};
  for (const Buffer& buffer : record_.buffers) {
    if (buffer.kind == BufferKind::Heap) state.blocks[buffer.address] = buffer.bytes;
  }
  heap->restore(state);
}

void Stage::createTextures() {
  std::vector<TextureObject> objects = record_.textures;
  std::ranges::sort(objects, {}, &TextureObject::handle);
  for (auto& [use, handle, texture] : objects) {
    if (const Buffer* buffer = record_.bufferAt(texture.levels.front().address)) {
      const Home& home = homes_[buffer - record_.buffers.data()];
      for (semantics::Image& level : texture.levels)
        level.address += home.address - buffer->address;
    }
    if (textures_.emplace_back(createTextureAs(device_, handle, use, texture)) != handle) {
      throw hydrazine::Error(
          fmt::format("the device does not give a texture or surface the handle {}", handle));
    }
  }
}

Comparison Stage::compare(const StagedModule& module, Tolerance tolerance) {
  Comparison::Rules rules{tolerance};
  rules.typesIn = [this, &module,
                   types = std::optional<StoredTypes>()](const Buffer& buffer) mutable {
    return (types ? *types : types.emplace(*module.code, record_)).in(buffer);
  };
  const executive::DeviceHeap* heap = heapOf(device_);
  const auto left = heap ? heap->state() : executive::DeviceHeap::State{};
  if (left.arena != 0) {
    // Which block `malloc` gives to which thread is up to the device.
    rules.isFreePointer = [this, arena = left.arena, bytes = left.capacity](uint64_t word) {
      return word - arena < bytes && !record_.bufferAt(word);
    };
  }
  Comparison comparison(record_, std::move(rules));
  std::string expected;
  std::string found;
  for (uint32_t index = 0; index < record_.buffers.size(); ++index) {
    const Buffer& buffer = record_.buffers[index];
    if (heap && buffer.kind == BufferKind::Heap && !left.blocks.contains(buffer.address)) continue;
    for (const Piece& piece : piecesOf(record_, index)) {
      expected.resize(piece.bytes);
      found.resize(piece.bytes);
      capture_.read(Moment::After, piece, expected);
      port_.read(homes_[index].memory, homes_[index].address + piece.offset, found);
      comparison.add(buffer, piece.offset, expected, found);
    }
  }
  return comparison;
}

}  // namespace ocelot::runtime::capture
