// Asynchronous copies complete at once. That is one of the orders that PTX allows, so waiting for
// a group has nothing left to do.

#include <fmt/core.h>

#include <array>
#include <bit>
#include <cstring>

#include "hydrazine/bits.h"
#include "ocelot/executive/address_map.h"
#include "ocelot/executive/services/atomics.h"
#include "ocelot/executive/services/families.h"
#include "ocelot/executive/services/lanes.h"
#include "ocelot/executive/services/mbarrier.h"

namespace ocelot::executive {
namespace {

using hydrazine::SetBits;
using ir::Space;

constexpr uint32_t kBulkAlignment = 16;

/// A service's `detail`.
struct Form {
  Space to = Space::Generic;
  Space from = Space::Generic;
  semantics::AtomicOp op = {};
  ir::Type type = ir::Type::None;
  bool reduces = false;
  /// The bytes are counted at an mbarrier.
  bool signals = false;
  bool multicasts = false;
  /// Operand 3 of `cp.async` is the size of the source, or says to ignore it.
  bool limitsSource = false;
};

/// `cp.async [shared], [global], bytes {, bytes of the source | ignore it}`
void copySmall(const Invocation& invocation, uint64_t detail) {
  const auto form = std::bit_cast<Form>(detail);
  const auto& operands = invocation.instruction->operands;
  Accessor source(invocation, form.from, AccessKind::Read);
  Accessor destination(invocation, form.to, AccessKind::Write);
  for (const unsigned lane : SetBits{invocation.mask}) {
    const auto bytes = static_cast<uint32_t>(readLane(invocation, 2, lane));
    uint64_t copied = form.limitsSource ? readLane(invocation, 3, lane) : bytes;
    if (form.limitsSource && operands[3].type == ir::Type::Pred) copied = copied != 0 ? 0 : bytes;
    if (copied > bytes || (bytes != 4 && bytes != 8 && bytes != 16)) {
      throwFault(FaultKind::IllegalInstruction, *invocation.group, lane,
                 fmt::format("asks cp.async to take {} bytes for a copy of {}", copied, bytes));
    }
    std::array<std::byte, 16> value = {};
    if (copied != 0) {
      source.locate(lane, addressOf(invocation, 1, lane), copied, bytes).read(value.data(), copied);
    }
    destination.locate(lane, addressOf(invocation, 0, lane), bytes).write(value.data(), bytes);
  }
}

/// `cp.async.mbarrier.arrive`. Without `.noinc` it adds the arrival that it then makes.
void arriveAfterCopies(const Invocation& invocation, uint64_t arrives) {
  const Space space = invocation.instruction->mnemonic->space();
  for (const unsigned lane : SetBits{invocation.mask}) {
    Mbarrier barrier(invocation, lane, space, addressOf(invocation, 0, lane));
    if (arrives != 0) barrier.arrive(1);
  }
}

/// Copies or reduces checked bytes to an address that is yet to be checked.
void deliver(const Invocation& invocation, const Form& form, unsigned lane, uint64_t address,
             std::span<const std::byte> data, uint32_t alignment) {
  const Space space = form.to == Space::Global ? Space::Global : Space::Shared;
  std::byte* target =
      Accessor(invocation, form.to, form.reduces ? AccessKind::Atomic : AccessKind::Write)
          .locateIn(space, lane, address, data.size(), alignment);
  if (!form.reduces) {
    std::memmove(target, data.data(), data.size());
    return;
  }
  const AtomicOperation operation(form.op, form.type);
  for (size_t offset = 0; offset < data.size(); offset += operation.bytes()) {
    uint64_t element = 0;
    std::memcpy(&element, &data[offset], operation.bytes());
    operation.apply(target + offset, space == Space::Shared, element);
  }
}

void signal(const Invocation& invocation, const Form& form, unsigned lane, uint64_t address,
            uint32_t bytes) {
  const Space space = form.to == Space::Generic ? Space::Generic : Space::SharedCluster;
  Mbarrier(invocation, lane, space, address).addTransactions(-int64_t{bytes});
}

/// `cp{.reduce}.async.bulk [to], [from], bytes {, [mbarrier] {, mask of blocks}}`
void copyBulk(const Invocation& invocation, uint64_t detail) {
  const auto form = std::bit_cast<Form>(detail);
  Accessor source(invocation, form.from, AccessKind::Read);
  for (const unsigned lane : SetBits{invocation.mask}) {
    const auto bytes = static_cast<uint32_t>(readLane(invocation, 2, lane));
    if (bytes % kBulkAlignment != 0) {
      throwFault(FaultKind::IllegalInstruction, *invocation.group, lane,
                 fmt::format("asks for a bulk copy of {} bytes, which is not a multiple of {}",
                             bytes, kBulkAlignment));
    }
    if (bytes == 0) continue;
    const std::span data(
        source.locate(lane, addressOf(invocation, 1, lane), bytes, kBulkAlignment).data, bytes);
    const uint64_t to = addressOf(invocation, 0, lane);
    const uint64_t barrier = form.signals ? addressOf(invocation, 3, lane) : 0;
    if (!form.multicasts) {
      deliver(invocation, form, lane, to, data, kBulkAlignment);
      if (form.signals) signal(invocation, form, lane, barrier, bytes);
      continue;
    }
    for (const unsigned rank : SetBits{static_cast<uint32_t>(readLane(invocation, 4, lane))}) {
      const uint64_t block = uint64_t{rank + 1} * kClusterStride;
      deliver(invocation, form, lane, block + to % kClusterStride, data, kBulkAlignment);
      signal(invocation, form, lane, block + barrier % kClusterStride, bytes);
    }
  }
}

/// `st.async` and `red.async`: `[to], value, [mbarrier]`
void sendValue(const Invocation& invocation, uint64_t detail) {
  const auto form = std::bit_cast<Form>(detail);
  const unsigned elements = invocation.instruction->mnemonic->vectorSize;
  const size_t elementBytes = ir::bytesOf(form.type);
  const auto bytes = static_cast<uint32_t>(elements * elementBytes);
  for (const unsigned lane : SetBits{invocation.mask}) {
    std::array<std::byte, 4 * sizeof(uint64_t)> value;
    for (unsigned i = 0; i < elements; ++i) {
      const uint64_t element = readLane(invocation, 1 + i, lane);
      std::memcpy(&value.at(i * elementBytes), &element, elementBytes);
    }
    deliver(invocation, form, lane, addressOf(invocation, 0, lane), {value.data(), bytes}, bytes);
    signal(invocation, form, lane, addressOf(invocation, 1 + elements, lane), bytes);
  }
}

/// Nothing if the instruction names a reduction that Ocelot lacks.
std::optional<Form> formOf(const ir::Instruction& instruction) {
  const ir::Mnemonic& mnemonic = *instruction.mnemonic;
  Form form{.to = mnemonic.space(0),
            .from = mnemonic.space(1),
            .type = mnemonic.type(),
            .reduces = mnemonic.opcode == ir::Opcode::Red || mnemonic.has("reduce"),
            .signals = mnemonic.has("mbarrier::complete_tx::bytes"),
            .multicasts = mnemonic.has("multicast::cluster"),
            .limitsSource = instruction.operands.size() > (mnemonic.has("L2::cache_hint") ? 4 : 3)};
  if (form.reduces) {
    const auto op = semantics::atomicOpOf(mnemonic);
    if (!op || !AtomicOperation(*op, form.type).exists()) return std::nullopt;
    form.op = *op;
  }
  return form;
}

}  // namespace

std::optional<Service> findAsyncCopyService(const ir::Instruction& instruction) {
  const ir::Opcode opcode = instruction.opcode();
  const bool sends =
      (opcode == ir::Opcode::St || opcode == ir::Opcode::Red) && instruction.has("async");
  if (!sends && opcode != ir::Opcode::Cp) return std::nullopt;
  for (const std::string_view word : {"commit_group", "wait_group", "wait_all", "prefetch"}) {
    if (instruction.has(word)) return Service{doNothing};
  }
  if (instruction.has("arrive")) return Service{arriveAfterCopies, instruction.has("noinc")};

  const auto form = formOf(instruction);
  if (!form || (sends && !form->signals)) return std::nullopt;
  const auto detail = std::bit_cast<uint64_t>(*form);
  if (sends) return Service{sendValue, detail};
  return Service{instruction.has("bulk") ? copyBulk : copySmall, detail};
}

}  // namespace ocelot::executive
