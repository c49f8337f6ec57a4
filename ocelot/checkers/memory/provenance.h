#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "ocelot/checkers/model/model.h"

namespace ocelot::checkers {

/// Follows each pointer from the object that it was made for, through arithmetic and memory. A
/// pointer that the host has supplied belongs to the allocation that it points into.
class Provenance {
 public:
  using Rule = PointerPlan::Rule;

  explicit Provenance(Objects& objects) : objects_(objects) {}

  /// Lanes start a function, whose frame is at `at.event->frameBase`.
  void enter(const Cursor& at, LaneMask lanes);

  /// Before an instruction that touches no memory.
  static void compute(const Cursor& at, const PointerPlan::Entry& entry) {
    PointerTags& tags = at.frame->tags;
    const auto a = tags.common(entry.a, at.lanes);
    const auto b = tags.common(entry.b, at.lanes);
    if (a && b && entry.rule != Rule::Clear && (entry.rule != Rule::Select || a == b)) {
      tags.set(entry.result, at.lanes, combine(entry.rule, *a, *b));
    } else {
      computeEach(at, entry);
    }
  }

  /// After an instruction that has touched memory, with its accesses.
  void transfer(const Cursor& at, std::span<const Run> runs);
  /// Between a caller's and a callee's local memory.
  static void copyLocal(Warp& warp, LaneMask lanes, uint64_t to, uint64_t from, uint64_t bytes);
  static void forgetLocal(Warp& warp, LaneMask lanes, uint64_t address);

 private:
  static ObjectId combine(Rule rule, ObjectId a, ObjectId b) {
    if (b == kNoObject || rule == Rule::Select) return a;
    if (rule == Rule::Sum) return a == kNoObject ? b : kAnyObject;
    if (rule == Rule::Difference) return a == b && a != kAnyObject ? kNoObject : kAnyObject;
    return b == kAnyObject ? kAnyObject : a;
  }
  static void computeEach(const Cursor& at, const PointerPlan::Entry& entry);

  /// These move one element of a run, at `offset` in each lane's access.
  void load(const Cursor& at, const Run& run, const ir::Operand& result, uint64_t offset);
  void store(const Cursor& at, const Run& run, const ir::Operand& source, uint64_t offset);
  ObjectId sourceOf(const Cursor& at, const trace::Access& access, uint64_t value);
  bool isPlain(const StoredPointer& pointer) const;

  Objects& objects_;
  /// The pointers in global and shared memory whose value alone would mislead, by address. Blocks
  /// share their entries, which is harmless: equal pointers to shared memory mean the same.
  boost::unordered_flat_map<uint64_t, StoredPointer> exceptions_;
};

}  // namespace ocelot::checkers
