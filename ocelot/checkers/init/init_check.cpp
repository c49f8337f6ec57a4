#include "ocelot/checkers/init/init_check.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "ocelot/checkers/init/propagation.h"

namespace ocelot::checkers {
namespace {

using hydrazine::lowBits;
using hydrazine::SetBits;
using ir::Space;
using trace::AccessKind;

constexpr unsigned kMostBytes = UndefinedBytes::kLineBytes;
/// Runs that lie further apart are quicker looked at one by one.
constexpr uint64_t kMostScanned = 2048;

/// From one bit for each byte to eight.
uint64_t bitsOfBytes(uint64_t bytes) {
  uint64_t bits = 0;
  for (const unsigned byte : SetBits{static_cast<uint8_t>(bytes)})
    bits |= uint64_t{0xff} << 8 * byte;
  return bits;
}

/// A byte with any defined bit counts as defined, so that bit fields can be set one by one.
uint64_t bytesOfBits(uint64_t bits) {
  uint64_t bytes = 0;
  for (unsigned byte = 0; byte < sizeof bits; ++byte)
    bytes |= uint64_t{(bits >> 8 * byte & 0xff) == 0xff} << byte;
  return bytes;
}

bool isFollowed(const Target& target) {
  return target.shadow && (target.owner || !target.object->isOpen());
}

}  // namespace

void InitCheck::enter(const Cursor& at, LaneMask lanes) {
  UndefinedRegisters& undefined = at.frame->undefined;
  undefined.defineAll(lanes);
  const Function& function = *at.function;
  if (!function.init.unset.empty()) {
    const OriginId origin = intern(
        {.cause = Origin::Cause::Register, .reader = model_.witness(at, std::countr_zero(lanes))});
    for (const ir::RegisterId id : function.init.unset) {
      const Undefined value{bitsOf(at, id), origin};
      for (const unsigned lane : SetBits{lanes}) undefined.set(id, lane, value);
    }
  }
  for (const trace::Symbol& symbol : function.symbols.symbols) {
    if (symbol.isInFrame)
      at.warp->undefinedLocals.undefine(at.event->frameBase + symbol.address, symbol.bytes, lanes);
  }
}

void InitCheck::useUndefined(const Cursor& at) {
  const ir::Instruction& instruction = *at.step->instruction;
  if (instruction.guard)
    demand(at, instruction.guard->predicate, at.event->active, Kind::UndefinedBranch);
  const bool jumps = at.step->role == Role::Branch || at.step->role == Role::Call;
  // Programs prefetch past the end of their data, and nothing comes of it.
  const bool accesses = instruction.does(ir::ReadsMemory | ir::WritesMemory);
  for (const ir::Operand& operand : instruction.operands) {
    if (!operand.isRegister() || operand.written || !(jumps || (accesses && operand.address)))
      continue;
    demand(at, operand.id, at.lanes, jumps ? Kind::UndefinedBranch : Kind::UndefinedAddress);
  }
  LaneMask lanes = 0;
  for (const ir::RegisterId source : at.step->sources) lanes |= at.frame->undefined.lanes(source);
  if ((lanes & at.lanes) != 0) return propagate(at, lanes & at.lanes);
  for (const ir::RegisterId result : at.step->results) at.frame->undefined.define(result, at.lanes);
}

void InitCheck::demand(const Cursor& at, ir::RegisterId id, LaneMask lanes, Kind kind) {
  UndefinedRegisters& undefined = at.frame->undefined;
  for (const unsigned lane : SetBits{undefined.lanes(id) & lanes}) {
    report(at, lane, undefined.get(id, lane).origin, kind,
           kind == Kind::UndefinedBranch ? "decides a branch" : "decides an address");
  }
  undefined.define(id, lanes);
}

void InitCheck::report(const Cursor& at, unsigned lane, OriginId id, Kind kind,
                       std::string_view use) {
  const Origin& origin = origins_[id];
  if (origin.cause == Origin::Cause::Shuffle) kind = Kind::AbsentLane;
  const Witness witness = model_.witness(at, lane);
  model_.findings.report(kind, witness.site, id, [&] {
    Finding finding{.kind = kind, .notes = {model_.describe("used", witness)}, .distinctNotes = 2};
    const Object& object = model_.objects[origin.object];
    if (origin.cause == Origin::Cause::Shuffle) {
      finding.message = fmt::format("a value shuffled from a lane that took no part {}", use);
      finding.notes.push_back(model_.describe("first shuffled", origin.reader));
    } else if (origin.cause == Origin::Cause::Register) {
      finding.message = fmt::format("a variable that was never set {}", use);
      finding.notes.push_back(
          model_.describe("it belongs to this function, first entered", origin.reader));
    } else {
      const std::string source = origin.object != kNoObject
                                     ? nameOf(object)
                                     : fmt::format("{} memory", ir::nameOf(origin.space));
      finding.message = fmt::format("an undefined value from {} {}", source, use);
      finding.notes.push_back(
          origin.reader.block != 0
              ? model_.describe("first read before anything wrote it", origin.reader)
              : Note{"copied before anything wrote it"});
      if (origin.object != kNoObject) model_.addLife(finding.notes, object);
    }
    return finding;
  });
}

void InitCheck::beforeCollective(const Cursor& at, bool areAllHere) {
  before(at);
  if (!areAllHere) {
    for (const ir::RegisterId result : at.step->results)
      at.frame->undefined.define(result, at.lanes);
    return;
  }
  const auto& members = at.warp->members;
  const auto isEveryone = [](LaneMask lanes) { return lanes == kAllLanes; };
  if (at.function->init.entries[at.index].rule != InitPlan::Rule::Shuffle ||
      (isEveryone(at.lanes) && std::ranges::all_of(members, isEveryone)))
    return;
  const ir::Operand& result = at.step->instruction->operands.front();
  if (!result.isRegister()) return;
  for (const unsigned lane : SetBits{lanesReadingOutside(at)}) {
    const OriginId origin =
        intern({.cause = Origin::Cause::Shuffle, .reader = model_.witness(at, lane)});
    at.frame->undefined.set(result.id, lane, {bitsOf(at, result.id), origin});
  }
}

void InitCheck::access(const Cursor& at, std::span<const Run> runs, const Run& hull,
                       const Target& target) {
  if (at.step->role == Role::AsyncCopy) return copyAsynchronously(at, hull, target);
  const AccessKind kind = hull.first.kind;
  const bool writes = kind == AccessKind::Write || at.step->overwrites;
  const bool reads = kind != AccessKind::Write && !at.step->results.empty();
  const bool mayBeUndefined =
      hull.first.space == Space::Local ||
      (target.shadow &&
       ((runs.size() > 1 && hull.bytes() > kMostScanned && !target.shadow->undefined.none()) ||
        target.shadow->undefined.any(target.offset, hull.bytes())));
  if (!mayBeUndefined && (!writes || at.frame->undefined.empty())) return;
  for (const Run& run : runs) {
    const Target own = target.advanced(run.first.address - hull.first.address);
    if (reads) read(at, run, own);
    if (writes) write(at, run, own);
  }
}

void InitCheck::read(const Cursor& at, const Run& run, const Target& target) {
  const Role role = at.step->role;
  LaneMask lanes = run.lanes();
  if (run.first.space == Space::Local) {
    lanes &= at.warp->undefinedLocals.lanesWithAny(run.first.address, run.bytes());
  } else if (!target.shadow || !target.shadow->undefined.any(target.offset, run.bytes())) {
    return;
  }
  // The elements of a matrix go to other lanes than those that name them.
  if (role != Role::Load && role != Role::Atomic && role != Role::OtherAccess) return;
  const ir::Instruction& instruction = *at.step->instruction;
  const unsigned elementBytes = ir::bytesOf(instruction.type());
  for (const unsigned lane : SetBits{lanes}) {
    const Undefined bytes = fetch(at, run.only(lane).first, target.advanced(run.offsetOf(lane)));
    for (unsigned offset = 0; const ir::Operand& result : instruction.at(0)) {
      // A texel is converted, and one with a defined byte may be all that is wanted of it.
      const uint64_t bits =
          role != Role::OtherAccess ? bitsOfBytes(bytes.bits >> offset & lowBits(elementBytes))
          : bytes.bits == lowBits(run.first.bytes) && !result.paired ? ~uint64_t{0}
                                                                     : 0;
      if (result.isRegister() && bits != 0)
        at.frame->undefined.set(result.id, lane, {bits & bitsOf(at, result.id), bytes.origin});
      offset += role != Role::OtherAccess ? elementBytes : 0;
    }
  }
}

Undefined InitCheck::fetch(const Cursor& at, const trace::Access& access, const Target& target) {
  const unsigned bytes = std::min(access.bytes, kMostBytes);
  Undefined value = target.shadow
                        ? target.shadow->undefined.get(target.offset, bytes)
                        : at.warp->undefinedLocals.get(access.address, bytes, access.lane);
  if (value.bits == 0 || value.origin != 0) return value;
  const Object* object = model_.objectAt(at, target, access);
  return {value.bits, intern({.space = access.space,
                              .object = object ? object->id : kNoObject,
                              .reader = model_.witness(at, access.lane)})};
}

void InitCheck::write(const Cursor& at, const Run& run, const Target& target) {
  const UndefinedRegisters& undefined = at.frame->undefined;
  LaneMask tainted = 0;
  if (!undefined.empty() && at.step->role == Role::Store) {
    for (const ir::RegisterId source : at.step->sources)
      tainted |= undefined.lanes(source) & run.lanes();
  }
  if (target.shadow) {
    target.shadow->undefined.define(target.offset, run.bytes());
  } else if (run.first.space == Space::Local && run.isUniform) {
    at.warp->undefinedLocals.define(run.first.address, run.bytes(), run.lanes());
  } else if (run.first.space == Space::Local) {
    tainted = run.lanes();
  }
  for (const unsigned lane : SetBits{tainted})
    writeLane(at, run.only(lane).first, target.advanced(run.offsetOf(lane)));
}

void InitCheck::writeLane(const Cursor& at, const trace::Access& access, const Target& target) {
  const ir::Instruction& instruction = *at.step->instruction;
  const unsigned elementBytes = ir::bytesOf(instruction.type());
  Undefined value;
  for (unsigned offset = 0; const ir::Operand& source : instruction.at(1)) {
    const bool isValue = at.step->role == Role::Store && source.isRegister();
    const Undefined element =
        isValue ? at.frame->undefined.get(source.id, access.lane) : Undefined{};
    if (const uint64_t bytes = bytesOfBits(element.bits) & lowBits(elementBytes); bytes != 0) {
      value = {value.bits | bytes << offset, element.origin};
    }
    offset += elementBytes;
  }
  if (access.space == Space::Local)
    return at.warp->undefinedLocals.set(access.address, access.bytes, access.lane, value);
  if (access.space == Space::Global && origins_[value.origin].cause == Origin::Cause::Shuffle) {
    return report(at, access.lane, value.origin, Kind::AbsentLane, "is stored in global memory");
  }
  if (isFollowed(target)) target.shadow->undefined.set(target.offset, access.bytes, value);
}

/// Such copies report one lane at a time: its source, if it has one, and then its destinations.
void InitCheck::copyAsynchronously(const Cursor& at, const Run& run, const Target& target) {
  if (run.first.kind == AccessKind::Read) {
    const bool matters = target.shadow && target.shadow->undefined.any(target.offset, run.bytes());
    copySource_ = matters ? CopySource{target, run.first} : CopySource{};
  }
  if (run.first.kind != AccessKind::Write || !isFollowed(target)) return;
  target.shadow->undefined.define(target.offset, run.bytes());
  CopySource source = std::exchange(copySource_, {});
  const uint32_t bytes =
      source.access.lane == run.first.lane ? std::min(source.access.bytes, run.first.bytes) : 0;
  for (uint32_t done = 0; done < bytes; done += kMostBytes, source.target.offset += kMostBytes) {
    source.access.bytes = std::min(bytes - done, kMostBytes);
    target.shadow->undefined.set(target.offset + done, source.access.bytes,
                                 fetch(at, source.access, source.target));
  }
}

void InitCheck::copy(Object* to, uint64_t toAddress, const Object* from, uint64_t fromAddress,
                     uint64_t bytes) {
  if (!to || to->isOpen()) return;
  const uint64_t toOffset = toAddress - to->address;
  const uint64_t fromOffset = from ? fromAddress - from->address : 0;
  if (!from || !from->shadow.undefined.any(fromOffset, bytes))
    return to->shadow.undefined.define(toOffset, bytes);
  const OriginId unwritten = intern({.object = from->id});
  for (uint64_t done = 0; done < bytes; done += kMostBytes) {
    const auto part = static_cast<unsigned>(std::min<uint64_t>(bytes - done, kMostBytes));
    const Undefined value = from->shadow.undefined.get(fromOffset + done, part);
    to->shadow.undefined.set(toOffset + done, part,
                             {value.bits, value.origin != 0 ? value.origin : unwritten});
  }
}

OriginId InitCheck::intern(const Origin& origin) {
  const auto [entry, isNew] =
      originIds_.try_emplace({origin.cause, origin.object, origin.reader.site}, origins_.size());
  if (isNew) origins_.push_back(origin);
  return entry->second;
}

}  // namespace ocelot::checkers
