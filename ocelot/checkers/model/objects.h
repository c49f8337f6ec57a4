#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "ocelot/checkers/init/undefined_bytes.h"
#include "ocelot/checkers/model/operations.h"
#include "ocelot/checkers/race/history.h"
#include "ocelot/checkers/race/read_set.h"
#include "ocelot/checkers/report/host_stacks.h"

namespace ocelot::checkers {

/// What the checks know of the bytes of an allocation, or of a block's shared memory.
struct Shadow {
  History history;
  UndefinedBytes undefined;
  /// Of an allocation.
  ReadSets reads;
};

/// Where memory was allocated or freed: in host code, by a thread or by a stream.
struct Milestone {
  HostStackId stack = 0;
  Witness witness;
  std::optional<trace::StreamPoint> point;
};

/// An allocation or a variable.
struct Object {
  ObjectId id = kNoObject;
  ir::Space space = ir::Space::Global;
  trace::MemoryKind kind = trace::MemoryKind::Variable;
  /// Dynamic shared memory, whose size each launch gives.
  bool isDynamic = false;
  bool isFreed = false;
  /// Within `space`.
  uint64_t address = 0;
  uint64_t bytes = 0;
  /// These three are for `Global` alone. The last user in each stream is kept for a free.
  const Operation* lastUser = nullptr;
  std::vector<Witness> users;
  Shadow shadow;
  std::string name;
  Milestone allocation;
  Milestone release;

  bool holds(uint64_t start, uint64_t length) const {
    return length <= bytes && start - address <= bytes - length;
  }
  /// Whether the host or another process can write it unseen.
  bool isOpen() const {
    using enum trace::MemoryKind;
    return kind != Device && kind != Variable && kind != Heap;
  }
  /// Ranges that the program has mapped or registered side by side may be one array.
  bool mayJoinNeighbours() const {
    return kind == trace::MemoryKind::Mapped || kind == trace::MemoryKind::Registered;
  }
};

/// Every object of the run. Freed ones are found by address until the address is used again.
class Objects {
 public:
  Objects();

  Object& operator[](ObjectId id) const { return *objects_[id]; }
  ObjectId end() const { return objects_.size(); }

  Object& add(const trace::AllocationEvent& allocation);
  /// Starts, or starts again, the life of an allocation's contents.
  static void renew(Object& object);
  static void retire(Object& object);

  /// The global object that holds an address, or null.
  Object* holding(uint64_t address);
  /// The last global object that starts at or before an address, and the first after it; or null.
  Object* before(uint64_t address) const;
  Object* after(uint64_t address) const;
  /// The object that a pointer with this value is taken to come from.
  ObjectId sourceOf(uint64_t pointer);
  /// The object for a variable. One in a frame is at `frameBase`.
  ObjectId of(const trace::Symbol& symbol, uint32_t frameBase);

 private:
  Object& create();

  std::vector<std::unique_ptr<Object>> objects_;
  std::map<uint64_t, Object*> byAddress_;
  std::map<std::tuple<ir::Space, uint64_t, uint64_t, std::string>, ObjectId, std::less<>>
      variables_;
  /// Kernels use a few allocations in turn.
  std::array<Object*, 8> recent_;
  size_t nextRecent_ = 0;
};

}  // namespace ocelot::checkers
