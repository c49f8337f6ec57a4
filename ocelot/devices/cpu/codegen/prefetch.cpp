#include "ocelot/devices/cpu/codegen/prefetch.h"

#include <llvm/IR/PatternMatch.h>

#include "ocelot/devices/cpu/plan/access.h"

namespace ocelot::cpu {
namespace {

void prefetch(Builder& b, Value* address) {
  b.CreateIntrinsic(llvm::Intrinsic::prefetch, {b.getPtrTy()},
                    {address, b.getInt32(0), b.getInt32(3), b.getInt32(1)});
}

/// The lines of a whole group, `distance` bytes on.
void prefetchLanes(Builder& b, const Place& place, Value* distance) {
  Value* ahead = b.CreatePtrAdd(place.base, distance);
  for (int64_t line = 0; line < place.stride * b.lanes; line += kCacheLine) {
    prefetch(b, b.at(ahead, line));
  }
}

/// A strided loop moves on by the same distance in each turn. Returns whether the access is in one.
bool forNextTurns(Step& step, const Place& place) {
  const Plan& plan = step.e.plan;
  if (!plan.lockstep) return false;
  const auto& streams = plan.lockstep->streams;
  const auto found = std::ranges::find(streams, &step.instruction);
  if (found == streams.end()) return false;

  Builder& b = step.b;
  Value* slot = b.at(step.e.arguments.frame,
                     plan.frame.streamsOffset + (found - streams.begin()) * sizeof(uint64_t));
  Value* address = b.CreatePtrToInt(place.base, b.getInt64Ty());
  Value* distance = b.CreateSub(address, b.CreateLoad(b.getInt64Ty(), slot));
  b.CreateStore(address, slot);
  const int64_t turns = plan.lockstep->blocksTogether > 1 ? 1 : 2;
  Value* ahead = b.CreateMul(distance, b.getInt64(turns));
  prefetchLanes(b, place, ahead);
  // A row of a tile may end in one more line, which no neighbouring group fetches.
  const auto& block = plan.variant.block;
  if (block && block->count() > block->x && plan.lockstep->blocksTogether == 1) {
    prefetch(b, b.at(b.CreatePtrAdd(place.base, ahead), place.stride * b.lanes - 1));
  }
  return true;
}

/// A block reads its part of an array in a burst, and often as a tile of a few cache lines in each
/// row. The processor sees no stream in that, so each block fetches for one that comes soon after.
void forNextBlocks(Step& step, const Place& place) {
  constexpr int64_t kBlocksAhead = 2;
  const Plan& plan = step.e.plan;
  const int64_t slope = plan.slopes.of(step.instruction).value_or(0);
  const bool isWide = plan.lockstep && plan.lockstep->blocksTogether > 1;
  if (slope == 0 || isWide) return;
  prefetchLanes(step.b, place, step.b.getInt64(kBlocksAhead * slope));
}

/// A thread on its own that reads `x[indices[k]]` waits for each element, if its loop is too short
/// for the processor to run ahead in. Later turns, or later threads, will read the next indices.
void forNextIndices(Step& step) {
  using namespace llvm::PatternMatch;
  constexpr uint64_t kBytesAhead = 128;
  const Access access = *Access::of(step.instruction);
  // Elsewhere there is no slack to read ahead into.
  if (step.e.plan.variant.globalMemory != GlobalMemory::DeviceRange) return;

  Value* array = nullptr;
  Value* wide = nullptr;
  Value* scale = nullptr;
  Value* address = step.e.read(*access.address).value;
  if (!match(address, m_c_Add(m_Value(array), m_Mul(m_Value(wide), m_Value(scale))))) return;
  const auto* extension = llvm::dyn_cast<llvm::CastInst>(wide);
  auto* index = extension ? llvm::dyn_cast<llvm::LoadInst>(extension->getOperand(0)) : nullptr;
  // Only an address in global memory is made from an integer.
  auto isGlobal = m_IntToPtr(m_Value());
  if (!index || index->isVolatile() ||
      !match(index->getPointerOperand(),
             m_CombineOr(isGlobal, m_PtrAdd(isGlobal, m_ConstantInt())))) {
    return;
  }
  Builder& b = step.b;
  Value* later = b.CreateAlignedLoad(
      index->getType(), b.at(index->getPointerOperand(), kBytesAhead), index->getAlign());
  Value* offset = b.CreateMul(b.CreateCast(extension->getOpcode(), later, wide->getType()), scale);
  prefetch(b,
           b.at(b.CreateIntToPtr(b.CreateAdd(array, offset), b.getPtrTy()), access.displacement));
}

}  // namespace

void prefetchAhead(Step& step, const Place& place) {
  if (place.index || !Access::of(step.instruction)->mayBeGlobal()) return;
  if (step.b.lanes == 1) return forNextIndices(step);
  if (place.stride > 0 && !forNextTurns(step, place)) forNextBlocks(step, place);
}

}  // namespace ocelot::cpu
