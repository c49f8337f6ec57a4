#include "ocelot/checkers/memory/bounds.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>

#include "hydrazine/text.h"

namespace ocelot::checkers {
namespace {

using hydrazine::counted;
using ir::Space;

constexpr uint64_t kHostPageBytes = 4096;
/// Lower addresses are taken to be members or elements of a null pointer.
constexpr uint64_t kNullBytes = 65536;
/// An address of unknown source this near an allocation is taken to be meant for it.
constexpr uint64_t kNearBytes = uint64_t{1} << 19;

bool isMapped(uint64_t address) {
  return msync(reinterpret_cast<void*>(address / kHostPageBytes * kHostPageBytes), 1, MS_ASYNC) ==
         0;
}

bool isMisaligned(const Step& step, const trace::Access& access) {
  const bool isNatural =
      step.role == Role::Load || step.role == Role::Store || step.role == Role::Atomic;
  return isNatural && (access.address & (access.bytes - 1)) != 0;
}

}  // namespace

template <typename Explain>
std::nullopt_t Bounds::report(Kind kind, const Cursor& at, const Run& run, const Object* object,
                              Explain explain) {
  if (run.count != 1) return std::nullopt;
  hasObjected_ = true;
  const trace::Access& access = run.first;
  const Witness witness = model_.witness(at, access.lane);
  model_.findings.report(kind, witness.site, 0, [&] {
    const std::string where =
        fmt::format("{} address {:#x}", ir::nameOf(access.space), access.address);
    Finding finding{
        kind,
        fmt::format("{} {}", nameOf(access), explain()),
        {model_.describe(fmt::format("{} at {}", nameOf(access.kind), where), witness)}};
    if (object) model_.addLife(finding.notes, *object);
    return finding;
  });
  return std::nullopt;
}

std::optional<Target> Bounds::locate(const Cursor& at, const Run& run) {
  hasObjected_ = false;
  const trace::Access& access = run.first;
  const PointerPlan::Entry& entry = at.function->pointers.entries[at.index];
  const PointerPlan::Slot slot =
      access.kind == trace::AccessKind::Read ? entry.read : entry.written;
  const PointerTags& tags = at.frame->tags;
  const auto tag = run.count == 1 ? tags.get(slot, access.lane)
                                  : tags.common(slot, run.isHull ? at.lanes : run.lanes());
  if (!tag) return std::nullopt;
  // The mbarrier that a copy signals has an address of its own.
  const bool isSignal = at.step->signals && access.kind == trace::AccessKind::Atomic;
  Object* source = &model_.objects[*tag];
  if (source->space != access.space || isSignal) source = nullptr;

  if (source && !source->holds(access.address, run.bytes())) {
    const uint64_t bytes = source->isDynamic ? at.launch->event->dynamicSharedBytes : source->bytes;
    if (run.bytes() > bytes || access.address - source->address > bytes - run.bytes()) {
      return reportOutside(at, run, *source, bytes);
    }
  }
  if (!run.isHull && isMisaligned(*at.step, access)) {
    const Object* object =
        source || access.space != Space::Global ? source : model_.objects.holding(access.address);
    return report(Kind::Misaligned, at, run, object, [&] {
      return fmt::format("at an address that is not a multiple of {}", access.bytes);
    });
  }
  if (access.space == Space::Global) return locateGlobal(at, run, source);
  if (access.space == Space::Shared) return locateShared(at, run, source);
  if (access.space == Space::Local && access.address + run.bytes() > at.block->localBytes) {
    return report(Kind::OutOfBounds, at, run, nullptr,
                  [] { return "outside the thread's local memory"; });
  }
  return Target{source};
}

std::optional<Target> Bounds::locateGlobal(const Cursor& at, const Run& run, Object* source) {
  Object* object = source ? source : model_.objects.holding(run.first.address);
  if (!object) return reportStray(at, run);
  if (!object->holds(run.first.address, run.bytes()))
    return reportOutside(at, run, *object, object->bytes);
  if (object->isFreed) {
    return report(Kind::UseAfterFree, at, run, object,
                  [&] { return fmt::format("in {} that has been freed", nameOf(*object)); });
  }
  if (object->lastUser != at.launch->operation)
    use(*at.launch, *object, model_.witness(at, run.first.lane));
  return Target{object, &object->shadow, run.first.address - object->address};
}

std::optional<Target> Bounds::locateShared(const Cursor& at, const Run& run, Object* source) {
  const auto& blocks = at.block->cluster->blocks;
  Block* owner =
      run.first.clusterRank < blocks.size() ? blocks[run.first.clusterRank].get() : nullptr;
  if (!owner || run.first.address + run.bytes() > owner->shared.size()) {
    return report(Kind::OutOfBounds, at, run, source, [&] {
      return fmt::format("outside the shared memory of the {}", owner ? "block" : "cluster");
    });
  }
  if (owner->hasEnded) {
    return report(Kind::ExitedBlock, at, run, source, [&] {
      return fmt::format("in the shared memory of block {}, which has exited",
                         trace::describe(owner->index));
    });
  }
  return Target{source, &owner->shadow, run.first.address, owner};
}

std::nullopt_t Bounds::reportOutside(const Cursor& at, const Run& run, const Object& object,
                                     uint64_t bytes) {
  return report(Kind::OutOfBounds, at, run, &object, [&] {
    const auto offset = static_cast<int64_t>(run.first.address - object.address);
    std::string text = fmt::format("at offset {} of {}", offset, nameOf(object));
    if (object.isDynamic)
      text += fmt::format(", of which the launch has asked for {}", counted(bytes, "byte"));
    const Object* other = run.first.space == Space::Global
                              ? model_.objects.holding(run.first.address)
                              : model_.objectAt(at, {}, run.first);
    return other && other != &object && !other->isDynamic
               ? fmt::format("{}, which is in {}", text, nameOf(*other))
               : text;
  });
}

/// For an address that is in no allocation, and whose source is not known.
std::nullopt_t Bounds::reportStray(const Cursor& at, const Run& run) {
  const uint64_t address = run.first.address;
  if (run.count != 1) return std::nullopt;
  if (address < kNullBytes) {
    return report(Kind::InvalidAccess, at, run, nullptr, [] { return "through a null pointer"; });
  }
  const Object* nearest = nullptr;
  uint64_t least = kNearBytes;
  for (const Object* object : {model_.objects.before(address), model_.objects.after(address)}) {
    if (!object || (hostPointers_ && object->kind == trace::MemoryKind::Registered)) continue;
    const uint64_t distance = address < object->address ? object->address - address
                                                        : address - object->address - object->bytes;
    // The host's own variables may lie just beside a registered range.
    if (distance < least &&
        (object->kind != trace::MemoryKind::Registered || distance < run.first.bytes)) {
      nearest = object;
      least = distance;
    }
  }
  if (nearest) return reportOutside(at, run, *nearest, nearest->bytes);
  if (hostPointers_) return std::nullopt;
  if (isMapped(address)) {
    return report(Kind::HostPointer, at, run, nullptr,
                  [] { return "in host memory that is not pinned, registered or managed"; });
  }
  return report(Kind::InvalidAccess, at, run, nullptr, [] { return "outside every allocation"; });
}

void Bounds::use(const Activity& activity, Object& object, const Witness& witness) {
  object.lastUser = activity.operation;
  std::erase_if(object.users, [&](const Witness& user) {
    return activity.order.follows(model_.operations.holding(user.block).point);
  });
  object.users.push_back(witness);
  if (object.allocation.point && !activity.order.follows(*object.allocation.point)) {
    reportUnordered(Kind::UseBeforeAllocation, object, witness,
                    "that may not have been allocated yet");
  }
}

void Bounds::allocateInStream(const trace::StreamMemoryEvent& memory) {
  Object* object = model_.objects.holding(memory.address);
  if (!object) return;
  object->allocation.point = memory.order.point;
  // A graph gives the same memory out again.
  if (object->isFreed || std::ranges::all_of(object->users, [&](const Witness& user) {
        return memory.order.follows(model_.operations.holding(user.block).point);
      })) {
    return Objects::renew(*object);
  }
  for (const Witness& user : object->users) {
    reportUnordered(Kind::UseBeforeAllocation, *object, user,
                    "that may not have been allocated yet");
  }
}

void Bounds::freeInStream(const trace::StreamMemoryEvent& memory) {
  Object* object = model_.objects.holding(memory.address);
  if (!object) return;
  const std::vector<Witness> users = std::move(object->users);
  Objects::retire(*object);
  // Without a stream, the host has waited for all work.
  if (memory.order.point.stream == 0) return;
  object->release.point = memory.order.point;
  for (const Witness& user : users) {
    if (memory.order.follows(model_.operations.holding(user.block).point)) continue;
    reportUnordered(Kind::UseAfterFree, *object, user, "that another stream frees without waiting");
  }
}

void Bounds::reportFreed(const Object& object, const Witness& witness) {
  reportUnordered(Kind::UseAfterFree, object, witness, "that has been freed");
}

void Bounds::reportUnordered(Kind kind, const Object& object, const Witness& witness,
                             std::string_view relation) {
  model_.findings.report(kind, witness.site, object.allocation.stack, [&] {
    Finding finding{kind,
                    fmt::format("use of {} {}", nameOf(object), relation),
                    {model_.describe("used", witness)}};
    model_.addLife(finding.notes, object);
    // Copies and fills have no place in the source, so the allocation's tells them apart.
    if (witness.site == 0) finding.distinctNotes = finding.notes.size();
    return finding;
  });
}

}  // namespace ocelot::checkers
