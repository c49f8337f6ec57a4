#pragma once

#include <boost/container/small_vector.hpp>

#include "ocelot/checkers/model/ids.h"
#include "ocelot/trace/events.h"

namespace ocelot::checkers {

/// What an instruction is to the checks.
enum class Role : uint8_t {
  Compute,
  Load,
  Store,
  Atomic,
  /// Textures, surfaces and whatever else touches memory.
  OtherAccess,
  Branch,
  /// The roles from here on need attention even where no value is undefined or a pointer.
  /// This one is `cp.async` and its bulk forms, `st.async` and `red.async`.
  AsyncCopy,
  Clock,
  Call,
  Return,
  Exit,
  Collective,
  Fence,
  Barrier,
  BarrierArrive,
  ClusterArrive,
  ClusterWait,
  MbarrierInit,
  MbarrierArrive,
  MbarrierWait,
  AsyncCommit,
  AsyncWait,
  /// `cp.async.mbarrier.arrive`
  AsyncArrive,
};

enum class Strength : uint8_t { Weak, Volatile, Atomic };

/// An instruction, decoded once.
struct Step {
  Step(const ir::Instruction& decoded, bool inKernel);

  Role role = Role::Compute;
  Strength strength = Strength::Weak;
  Scope scope = Scope::Device;
  bool acquires = false;
  bool releases = false;
  /// Its loads bypass the cache in which a GPU keeps stale values.
  bool isUncached = false;
  /// It loads a kernel parameter by name, which cannot go wrong.
  bool readsParameter = false;
  /// An atomic that may set a word whatever it held, at once or bit by bit.
  bool overwrites = false;
  /// It waits for memory to change, if it is in a loop.
  bool polls = false;
  /// A barrier that all threads of a warp must reach at one instruction.
  bool isAligned = false;
  /// For asynchronous copies: whether it belongs to the bulk groups, and whether its end is
  /// counted at an mbarrier instead.
  bool isBulk = false;
  bool signals = false;
  /// The operand with a collective's member mask, or a barrier's number.
  std::optional<uint8_t> selector;
  /// A barrier for a given number of threads.
  bool isCounted = false;
  const ir::Instruction* instruction;
  /// The registers that it reads, its guard included, and those that it writes.
  boost::container::small_vector<ir::RegisterId, 4> sources;
  boost::container::small_vector<ir::RegisterId, 2> results;
};

/// The value of a register or an immediate in a lane.
inline uint64_t valueOf(const trace::InstructionEvent& event, const ir::Operand& operand,
                        unsigned lane) {
  if (!operand.isRegister()) return operand.value;
  return event.registers->read(operand.id, lane) ^
         (operand.negated && operand.type == ir::Type::Pred);
}

}  // namespace ocelot::checkers
