#include "ocelot/devices/cpu/codegen/address.h"

#include "ocelot/devices/cpu/codegen/line.h"
#include "ocelot/devices/cpu/plan/access.h"
#include "ocelot/executive/address_map.h"
#include "ocelot/executive/layout.h"

namespace ocelot::cpu {
namespace {

using analysis::Shape;
using executive::Block;
using ir::Space;

/// If one lane of a group is in bounds and all lie within this many bytes, all are in the slack.
constexpr int64_t kLongestSpan = executive::kAllocationSlack / 2;
/// The largest scale or stride that keeps every lane within the guard zones of the device range.
constexpr int64_t kLargestScale = executive::kDeviceGuardBytes >> 32;
constexpr int64_t kLargestStride = int64_t{1} << 30;
/// Of the constant window, what compiled code lets through; the rest of it is not mapped.
constexpr uint32_t kConstantBytes = uint32_t{1} << 30;
/// How many instructions one bounds check looks ahead.
constexpr size_t kLookAhead = 512;

/// The host memory behind an address.
struct Located {
  Place place;
  /// Whether `place` may be used; if not, the host makes the access or finds its fault.
  Value* isUsable = nullptr;
};

class Locator {
 public:
  Locator(Step& step, const Access& access)
      : step_(step), e_(step.e), b_(step.b), access_(access) {}

  Located global() {
    const Lanes address = e_.read(*access_.address);
    const Shape& shape = address.shape;
    if (shape.isAffine() && isRegular(shape.stride)) return affineGlobal(address);
    if (shape.isIndexed() && shape.scale % access_.bytes == 0) {
      // Both factors are limited first, so that their product cannot overflow.
      if (shape.affineIndex && isRegular(shape.scale) && std::abs(shape.stride) < (1 << 24) &&
          isRegular(shape.stride * shape.scale)) {
        return steppedGlobal(address);
      }
      if (shape.scale != 0 && shape.scale <= kLargestScale && shape.scale >= -kLargestScale) {
        return indexedGlobal(address);
      }
    }
    Value* addresses = displaced(b_.toVector(address));
    if (isCovered()) return {{.index = addresses}, b_.getTrue()};
    return {{.index = addresses},
            b_.CreateNot(b_.any(b_.CreateNot(isDeviceAddress(addresses)), e_.mask()))};
  }

  /// Shared, constant or parameter memory: `limit` bytes from `base`.
  Located arena(Value* base, Value* limit) {
    const Lanes address = b_.truncate(e_.read(*access_.address), 32);
    const Shape& shape = address.shape;
    Place place{.isExclusive = access_.space == Space::Shared};
    if (shape.isAffine() && isRegular(shape.stride) && isShort(shape.stride)) {
      requireWithin(address, limit);
      place.base =
          b_.CreatePtrAdd(base, displaced(b_.convert(address.value, b_.getInt64Ty(), true)));
      place.stride = shape.stride;
      place.isAllReadable = true;
    } else if (shape.isAffine() && isRegular(shape.stride) &&
               (e_.mask() == b_.allLanes() || idleLanesStayInSlack(shape.stride))) {
      place.base = b_.CreatePtrAdd(base, checkedLaneZero(address, limit));
      place.stride = shape.stride;
      place.isAllReadable = true;
    } else {
      place.base = base;
      place.index = checkedOffsets(address, limit);
      place.isShared = access_.space == Space::Shared;
      if (access_.space == Space::Const) guessTable(place);
    }
    return {place, b_.getTrue()};
  }

  /// The place of an access whose lanes are probably `stride` apart. It is usable if they are.
  std::optional<Located> guessedGlobal(int64_t stride) {
    Lanes address = e_.read(*access_.address);
    Shape& shape = address.shape;
    if (!shape.isIndexed()) {
      const Line line = fitLine(b_, address.value, stride, e_.mask());
      Value* start = displaced(line.start);
      return Located{
          {.base = pointerTo(start), .stride = stride, .isAllReadable = hasSlack(stride)},
          b_.CreateAnd(line.fits, isDeviceAddress(start))};
    }
    if (shape.scale == 0 || !isRegular(shape.scale) || stride % shape.scale != 0) return {};
    const Line line = fitLine(b_, address.extra, stride / shape.scale, e_.mask());
    shape.affineIndex = true;
    shape.stride = stride / shape.scale;
    address.extra = line.start;
    const Located located = steppedGlobal(address);
    return Located{located.place, b_.CreateAnd(line.fits, located.isUsable)};
  }

  Located guessedArena(int64_t stride, Value* base, Value* limit) {
    const Line line =
        fitLine(b_, b_.toVector(b_.truncate(e_.read(*access_.address), 32)), stride, e_.mask());
    Value* start = displaced(line.start);
    const auto isWithin = [&](int64_t lane) {
      return b_.CreateICmpULT(b_.CreateAdd(start, b_.getInt32(lane * stride)), limit);
    };
    Value* isAligned = b_.CreateIsNull(b_.CreateAnd(start, access_.bytes - 1));
    return {{.base = b_.CreatePtrAdd(base, b_.CreateZExt(start, b_.getInt64Ty())),
             .stride = stride,
             .isAllReadable = true,
             .isExclusive = access_.space == Space::Shared},
            b_.CreateAnd({line.fits, isAligned, isWithin(0), isWithin(b_.lanes - 1)})};
  }

  Located local() {
    Value* base =
        b_.loadFixed(b_.getPtrTy(), e_.arguments.group, offsetof(executive::Group, local));
    Value* limit = b_.loadFixed(b_.getInt32Ty(), e_.arguments.block, offsetof(Block, localBytes));
    const Lanes address = b_.truncate(e_.read(*access_.address), 32);
    // See executive::localOffset.
    const auto interleaved = [&](Value* offset) {
      Value* word = b_.CreateShl(b_.CreateLShr(offset, 2), 7);
      return access_.bytes >= 4 ? word : b_.CreateOr(word, b_.CreateAnd(offset, 3));
    };
    Place place{.base = base, .isExclusive = true};
    if (address.shape.isUniform()) {
      const auto known = address.shape.constant;
      const uint64_t offset = known.value_or(0) + access_.displacement;
      const bool isInFrame = known && offset < e_.plan.frameBytes && offset % access_.bytes == 0;
      if (!isInFrame) requireWithin(address, limit);
      place.base = b_.CreatePtrAdd(
          base, b_.CreateZExt(interleaved(displaced(address.value)), b_.getInt64Ty()));
      place.stride = 4;
      place.isAllReadable = true;
    } else {
      place.index =
          b_.CreateAdd(interleaved(checkedOffsets(address, limit)), b_.steps(b_.getInt32Ty(), 4));
    }
    return {place, b_.getTrue()};
  }

 private:
  /// A GPU reads constant memory one address at a time, so the tables in it tend to be small.
  void guessTable(Place& place) const {
    const Lanes address = e_.read(*access_.address);
    if (!address.shape.isIndexed() || !e_.plan.isSmall) return;
    Value* start = displaced(b_.convert(address.value, b_.getInt32Ty()));
    place.base = b_.CreatePtrAdd(place.base, b_.convert(start, b_.getInt64Ty(), true));
    place.index = b_.CreateSub(place.index, b_.splat(start));
    place.isTable = true;
  }

  /// Whether the launch has tested the parameter that the address comes from.
  bool isCovered() const {
    return e_.plan.pointers.covers(*access_.instruction, e_.plan.variant.validPointers);
  }

  bool isRegular(int64_t stride) const {
    return stride % access_.bytes == 0 && stride <= kLargestStride && stride >= -kLargestStride;
  }

  bool isShort(int64_t stride) const { return std::abs(stride) * (b_.lanes - 1) <= kLongestSpan; }

  bool idleLanesStayInSlack(int64_t stride) const {
    return access_.space == Space::Shared &&
           std::abs(stride) * b_.lanes <= static_cast<int64_t>(executive::kSharedSlack);
  }

  bool hasSlack(int64_t stride) const {
    return e_.plan.variant.globalMemory == GlobalMemory::DeviceRange && isShort(stride);
  }

  Value* displaced(Value* address) const {
    return b_.CreateAdd(address, b_.constantLike(address, access_.displacement));
  }

  Value* pointerTo(Value* address) const { return b_.CreateIntToPtr(address, b_.getPtrTy()); }

  /// Aligned, and in the device range.
  Value* isDeviceAddress(Value* address) const {
    if (isCovered()) return b_.getTrue();
    const uint64_t lowBits = access_.bytes - 1;
    if (e_.plan.variant.globalMemory != GlobalMemory::Unchecked) {
      Value* telling = b_.CreateAnd(address, ~(executive::kDeviceBytes - 1) | lowBits);
      return b_.CreateICmpEQ(telling, b_.constantLike(address, executive::kDeviceBase));
    }
    Value* aligned = b_.CreateIsNull(b_.CreateAnd(address, lowBits));
    if (access_.space != Space::Generic) return aligned;
    // The windows lie just below the device range; an index may reach them from further away.
    Value* distance = b_.CreateSub(b_.constantLike(address, executive::kDeviceBase - 1), address);
    return b_.CreateAnd(
        aligned,
        b_.CreateICmpUGE(distance, b_.constantLike(address, executive::kDeviceGuardBytes)));
  }

  Located affineGlobal(const Lanes& address) {
    const int64_t stride = address.shape.stride;
    const Place place{.base = b_.at(pointerTo(address.value), access_.displacement),
                      .stride = stride,
                      .isAllReadable = hasSlack(stride)};
    Value* isValid = isDeviceAddress(displaced(address.value));
    if (access_.space == Space::Generic || !place.isAllReadable) return {place, isValid};

    // If lane 0 is outside the range then so is every lane, and nothing else is valid. One test
    // serves all displacements, since the guard zones are wider than any of them.
    if (!access_.address->isRegister() || isCovered()) {
      e_.require(isValid, *access_.instruction);
    } else if (CheckedAddress& checked = checksOfRegister(); checked.alignment < access_.bytes) {
      checked.alignment = access_.bytes;
      e_.require(isValid, *access_.instruction);
    }
    return {place, b_.getTrue()};
  }

  /// An index that counts up the lanes gives an affine address, unless it wraps on the way. The
  /// displacement is left out of the test, so that neighbouring accesses share it.
  Located steppedGlobal(const Lanes& address) {
    const Shape& shape = address.shape;
    const int64_t stride = shape.stride * shape.scale;
    const int64_t span = shape.stride * (b_.lanes - 1);
    Value* isLinear = nullptr;
    Value* base = nullptr;
    if (shape.signedIndex) {
      isLinear = span >= 0 ? b_.CreateICmpSLE(address.extra, b_.getInt32(INT32_MAX - span))
                           : b_.CreateICmpSGE(address.extra, b_.getInt32(INT32_MIN - span));
      base = b_.laneZero(address);
    } else {
      // An unsigned index below zero is common in idle lanes, so this starts at an active one.
      Value* lane = span > 0 ? b_.firstLane(e_.mask()) : b_.getInt32(0);
      Value* skipped = b_.CreateMul(lane, b_.getInt32(shape.stride));
      Value* start = b_.CreateZExt(b_.CreateAdd(address.extra, skipped), b_.getInt64Ty());
      Value* index = b_.CreateSub(start, b_.CreateZExt(skipped, b_.getInt64Ty()));
      isLinear =
          b_.CreateICmpULT(b_.CreateAdd(index, b_.getInt64(span)), b_.getInt64(int64_t{1} << 32));
      base = b_.CreateAdd(address.value, b_.CreateMul(index, b_.getInt64(shape.scale)));
    }
    return {{.base = b_.at(pointerTo(base), access_.displacement),
             .stride = stride,
             .isAllReadable = hasSlack(stride)},
            b_.CreateAnd(isLinear, isDeviceAddress(base))};
  }

  /// Only the offset is tested: no 32-bit index leads from the device range past its guard zones.
  Located indexedGlobal(const Lanes& address) {
    Shape shape = address.shape;
    shape.affineIndex = false;
    Value* index = b_.reshape(address, shape).extra;
    Value* offset = displaced(address.value);
    Value* base = pointerTo(offset);
    if (!shape.signedIndex) {
      index = b_.CreateXor(index, 0x80000000);
      base = b_.at(base, shape.scale * (int64_t{1} << 31));
    }
    return {{.base = base, .index = index, .scale = shape.scale}, isDeviceAddress(offset)};
  }

  CheckedAddress& checksOfRegister() {
    CheckedAddress& checked = e_.checked[access_.address->id];
    if (checked.space != access_.space) checked = {.space = access_.space};
    return checked;
  }

  /// This access and the later ones through the same value of the same register.
  llvm::SmallVector<Access, 8> accessesAhead() const {
    llvm::SmallVector<Access, 8> found = {access_};
    if (!access_.address->isRegister()) return found;
    const auto overwrites = [&](const ir::Instruction& instruction) {
      return std::ranges::any_of(instruction.operands, [&](const ir::Operand& operand) {
        return operand.written && operand.isRegister() && operand.id == access_.address->id;
      });
    };
    if (overwrites(*access_.instruction)) return found;
    for (const ir::Instruction& next : step_.rest.first(std::min(step_.rest.size(), kLookAhead))) {
      if (next.does(ir::Synchronises | ir::Ordered)) break;
      const auto other = Access::of(next);
      if (other && other->space == access_.space && other->address->isRegister() &&
          other->address->id == access_.address->id) {
        found.push_back(*other);
      }
      if (overwrites(next)) break;
    }
    return found;
  }

  /// Faults unless some lane of an affine address is in bounds. Any others are then in the slack.
  /// Unrolled loops have long runs of accesses through one register: their two ends are tested.
  void requireWithin(const Lanes& address, Value* limit) {
    CheckedAddress unnamed;
    CheckedAddress& checked = access_.address->isRegister() ? checksOfRegister() : unnamed;
    const CheckedAddress before = checked;
    const bool isKnown =
        access_.displacement >= before.lowest && access_.displacement <= before.highest;
    const auto [lowest, highest] =
        std::ranges::minmax(isKnown ? llvm::SmallVector<Access, 8>{access_} : accessesAhead(), {},
                            &Access::displacement);
    checked.alignment = std::max(before.alignment, access_.bytes);
    if (!isKnown) {
      checked.lowest = lowest.displacement;
      checked.highest = highest.displacement;
    }

    if (before.alignment < access_.bytes &&
        (uint64_t{1} << std::min<unsigned>(address.shape.zeroBits, 32)) < access_.bytes) {
      e_.require(b_.CreateIsNull(b_.CreateAnd(address.value, access_.bytes - 1)),
                 *access_.instruction);
    }
    if (isKnown) return;
    const int64_t span = address.shape.stride * (b_.lanes - 1);
    const auto require = [&](const Access& end) {
      Value* top = b_.CreateAdd(b_.convert(address.value, b_.getInt64Ty(), true),
                                b_.getInt64(end.displacement + std::max<int64_t>(span, 0)));
      Value* room =
          b_.CreateAdd(b_.CreateZExt(limit, b_.getInt64Ty()), b_.getInt64(std::abs(span)));
      e_.require(b_.CreateICmpULT(top, room), *end.instruction);
    };
    require(lowest);
    if (highest.displacement != lowest.displacement) require(highest);
  }

  /// Faults unless the first and the last active lane of an affine address are in bounds, and
  /// returns lane 0's offset, which may not be.
  Value* checkedLaneZero(const Lanes& address, Value* limit) {
    const auto distanceOf = [&](Value* lane) {
      return b_.CreateMul(b_.CreateZExt(lane, b_.getInt64Ty()), b_.getInt64(address.shape.stride));
    };
    Value* skipped = distanceOf(b_.firstLane(e_.mask()));
    Value* first = b_.CreateZExt(
        b_.CreateAdd(displaced(address.value), b_.CreateTrunc(skipped, b_.getInt32Ty())),
        b_.getInt64Ty());
    Value* start = b_.CreateSub(first, skipped);
    Value* last = b_.CreateAdd(start, distanceOf(b_.lastLane(e_.mask())));
    Value* highest = b_.CreateBinaryIntrinsic(llvm::Intrinsic::umax, first, last);
    e_.require(b_.CreateAnd(b_.CreateICmpULT(highest, b_.CreateZExt(limit, b_.getInt64Ty())),
                            b_.CreateIsNull(b_.CreateAnd(first, access_.bytes - 1))),
               *access_.instruction);
    return start;
  }

  /// Faults unless every active lane is aligned and in bounds.
  Value* checkedOffsets(const Lanes& address, Value* limit) {
    Value* offsets = displaced(b_.toVector(address));
    Value* bad = b_.CreateICmpUGE(offsets, b_.splat(limit));
    if ((uint64_t{1} << std::min(address.shape.zeroBitsInAllLanes(), 32U)) < access_.bytes) {
      bad = b_.CreateOr(bad, b_.CreateIsNotNull(b_.CreateAnd(offsets, access_.bytes - 1)));
    }
    e_.require(b_.CreateNot(b_.any(bad, e_.mask())), *access_.instruction);
    return offsets;
  }

  Step& step_;
  Emitter& e_;
  Builder& b_;
  Access access_;
};

/// The start and the size of shared, constant or parameter memory.
std::pair<Value*, Value*> arenaOf(Emitter& e, Space space) {
  Builder& b = e.b;
  if (space == Space::Param) {
    return {e.arguments.parameters, b.getInt32(executive::parameterBytesOf(e.plan.kernel))};
  }
  if (space == Space::Const) {
    return {b.CreateIntToPtr(b.getInt64(executive::kConstantWindow), b.getPtrTy()),
            b.getInt32(kConstantBytes)};
  }
  const auto known = e.plan.variant.sharedBytes;
  return {b.loadFixed(b.getPtrTy(), e.arguments.block, offsetof(Block, shared)),
          known ? b.getInt32(*known)
                : b.loadFixed(b.getInt32Ty(), e.arguments.block, offsetof(Block, sharedBytes))};
}

Located locate(Step& step) {
  const Access access = *Access::of(step.instruction);
  Locator locator(step, access);
  if (access.mayBeGlobal()) return locator.global();
  if (access.space == Space::Local) return locator.local();
  const auto [base, limit] = arenaOf(step.e, access.space);
  return locator.arena(base, limit);
}

/// For an address that is probably affine: its place, which is usable if it turns out to be so.
std::optional<Located> guessLocation(Step& step) {
  const Access access = *Access::of(step.instruction);
  if (!access.address->isRegister() || access.space == Space::Local) return std::nullopt;
  const Shape& shape = step.e.plan.divergence.shapeOf(access.address->id);
  const auto stride = step.e.plan.strides.of(access.address->id);
  if (shape.isAffine() || shape.affineIndex || !stride) return std::nullopt;
  // Other strides gain too little.
  const bool loads = !step.instruction.does(ir::WritesMemory);
  if (loads ? !access.isDense(*stride) : *stride != (access.isAtomic() ? 0 : access.bytes)) {
    return std::nullopt;
  }

  Locator locator(step, access);
  if (access.mayBeGlobal()) return locator.guessedGlobal(*stride);
  const auto [base, limit] = arenaOf(step.e, access.space);
  return locator.guessedArena(*stride, base, limit);
}

void explainAccess(const Step& step, const Place& place) {
  const auto kind = place.index ? Treatment::Kind::Gathered : Treatment::Kind::Regular;
  step.e.explain(step.instruction, {kind, place.stride});
}

}  // namespace

bool canLocate(const ir::Instruction& instruction) {
  const Access access = *Access::of(instruction);
  if (access.displacement % access.bytes != 0 || !llvm::isInt<32>(access.displacement))
    return false;
  if (access.mayBeGlobal()) return ir::bitsOf(access.address->type) == 64;
  if (access.space == Space::Param) return !instruction.does(ir::WritesMemory);
  return access.space == Space::Shared || access.space == Space::Const ||
         access.space == Space::Local;
}

void defineAt(Step& step, llvm::function_ref<Values(const Place&)> access) {
  const std::optional<Located> guess = guessLocation(step);
  const auto anywhere = [&] {
    Located located = locate(step);
    explainAccess(step, located.place);
    return step.orCallOut(located.isUsable, [&] { return access(located.place); });
  };
  if (!guess) return step.define(anywhere());
  explainAccess(step, guess->place);
  step.define(step.b.branch(
      guess->isUsable, [&] { return step.fitted(access(guess->place)); }, anywhere, false));
}

}  // namespace ocelot::cpu
