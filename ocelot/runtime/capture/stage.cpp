#include "ocelot/runtime/capture/stage.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "ocelot/executive/address_map.h"
#include "ocelot/executive/observation.h"
#include "ocelot/runtime/capture/rewrites.h"

namespace ocelot::runtime::capture {
namespace {

using executive::Memory;
using executive::MemoryKind;
using Moment = CaptureReader::Moment;

/// A function's address below this could as well be any other number.
constexpr uint64_t kLeastTellingAddress = uint64_t{1} << 32;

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

StagedModule stageModule(std::shared_ptr<const ir::Module> code, const LaunchRecord& record,
                         executive::Device& device, MemoryPort& port, const AddressClaim& claim) {
  const auto captured = variablesIn(record);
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
  StagedModule staged{code};
  if (!pinned.empty()) {
    ir::Module copy = *code;
    pinVariables(copy, pinned);
    code = std::make_shared<const ir::Module>(std::move(copy));
  }
  staged.loaded = device.load(std::move(code), placed);
  const executive::Variables& variables = staged.loaded->variables();
  if (const auto table = variables.find(kFunctionTable); table != variables.end()) {
    staged.functions.resize(table->second->bytes() / sizeof(uint64_t));
    port.read(table->second, table->second->address(), charsOf(staged.functions));
  }
  return staged;
}

Stage::Stage(const CaptureReader& capture, executive::Device& device, MemoryPort& port,
             AddressClaim& claim)
    : capture_(capture),
      record_(capture.record()),
      device_(device),
      port_(port),
      isHostMemory_(claim.isHostMemory()),
      backing_(claim.back(record_)) {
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
  matchFunctions(module);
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
    translate(record_.buffers[buffer].address + piece.offset, contents);
    port_.write(home.memory, home.address + piece.offset,
                std::string_view(contents).substr(0, bytes - piece.offset));
  }
}

void Stage::matchFunctions(const StagedModule& module) {
  const auto captured = variablesIn(record_);
  const auto table = captured.find(kFunctionTable);
  if (table == captured.end()) return;
  std::string contents;
  for (const Piece& piece : piecesOf(record_, table->second - record_.buffers.data())) {
    contents.resize(piece.offset + piece.bytes);
    capture_.read(Moment::Before, piece, std::span(contents).subspan(piece.offset));
  }
  std::vector<uint64_t> theirs(std::min(module.functions.size(), contents.size() / 8));
  contents.copy(charsOf(theirs).data(), charsOf(theirs).size());
  for (size_t i = 0; i < theirs.size(); ++i) {
    if (theirs[i] != module.functions[i]) functions_[theirs[i]] = module.functions[i];
  }
  for (const ir::Variable& variable : module.code->variables) {
    const auto buffer = captured.find(variable.name);
    for (const ir::Relocation& relocation : variable.relocations) {
      if (buffer != captured.end() && relocation.target.kind == ir::Operand::Kind::Function) {
        functionSlots_.insert(buffer->second->address + relocation.offset);
      }
    }
  }
}

void Stage::translate(uint64_t address, std::span<char> bytes) const {
  if (functions_.empty()) return;
  const uint64_t lowest = functions_.begin()->first;
  const uint64_t highest = functions_.rbegin()->first;
  uint64_t word = 0;
  for (size_t at = -address % sizeof word; at + sizeof word <= bytes.size(); at += sizeof word) {
    std::memcpy(&word, &bytes[at], sizeof word);
    if (word < lowest || word > highest) continue;
    if (const auto found = functions_.find(word);
        found != functions_.end() &&
        (word >= kLeastTellingAddress || functionSlots_.contains(address + at))) {
      std::memcpy(&bytes[at], &found->second, sizeof word);
    }
  }
}

std::string Stage::arguments() const {
  std::string bytes = record_.arguments;
  translate(0, bytes);
  return bytes;
}

bool Stage::mayMissFunctions() const {
  return !functions_.empty() && functions_.begin()->first < kLeastTellingAddress;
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
      translate(buffer.address + piece.offset, expected);
      port_.read(homes_[index].memory, homes_[index].address + piece.offset, found);
      comparison.add(buffer, piece.offset, expected, found);
    }
  }
  return comparison;
}

}  // namespace ocelot::runtime::capture
