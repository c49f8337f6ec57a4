#include "ocelot/checkers/device_checks.h"

#include <algorithm>

#include "ocelot/analysis/call_graph.h"
#include "ocelot/checkers/race/detector.h"
#include "ocelot/checkers/race/read_only.h"

namespace ocelot::checkers {
namespace {

using hydrazine::SetBits;

bool touchesMbarrier(const Step& step, const trace::Access& access) {
  if (step.role == Role::AsyncCopy)
    return step.signals && access.kind == trace::AccessKind::Atomic &&
           access.bytes == sizeof(uint64_t);
  return step.role == Role::MbarrierInit || step.role == Role::MbarrierArrive ||
         step.role == Role::MbarrierWait || step.role == Role::AsyncArrive;
}

bool isGridBarrier(const Target& target, const trace::Access& access) {
  return !target.owner && target.object->kind == trace::MemoryKind::Internal &&
         access.bytes == sizeof(int32_t);
}

}  // namespace

DeviceChecks::DeviceChecks(Model& model, bool hostPointers)
    : model_(model),
      followsValues_(model.settings.has(Check::Init) || model.settings.has(Check::Sync)),
      followsOrder_(model.settings.has(Check::Race)),
      lockstep_(followsOrder_ && model.settings.lockstep),
      provenance_(model.objects),
      bounds_(model, hostPointers),
      init_(model),
      sync_(model) {}

void DeviceChecks::begin(Launch& launch) {
  launch.operation = &model_.operations.add(*launch.event);
  launch.order = launch.event->order;
  families_.begin(launch, launch.event->parent);
  ordering_.beginLaunch(launch);
  at = {.launch = &launch};
}

void DeviceChecks::end() { dropRepeatedReads(model_, *at.launch); }

void DeviceChecks::beginBlock(const trace::BlockEvent& block) {
  at = {.launch = at.launch, .block = &at.launch->begin(block)};
  sync_.noteProgress();
}

void DeviceChecks::endBlock(const trace::BlockEvent& block) {
  at.launch->end(block);
  at.frame = nullptr;
}

void DeviceChecks::relocate(const trace::InstructionEvent& event) {
  if (!at.block || at.block->hasEnded || !trace::isSameBlock(at.block->index, event.block))
    at.block = &at.launch->blockAt(event.block);
  at.warp = &at.block->warps[event.warp];
  at.depth = event.callers.size();
  at.frame = at.depth == 0 ? &at.warp->kernel : &at.warp->callees[{at.depth, event.function}];
  if (!at.frame->function) {
    at.frame->function = model_.code.functionOf(*at.launch->event->module, event);
    at.frame->tags.resize(at.frame->function->pointers.slotCount);
    at.frame->undefined.resize(event.function->registers.size());
  }
  if (at.depth == 0 && at.function == at.frame->function.get()) return;
  at.function = at.frame->function.get();
  at.caller = model_.code.callerOf(event);
  std::vector<SiteId>& sites = at.function->sites[at.caller];
  sites.resize(at.function->steps.size());
  at.sites = sites.data();
}

/// At a function's first instruction, which a loop may also lead to.
void DeviceChecks::enter() {
  const LaneMask lanes = at.warp->entering & at.event->active;
  if (lanes == 0) return;
  at.warp->entering &= ~lanes;
  provenance_.enter(at, lanes);
  if (followsValues_) init_.enter(at, lanes);
  if (at.depth != 0) passValues(at.event->callers.back(), false, lanes);
}

void DeviceChecks::passValues(const trace::CallSite& call, bool areResults, LaneMask lanes) {
  const trace::FunctionSymbols& symbols = at.function->symbols;
  const auto& formals = areResults ? symbols.results : symbols.parameters;
  const auto actuals =
      call.instruction->at(areResults ? analysis::kCallResults : analysis::kCallArguments);
  for (size_t index = 0; index < std::min(formals.size(), actuals.size()); ++index) {
    const trace::Symbol& formal = symbols.symbols[formals[index]];
    uint64_t to = at.event->frameBase + formal.address;
    uint64_t from = call.frameBase + actuals[index].value;
    if (areResults) std::swap(to, from);
    const uint64_t bytes = std::min<uint64_t>(formal.bytes, actuals[index].id);
    Provenance::copyLocal(*at.warp, lanes, to, from, bytes);
    at.warp->undefinedLocals.copy(to, from, bytes, lanes);
  }
}

void DeviceChecks::attend() {
  if (lockstep_) Ordering::meet(*at.block, *at.warp, kAllLanes);
  switch (at.step->role) {
    case Role::Clock:
      return sync_.noteProgress();
    case Role::Call:
      at.warp->entering |= at.lanes;
      return;
    case Role::Return:
      return passValues(at.event->callers.back(), true, at.lanes);
    case Role::Exit:
      at.warp->alive &= ~at.lanes;
      return sync_.noteProgress();
    case Role::Collective:
      return joinCollective();
    case Role::Barrier:
    case Role::BarrierArrive:
    case Role::ClusterArrive:
    case Role::ClusterWait:
      return arriveAtBarrier();
    default:
      if (followsOrder_) attendToOrder();
  }
}

void DeviceChecks::attendToOrder() {
  if (at.step->role == Role::Fence) Ordering::fence(at);
  if (at.step->role == Role::AsyncCopy) ticket_ = Ordering::issueCopy(at);
  if (at.step->role == Role::AsyncCommit) Ordering::commitCopies(at);
  if (at.step->role == Role::AsyncWait) Ordering::awaitCopies(at);
}

void DeviceChecks::joinCollective() {
  Warp& warp = *at.warp;
  const LaneMask members = sync_.readMembers(at);
  const bool areAllHere = (members & warp.alive & ~at.lanes) == 0;
  if (followsValues_) init_.beforeCollective(at, areAllHere);
  if (areAllHere) return meetMembers(at.lanes, at.lanes);
  warp.meeting |= at.lanes;
  const SiteId site = model_.siteAt(at);
  for (const unsigned lane : SetBits{at.lanes}) warp.meetingSites[lane] = site;
}

/// Each of `lanes` meets those of its members that are `present`.
void DeviceChecks::meetMembers(LaneMask lanes, LaneMask present) {
  while (lanes != 0) {
    const unsigned lane = std::countr_zero(lanes);
    const LaneMask team = (at.warp->members[lane] & present) | laneBit(lane);
    if (followsOrder_) Ordering::meet(*at.block, *at.warp, team);
    at.warp->meeting &= ~team;
    lanes &= ~team;
  }
}

void DeviceChecks::arriveAtBarrier() {
  const Step& step = *at.step;
  const auto number = static_cast<uint32_t>(
      step.selector ? valueOf(*at.event, step.instruction->operands[*step.selector], at.firstLane())
                    : trace::BarrierEvent::kCluster);
  if (step.role != Role::ClusterArrive)
    at.block->arrivals.push_back({number, at.warp->index, at.lanes, model_.siteAt(at), &step});
  if (followsOrder_) Ordering::arrive(at, number);
}

void DeviceChecks::completeBarrier(const trace::BarrierEvent& barrier) {
  Block& block = at.launch->blockAt(barrier.block);
  sync_.complete(block, barrier);
  if (followsOrder_) Ordering::complete(block, barrier);
  std::erase_if(block.arrivals, [&](const Arrival& arrival) {
    return arrival.number == barrier.number && (barrier.warps >> arrival.warp & 1) != 0;
  });
}

void DeviceChecks::finish(const trace::InstructionEvent& event) {
  awaitsEnd_ = false;
  // Other lanes of the warp may have come the same way through other calls.
  if (!event.callers.empty()) at.frame = nullptr;
  moveTo(event);
  if (at.lanes == 0) return;
  if (at.function->pointers.entries[at.index].rule != PointerPlan::Rule::Ignore &&
      at.step->role != Role::Compute) {
    provenance_.transfer(at, std::span(runs_).first(runCount_));
  }
  if (at.step->role == Role::Call) finishCall();
  if (at.step->role == Role::Collective) finishCollective();
  if (at.step->role == Role::ClusterWait && followsOrder_) Ordering::passClusterBarrier(at);
  if (at.step->role == Role::MbarrierWait && followsOrder_) ordering_.passMbarrier(at);
}

void DeviceChecks::finishCollective() {
  meetMembers(at.lanes & at.warp->meeting, at.warp->meeting);
  // A matrix is moved by the warp as a whole, whichever lane names a row.
  if (followsOrder_ && at.step->instruction->does(ir::ReadsMemory | ir::WritesMemory))
    Ordering::meet(*at.block, *at.warp, at.lanes);
}

/// Lanes that have entered no function have made a system call.
void DeviceChecks::finishCall() {
  const LaneMask lanes = at.lanes & at.warp->entering;
  at.warp->entering &= ~lanes;
  if (lanes == 0) return;
  for (const ir::Operand& result : at.step->instruction->at(analysis::kCallResults)) {
    const uint64_t address = at.event->frameBase + result.value;
    Provenance::forgetLocal(*at.warp, lanes, address);
    at.warp->undefinedLocals.define(address, result.id, lanes);
  }
}

void DeviceChecks::access(const trace::InstructionEvent& event,
                          std::span<const trace::Access> accesses) {
  if (accesses.empty()) return;
  // The scheduler executes a collective whose members have come from different places.
  if (event.instruction->does(ir::Collective)) {
    moveTo(event);
    meetMembers(at.lanes & at.warp->meeting, at.warp->meeting);
  }
  if (at.step->readsParameter && !awaitsEnd_) return;
  runCount_ = findRuns(accesses, runs_);
  if (at.step->readsParameter) return;
  const std::span<const Run> runs = std::span(runs_).first(runCount_);
  if (const auto hull = runs.size() > 1 ? hullOf(runs) : std::nullopt) {
    if (const auto target = bounds_.locate(at, *hull))
      return checkAllowed(runs, *hull, *target, accesses);
  }
  for (const Run& run : runs) check(run, accesses);
}

void DeviceChecks::check(const Run& run, std::span<const trace::Access> accesses) {
  const std::optional<Target> target = bounds_.locate(at, run);
  if (!target) {
    hasObjected_ |= bounds_.hasObjected();
    sync_.noteProgress();
    for (const unsigned lane : SetBits{run.count == 1 ? 0 : run.lanes()})
      check(run.only(lane), accesses);
    return;
  }
  checkAllowed({&run, 1}, run, *target, accesses);
}

void DeviceChecks::checkAllowed(std::span<const Run> runs, const Run& hull, const Target& target,
                                std::span<const trace::Access> accesses) {
  if (followsValues_) init_.access(at, runs, hull, target);
  if (!target.shadow) return;
  if (at.step->polls && (target.owner || !target.object->isOpen())) {
    sync_.notePoll(model_.witness(at, hull.first.lane));
  } else {
    sync_.noteProgress();
  }
  if (followsOrder_) checkOrder(runs, target, accesses);
}

void DeviceChecks::checkOrder(std::span<const Run> runs, const Target& target,
                              std::span<const trace::Access> accesses) {
  const Step& step = *at.step;
  const trace::Access& first = runs.front().first;
  if (step.strength != Strength::Weak && isGridBarrier(target, first)) {
    ordering_.observeGridBarrier(at, runs.front());
    ordering_.publish(at, runs);
    return;
  }
  if (step.strength != Strength::Weak) {
    ordering_.observe(at, runs);
    detectRaces(model_, at, runs, target, 0, accesses);
    // The lanes of an atomic also read from one another.
    if (ordering_.publish(at, runs)) ordering_.observe(at, runs);
    return;
  }
  const bool isMbarrier =
      step.role >= Role::AsyncCopy && target.owner && touchesMbarrier(step, first);
  detectRaces(model_, at, runs, target, step.role == Role::AsyncCopy && !isMbarrier ? ticket_ : 0,
              accesses);
  if (isMbarrier) ordering_.touchMbarrier(at, first, *target.owner, ticket_);
}

void DeviceChecks::queue(const trace::QueueEvent& work) {
  families_.add(*at.launch, work,
                Ordering::release(*at.block, *at.warp, laneBit(work.thread % kWarpSize)));
}

void DeviceChecks::fault(const trace::FaultEvent& fault) {
  if (!at.step) return;
  if (fault.kind == trace::FaultEvent::Kind::Deadlock)
    return sync_.reportDeadlock(at, fault.message);
  if (fault.kind != trace::FaultEvent::Kind::Memory || hasObjected_) return;
  const Witness witness = model_.witness(at, at.firstLane());
  model_.findings.report(Kind::InvalidAccess, witness.site, 0, [&] {
    return Finding{
        Kind::InvalidAccess, std::string(fault.message), {model_.describe("executed", witness)}};
  });
}

void DeviceChecks::copy(const trace::CopyEvent& copy) {
  sync_.noteProgress();
  Activity activity{&model_.operations.add(copy), copy.order};
  families_.begin(activity, copy.parent);
  for (uint64_t row = 0; row < copy.rows; ++row) {
    copyRow(activity, copy, copy.destination + row * copy.destinationPitch,
            copy.source == 0 ? 0 : copy.source + row * copy.sourcePitch);
  }
}

/// Goes on for as long as mappings lie side by side.
void DeviceChecks::copyRow(Activity& activity, const trace::CopyEvent& copy, uint64_t to,
                           uint64_t from) {
  const Witness witness{activity.operation->firstBlock};
  for (uint64_t left = copy.bytes; left != 0;) {
    uint64_t bytes = left;
    const auto objectAt = [&](uint64_t address) -> Object* {
      Object* object = model_.objects.holding(address);
      if (!object || (object->isFreed && object->kind == trace::MemoryKind::Registered))
        return nullptr;
      bytes = std::min(bytes, object->address + object->bytes - address);
      if (object->isFreed) bounds_.reportFreed(*object, witness);
      if (!object->isFreed && object->lastUser != activity.operation)
        bounds_.use(activity, *object, witness);
      return object->isFreed ? nullptr : object;
    };
    Object* source = objectAt(from);
    Object* destination = objectAt(to);
    if (source && followsOrder_) detectRaces(model_, activity, copy, {*source, from, bytes});
    if (destination && followsOrder_)
      detectRaces(model_, activity, copy,
                  {*destination, to, bytes, true, reinterpret_cast<const std::byte*>(from)});
    if (followsValues_) init_.copy(destination, to, source, from, bytes);
    to += bytes;
    from += from == 0 ? 0 : bytes;
    left -= bytes;
  }
}

}  // namespace ocelot::checkers
