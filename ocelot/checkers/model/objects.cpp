#include "ocelot/checkers/model/objects.h"

namespace ocelot::checkers {

using trace::MemoryKind;

Objects::Objects() {
  // These stand for `kNoObject` and `kAnyObject`, and hold no address of any space.
  while (end() <= kAnyObject) create().space = ir::Space::Generic;
  recent_.fill(objects_.front().get());
}

Object& Objects::create() {
  Object& object = *objects_.emplace_back(std::make_unique<Object>());
  object.id = objects_.size() - 1;
  return object;
}

Object& Objects::add(const trace::AllocationEvent& allocation) {
  const uint64_t end = allocation.address + std::max<uint64_t>(allocation.bytes, 1);
  for (Object* old = before(end - 1); old && (old->address == allocation.address ||
                                              old->address + old->bytes > allocation.address);
       old = before(end - 1)) {
    byAddress_.erase(old->address);
  }
  recent_.fill(objects_.front().get());

  Object& object = create();
  object.kind = allocation.kind;
  object.address = allocation.address;
  object.bytes = allocation.bytes;
  object.name = allocation.name;
  renew(object);
  byAddress_[object.address] = &object;
  return object;
}

void Objects::renew(Object& object) {
  object.isFreed = false;
  object.release = {};
  object.shadow.history.reset(object.bytes);
  object.shadow.reads = {};
  object.shadow.undefined.reset(
      object.bytes, object.kind == MemoryKind::Device || object.kind == MemoryKind::Heap);
}

void Objects::retire(Object& object) {
  object.isFreed = true;
  object.lastUser = nullptr;
  object.users = std::vector<Witness>();
  object.shadow = {};
}

Object* Objects::holding(uint64_t address) {
  for (Object* object : recent_) {
    if (address - object->address < object->bytes) return object;
  }
  Object* object = before(address);
  if (!object || !object->holds(address, 1)) return nullptr;
  return recent_[nextRecent_++ % recent_.size()] = object;
}

Object* Objects::before(uint64_t address) const {
  const auto next = byAddress_.upper_bound(address);
  return next == byAddress_.begin() ? nullptr : std::prev(next)->second;
}

Object* Objects::after(uint64_t address) const {
  const auto next = byAddress_.upper_bound(address);
  return next == byAddress_.end() ? nullptr : next->second;
}

ObjectId Objects::sourceOf(uint64_t pointer) {
  if (byAddress_.empty() || pointer < byAddress_.begin()->first) return kNoObject;
  const Object* object = holding(pointer);
  const Object* ending = object && object->address != pointer ? nullptr : holding(pointer - 1);
  if (object && ending) return kNoObject;
  object = object ? object : ending;
  return object && !object->mayJoinNeighbours() ? object->id : kNoObject;
}

ObjectId Objects::of(const trace::Symbol& symbol, uint32_t frameBase) {
  if (symbol.space == ir::Space::Global) {
    const Object* object = holding(symbol.address);
    return object ? object->id : kNoObject;
  }
  const uint64_t address = symbol.address + (symbol.isInFrame ? frameBase : 0);
  const auto known = variables_.find(std::tie(symbol.space, address, symbol.bytes, symbol.name));
  if (known != variables_.end()) return known->second;
  Object& object = create();
  object.space = symbol.space;
  object.isDynamic = symbol.isDynamic;
  object.address = address;
  object.bytes = symbol.bytes;
  object.name = symbol.name;
  return variables_[{symbol.space, address, symbol.bytes, symbol.name}] = object.id;
}

}  // namespace ocelot::checkers
