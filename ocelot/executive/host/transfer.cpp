#include "ocelot/executive/host/transfer.h"

#include <algorithm>
#include <cstring>

#include "ocelot/executive/device.h"

namespace ocelot::executive {
namespace {

class StagedBytes final : public Memory {
 public:
  StagedBytes(std::unique_ptr<std::byte[]> storage, uint64_t bytes)
      : Memory(MemoryKind::Pinned, reinterpret_cast<uint64_t>(storage.get()), bytes),
        storage_(std::move(storage)) {}

 private:
  std::unique_ptr<std::byte[]> storage_;
};

void* rowOf(const Region& region, uint64_t row, uint64_t slice) {
  return reinterpret_cast<void*>(region.address + row * region.pitch + slice * region.slicePitch);
}

template <typename Word>
void fillWords(void* row, uint64_t bytes, uint64_t value) {
  std::fill_n(static_cast<Word*>(row), bytes / sizeof(Word), static_cast<Word>(value));
}

auto rowFiller(unsigned valueBytes) {
  switch (valueBytes) {
    case 1:
      return fillWords<uint8_t>;
    case 2:
      return fillWords<uint16_t>;
    case 4:
      return fillWords<uint32_t>;
    default:
      return fillWords<uint64_t>;
  }
}

}  // namespace

void copyBytes(const CopyCommand& command) {
  for (uint64_t slice = 0; slice < command.extent.depth; ++slice) {
    for (uint64_t row = 0; row < command.extent.height; ++row) {
      std::memmove(rowOf(command.destination, row, slice), rowOf(command.source, row, slice),
                   command.extent.width);
    }
  }
}

void fillBytes(const FillCommand& command) {
  const auto fillRow = rowFiller(command.valueBytes);
  for (uint64_t slice = 0; slice < command.extent.depth; ++slice) {
    for (uint64_t row = 0; row < command.extent.height; ++row) {
      fillRow(rowOf(command.destination, row, slice), command.extent.width, command.value);
    }
  }
}

void stageSource(CopyCommand& command) {
  const auto [width, height, depth] = command.extent;
  const uint64_t bytes = width * height * depth;
  auto memory =
      std::make_shared<StagedBytes>(std::make_unique_for_overwrite<std::byte[]>(bytes), bytes);
  const Region staged{memory->address(), width, width * height, memory};
  copyBytes({staged, command.source, command.extent});
  command.source = staged;
}

}  // namespace ocelot::executive
