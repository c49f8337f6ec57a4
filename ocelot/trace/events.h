#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "ocelot/ir/module.h"

/// What observers are told. An event and its views last for the call of the hook alone; the IR that
/// it points to lasts until its module is unloaded.
namespace ocelot::trace {

/// x, y and z.
using Coordinates = std::array<uint32_t, 3>;
/// Bit n stands for lane n.
using LaneMask = uint32_t;

struct LaunchEvent {
  const ir::Module* module = nullptr;
  /// The entry as parsed.
  const ir::Function* kernel = nullptr;
  /// Demangled.
  std::string_view name;
  /// `%gridid`.
  uint64_t id = 0;
  Coordinates grid = {1, 1, 1};
  Coordinates block = {1, 1, 1};
  Coordinates cluster = {1, 1, 1};
  uint32_t dynamicSharedBytes = 0;
  std::span<const std::byte> parameters;
};

/// Blocks that wait for one another, and those of a cluster, are live at the same time.
struct BlockEvent {
  Coordinates index = {};
  uint32_t clusterRank = 0;
  /// The block's shared memory, from shared address 0.
  std::span<const std::byte> shared;
};

/// The registers of the running function, in all lanes of a warp.
class Registers {
 public:
  /// The bits of a register, zero-extended; a predicate is 0 or 1. `word` 1 is the upper half of
  /// a `.b128` register.
  virtual uint64_t read(ir::RegisterId id, unsigned lane, unsigned word = 0) const = 0;

 protected:
  ~Registers() = default;
};

/// Some lanes of one warp at one instruction.
struct InstructionEvent {
  Coordinates block = {};
  /// Lane n is thread `32 * warp + n` of the block.
  uint32_t warp = 0;
  /// The function as it runs: variables have become addresses.
  const ir::Function* function = nullptr;
  ir::BlockId basicBlock = 0;
  const ir::Instruction* instruction = nullptr;
  /// The lanes that have reached the instruction.
  LaneMask active = 0;
  /// Those of them whose guard holds. For a `bra`, these take the branch.
  LaneMask executing = 0;
  /// The local address of the function's variables.
  uint32_t frameBase = 0;
  const Registers* registers = nullptr;
};

enum class AccessKind : uint8_t { Read, Write, Atomic };

/// One lane's access, with a generic address resolved to the space that it lies in.
struct Access {
  /// Within `space`.
  uint64_t address = 0;
  uint32_t bytes = 0;
  /// `Global`, `Shared`, `Local`, `Const` or `Param`.
  ir::Space space = ir::Space::Global;
  AccessKind kind = AccessKind::Read;
  uint8_t lane = 0;
  /// For `Shared`, the block of the cluster that owns the memory.
  uint8_t clusterRank = 0;
};

enum class MemoryKind : uint8_t {
  Device,
  Pinned,
  Managed,
  Registered,
  /// A module's `.global` or `.const` variable.
  Variable,
  /// From `malloc` in a kernel.
  Heap,
};

struct AllocationEvent {
  uint64_t address = 0;
  uint64_t bytes = 0;
  MemoryKind kind = MemoryKind::Device;
  /// Of a `Variable`.
  std::string_view name;
};

/// A copy or fill that the host asked for, as it happens: `rows` runs of `bytes` each.
struct CopyEvent {
  uint64_t destination = 0;
  /// 0 for a fill.
  uint64_t source = 0;
  uint64_t bytes = 0;
  uint64_t rows = 1;
  uint64_t destinationPitch = 0;
  uint64_t sourcePitch = 0;
};

}  // namespace ocelot::trace
