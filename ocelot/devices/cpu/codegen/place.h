#pragma once

#include "ocelot/devices/cpu/codegen/builder.h"

/// Vector code that reads and writes memory at addresses that have already been checked.
namespace ocelot::cpu {

constexpr int64_t kCacheLine = 64;

/// Where each lane's bytes are: `base + stride * lane`, or `base + scale * index[lane]`.
struct Place {
  Value* base = nullptr;
  int64_t stride = 0;
  /// A vector of signed integers.
  Value* index = nullptr;
  int64_t scale = 1;
  /// The idle lanes' addresses can be read too, and so can what lies between the lanes.
  bool isAllReadable = false;
  /// No other host thread uses this memory, so idle lanes may store back what they have read.
  bool isExclusive = false;
  /// `base` is the start of shared memory.
  bool isShared = false;
  /// Each lane's access must happen exactly once, and in one piece.
  bool isVolatile = false;
  /// The code for it may be long.
  bool isHot = true;
  /// The index probably picks from a small table at `base`, and what follows that can be read.
  bool isTable = false;

  bool isUniform() const { return !index && stride == 0; }
};

/// Reads `count` consecutive elements for each lane of the mask. The results are scalars if the
/// place is uniform.
Values loadFrom(Builder& b, const Place& place, llvm::Type* element, unsigned count, Value* mask);

/// Writes consecutive elements, each a scalar or a vector. Of lanes with one address, the highest
/// wins.
void storeTo(Builder& b, const Place& place, const Values& elements, Value* mask);

/// Whether `storeTo` would write whole cache lines, and nothing else.
Value* fillsCacheLines(Builder& b, const Place& place, const Values& elements, Value* mask);
/// Writes those without reading them first. Other threads may miss that until an `sfence`.
void streamTo(Builder& b, const Place& place, const Values& elements);

/// For an index into shared memory: gives each idle lane a cell of its own, in the slack below.
Place withIdleInSlack(Builder& b, Place place, Value* mask);

/// Whether it is quicker to do something for all lanes than to loop over the active ones.
Value* hasManyLanes(Builder& b, Value* mask);

/// Loops over the lanes of the mask with each one's address. Uses the builder's buffer 0. A body
/// that `isShort` is repeated instead, where all lanes are known to be active.
void forEachAddress(Builder& b, const Place& place, Value* mask,
                    llvm::function_ref<void(Value* lane, Value* address)> body, bool isShort);

}  // namespace ocelot::cpu
