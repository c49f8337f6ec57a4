#include "ocelot/checkers/memory/provenance.h"

#include <algorithm>

namespace ocelot::checkers {
namespace {

using hydrazine::SetBits;
using ir::Space;

constexpr uint64_t kPointerBytes = sizeof(uint64_t);

trace::Access elementOf(const Run& run, unsigned lane, uint64_t offset) {
  trace::Access access = run.only(lane).first;
  access.address += offset;
  return access;
}

}  // namespace

void Provenance::enter(const Cursor& at, LaneMask lanes) {
  Function& function = *at.function;
  const auto& symbols = function.symbols.symbols;
  const uint32_t frameBase = at.event->frameBase;
  for (size_t index = function.objects.size(); index < symbols.size(); ++index) {
    function.objects.push_back(objects_.of(symbols[index], frameBase));
  }
  for (size_t index = 0; index < symbols.size(); ++index) {
    const trace::Symbol& symbol = symbols[index];
    ObjectId& object = function.objects[index];
    if (symbol.isInFrame && objects_[object].address != frameBase + symbol.address) {
      object = objects_.of(symbol, frameBase);
    }
    at.frame->tags.set(PointerPlan::kFirstSymbol + index, lanes, object);
  }
}

void Provenance::computeEach(const Cursor& at, const PointerPlan::Entry& entry) {
  PointerTags& tags = at.frame->tags;
  if (entry.rule == Rule::Clear) {
    for (const ir::RegisterId result : at.step->results) {
      tags.set(at.function->pointers.slots[result], at.lanes, kNoObject);
    }
    return;
  }
  for (const unsigned lane : SetBits{at.lanes}) {
    const bool takesB = entry.rule == Rule::Select &&
                        valueOf(*at.event, at.step->instruction->operands[3], lane) == 0;
    const ObjectId b = tags.get(entry.b, lane);
    tags.set(entry.result, laneBit(lane),
             takesB ? b : combine(entry.rule, tags.get(entry.a, lane), b));
  }
}

void Provenance::transfer(const Cursor& at, std::span<const Run> runs) {
  const PointerPlan& plan = at.function->pointers;
  const Rule rule = plan.entries[at.index].rule;
  if (rule == Rule::Clear) return computeEach(at, plan.entries[at.index]);
  uint64_t offset = 0;
  for (const ir::Operand& element : at.step->instruction->at(rule == Rule::Load ? 0 : 1)) {
    if (element.isRegister() && plan.slots[element.id] != 0) {
      for (const Run& run : runs) {
        rule == Rule::Load ? load(at, run, element, offset) : store(at, run, element, offset);
      }
    }
    offset += kPointerBytes;
  }
}

void Provenance::load(const Cursor& at, const Run& run, const ir::Operand& result,
                      uint64_t offset) {
  const PointerPlan::Slot slot = at.function->pointers.slots[result.id];
  const auto* values = static_cast<const uint64_t*>(at.event->registers->lanes(result.id));
  if (run.isUniform && run.first.space != Space::Local && at.step->role == Role::Load) {
    const unsigned lane = run.first.lane;
    return at.frame->tags.set(slot, run.lanes(),
                              sourceOf(at, elementOf(run, lane, offset), values[lane]));
  }
  for (const unsigned lane : SetBits{run.lanes()}) {
    at.frame->tags.set(slot, laneBit(lane),
                       sourceOf(at, elementOf(run, lane, offset), values[lane]));
  }
}

ObjectId Provenance::sourceOf(const Cursor& at, const trace::Access& access, uint64_t value) {
  if (value == 0) return kNoObject;
  const StoredPointer* stored = nullptr;
  if (access.space == Space::Local) {
    stored = &at.warp->localPointers.at(access.address, access.lane);
  } else if (!exceptions_.empty() &&
             (access.space == Space::Global || access.space == Space::Shared)) {
    const auto found = exceptions_.find(access.address);
    if (found != exceptions_.end()) stored = &found->second;
  }
  return stored && stored->value == value ? stored->object : objects_.sourceOf(value);
}

void Provenance::store(const Cursor& at, const Run& run, const ir::Operand& source,
                       uint64_t offset) {
  const auto* values = static_cast<const uint64_t*>(at.event->registers->lanes(source.id));
  for (const unsigned lane : SetBits{run.lanes()}) {
    const trace::Access access = elementOf(run, lane, offset);
    const StoredPointer pointer{values[lane],
                                at.frame->tags.get(at.function->pointers.slots[source.id], lane)};
    if (access.space == Space::Local) {
      at.warp->localPointers.at(access.address, lane) = pointer;
    } else if (pointer.object > kAnyObject && !isPlain(pointer)) {
      exceptions_[access.address] = pointer;
    } else if (!exceptions_.empty()) {
      exceptions_.erase(access.address);
    }
  }
}

/// A pointer within its allocation belongs to whatever is allocated there when it is loaded.
bool Provenance::isPlain(const StoredPointer& pointer) const {
  const Object& object = objects_[pointer.object];
  return object.space == Space::Global && object.holds(pointer.value, 1);
}

void Provenance::copyLocal(Warp& warp, LaneMask lanes, uint64_t to, uint64_t from, uint64_t bytes) {
  for (uint64_t offset = 0; offset + kPointerBytes <= bytes; offset += kPointerBytes) {
    for (const unsigned lane : SetBits{lanes}) {
      const StoredPointer pointer = warp.localPointers.at(from + offset, lane);
      warp.localPointers.at(to + offset, lane) = pointer;
    }
  }
}

void Provenance::forgetLocal(Warp& warp, LaneMask lanes, uint64_t address) {
  for (const unsigned lane : SetBits{lanes}) warp.localPointers.at(address, lane) = {};
}

}  // namespace ocelot::checkers
