#include "ocelot/devices/cpu/codegen/place.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsX86.h>

#include "ocelot/devices/cpu/plan/access.h"

namespace ocelot::cpu {
namespace {

/// With more lanes than this, a body for each takes too long to compile.
constexpr unsigned kMostRepeats = 16;
constexpr unsigned kAddressesAhead = 8;
/// Of 32 bits, in an AVX2 register.
constexpr unsigned kRegisterLanes = 8;
/// Up to this many active lanes are quicker to visit in a loop.
constexpr unsigned kFewLanes = 3;

/// Volatile keeps LLVM from turning the load back into an extraction, which is slower.
Value* loadSpilled(Builder& b, llvm::Type* type, Value* buffer, Value* lane) {
  auto* load = llvm::cast<llvm::LoadInst>(b.loadLane(type, buffer, lane));
  load->setVolatile(b.lanes > 1);
  return load;
}

int64_t bytesOf(llvm::Type* type) { return static_cast<int64_t>(type->getScalarSizeInBits() / 8); }

llvm::Align alignmentOf(llvm::Type* type) { return llvm::Align(bytesOf(type)); }

llvm::Type* tupleOf(llvm::Type* element, unsigned count) {
  return count == 1 ? element : llvm::FixedVectorType::get(element, count);
}

/// Splits `a0 b0 c0 a1 b1 c1...` into its `ways` sequences. Halving gives the better shuffles.
Values deinterleave(Builder& b, Value* mixed, unsigned ways) {
  if (ways == 1) return {mixed};
  const unsigned parts = ways % 2 == 0 ? 2 : ways;
  Values result(ways);
  for (unsigned part = 0; part < parts; ++part) {
    Value* picked =
        b.CreateShuffleVector(mixed, llvm::createStrideMask(part, parts, b.lanes * ways / parts));
    const Values inner = deinterleave(b, picked, ways / parts);
    for (unsigned i = 0; i < inner.size(); ++i) result[i * parts + part] = inner[i];
  }
  return result;
}

/// The reverse, for a power of two of sequences.
Value* interleave(Builder& b, llvm::ArrayRef<Value*> sequences) {
  if (sequences.size() == 1) return b.splat(sequences.front());
  std::array<Values, 2> halves;
  for (size_t i = 0; i < sequences.size(); ++i) halves[i % 2].push_back(sequences[i]);
  return b.CreateShuffleVector(interleave(b, halves[0]), interleave(b, halves[1]),
                               llvm::createInterleaveMask(b.lanes * sequences.size() / 2, 2));
}

Value* repeatedPredicates(Builder& b, Value* mask, unsigned times) {
  Value* predicates = b.predicatesOf(mask);
  if (times == 1) return predicates;
  return b.CreateShuffleVector(predicates, llvm::createReplicatedMask(times, b.lanes));
}

Value* indexOf(Builder& b, const Place& place) {
  return place.index ? place.index : b.steps(b.getInt64Ty(), place.stride);
}

Value* addressAt(Builder& b, const Place& place, Value* index) {
  if (!place.base) return b.CreateIntToPtr(index, b.typeLike(index, b.getPtrTy()));
  Value* wide = b.convert(index, b.getInt64Ty(), true);
  return b.CreatePtrAdd(place.base, b.CreateMul(wide, b.constantLike(wide, place.scale)));
}

Values loadUniform(Builder& b, const Place& place, llvm::Type* element, unsigned count) {
  Value* tuple = b.CreateAlignedLoad(tupleOf(element, count), place.base, alignmentOf(element),
                                     place.isVolatile);
  if (count == 1) return {tuple};
  Values result;
  for (unsigned i = 0; i < count; ++i) result.push_back(b.CreateExtractElement(tuple, i));
  return result;
}

Values loadLaneByLane(Builder& b, const Place& place, llvm::Type* element, unsigned count,
                      Value* mask) {
  Value* index = indexOf(b, place);
  Value* indices = nullptr;
  if (place.isShared) {
    index = b.CreateSelect(b.predicatesOf(mask), index, b.constantLike(index, 0));
  } else if (!place.isAllReadable && mask != b.allLanes()) {
    // Idle lanes read what the first active one does.
    Value* first =
        b.loadLane(index->getType()->getScalarType(), b.spill(index, 0), b.firstLane(mask));
    index = b.CreateSelect(b.predicatesOf(mask), index, b.splat(first));
  }
  if (!llvm::isa<llvm::Constant>(index)) indices = b.spill(index, 1);

  Values tuples;
  for (unsigned lane = 0; lane < b.lanes; ++lane) {
    Value* own = indices
                     ? loadSpilled(b, index->getType()->getScalarType(), indices, b.getInt32(lane))
                     : b.CreateExtractElement(index, lane);
    tuples.push_back(b.CreateAlignedLoad(tupleOf(element, count), addressAt(b, place, own),
                                         alignmentOf(element), place.isVolatile));
  }
  if (count > 1) {
    return deinterleave(b, b.lanes == 1 ? tuples.front() : llvm::concatenateVectors(b, tuples),
                        count);
  }
  Value* vector = llvm::PoisonValue::get(b.vectorOf(element));
  for (unsigned lane = 0; lane < b.lanes; ++lane)
    vector = b.CreateInsertElement(vector, tuples[lane], lane);
  return {vector};
}

/// Two registers' worth of a table are permuted, if that is all that the lanes read.
Values loadFromTable(Builder& b, Place place, llvm::Type* element, Value* mask) {
  Value* entries = b.CreateLShr(place.index, 2);
  const auto permuted = [&] {
    llvm::Type* type = llvm::FixedVectorType::get(b.getInt32Ty(), kRegisterLanes);
    Values parts;
    for (unsigned first = 0; first < b.lanes; first += kRegisterLanes) {
      Value* picks =
          b.CreateShuffleVector(entries, llvm::createSequentialMask(first, kRegisterLanes, 0));
      const auto from = [&](unsigned entry) {
        Value* row = b.CreateAlignedLoad(type, b.at(place.base, 4 * entry), llvm::Align(1));
        return b.CreateIntrinsic(llvm::Intrinsic::x86_avx2_permd, {}, {row, picks});
      };
      Value* isUpper = b.CreateICmpSLT(b.CreateShl(picks, 28), b.constantLike(picks, 0));
      parts.push_back(b.CreateSelect(isUpper, from(kRegisterLanes), from(0)));
    }
    return Values{
        b.convert(parts.size() == 1 ? parts[0] : llvm::concatenateVectors(b, parts), element)};
  };
  Value* beyond =
      b.CreateIsNotNull(b.CreateAnd(place.index, ~uint64_t{2 * kRegisterLanes * 4 - 4}));
  place.isTable = false;
  return b.branch(
      b.CreateNot(b.any(beyond, mask)), permuted,
      [&] { return loadFrom(b, place, element, 1, mask); }, false);
}

/// Has the idle lanes store harmlessly, so that no branch depends on the mask: into slack, what
/// their cells hold already, or else what the highest active lane does.
void storeInAllLanes(Builder& b, Place place, Value* values, Value* mask) {
  if (place.isShared) return storeTo(b, withIdleInSlack(b, place, mask), {values}, b.allLanes());
  if (!place.index && place.isExclusive && place.isAllReadable) {
    Value* old = loadFrom(b, place, values->getType()->getScalarType(), 1, b.allLanes()).front();
    return storeTo(b, place, {b.CreateSelect(b.predicatesOf(mask), b.splat(values), old)},
                   b.allLanes());
  }
  Value* last = b.lastLane(mask);
  const auto filled = [&](Value* vector, unsigned buffer) {
    if (!vector->getType()->isVectorTy()) return vector;
    Value* own = b.loadLane(vector->getType()->getScalarType(), b.spill(vector, buffer), last);
    return b.CreateSelect(b.predicatesOf(mask), vector, b.splat(own));
  };
  place.index = filled(indexOf(b, place), 2);
  storeTo(b, place, {filled(values, 3)}, b.allLanes());
}

void storeLaneByLane(Builder& b, const Place& place, const Values& elements, Value* mask) {
  llvm::Type* element = elements.front()->getType()->getScalarType();
  const bool isOneScalar = elements.size() == 1 && !elements.front()->getType()->isVectorTy();
  Value* values = isOneScalar ? nullptr : b.spill(interleave(b, elements), 1);
  const auto store = [&](Value* lane, Value* address) {
    Value* tuple = isOneScalar ? elements.front()
                               : loadSpilled(b, tupleOf(element, elements.size()), values, lane);
    b.CreateAlignedStore(tuple, address, alignmentOf(element), place.isVolatile);
  };
  if (!place.isUniform()) return forEachAddress(b, place, mask, store, true);
  store(b.lastLane(mask), place.base);
}

}  // namespace

Values loadFrom(Builder& b, const Place& place, llvm::Type* element, unsigned count, Value* mask) {
  if (place.isUniform()) return loadUniform(b, place, element, count);
  if (place.isTable && count == 1 && bytesOf(element) == 4 && b.features.permutes &&
      b.lanes >= kRegisterLanes) {
    return loadFromTable(b, place, element, mask);
  }

  const int64_t size = bytesOf(element);
  const int64_t ways = place.stride / size;
  const bool canMask = b.features.maskedMoves && size >= 4 && size <= 8 && !place.isVolatile;
  if (!place.index && place.stride % size == 0) {
    const auto loadAll = [&](Value* address, unsigned elements) {
      return b.CreateAlignedLoad(llvm::FixedVectorType::get(element, elements), address,
                                 alignmentOf(element), place.isVolatile);
    };
    if (place.isAllReadable && ways >= count && ways <= std::max<int64_t>(kWidestPattern, count)) {
      Values result = deinterleave(b, loadAll(place.base, b.lanes * ways), ways);
      result.truncate(count);
      return result;
    }
    if (place.isAllReadable && ways == -1 && count == 1) {
      return {
          b.CreateVectorReverse(loadAll(b.at(place.base, place.stride * (b.lanes - 1)), b.lanes))};
    }
    if (canMask && ways == count) {
      llvm::Type* type = llvm::FixedVectorType::get(element, b.lanes * count);
      Value* mixed = b.CreateMaskedLoad(type, place.base, alignmentOf(element),
                                        repeatedPredicates(b, mask, count),
                                        llvm::Constant::getNullValue(type));
      return deinterleave(b, mixed, count);
    }
  }
  const bool hasKnownOffsets = !place.index && place.isAllReadable;
  const bool avoidsGather = b.features.slowGather && place.isHot;
  if (b.features.gather && canMask && count == 1 && !hasKnownOffsets && !avoidsGather) {
    llvm::Type* unit = llvm::ArrayType::get(b.getInt8Ty(), std::abs(place.scale));
    Value* index = indexOf(b, place);
    Value* addresses = place.base && place.scale > 0 ? b.CreateGEP(unit, place.base, index)
                                                     : addressAt(b, place, index);
    llvm::Type* type = b.vectorOf(element);
    return {b.CreateMaskedGather(type, addresses, alignmentOf(element),
                                 place.isAllReadable ? nullptr : b.predicatesOf(mask),
                                 llvm::Constant::getNullValue(type))};
  }
  return loadLaneByLane(b, place, element, count, mask);
}

void storeTo(Builder& b, const Place& place, const Values& elements, Value* mask) {
  llvm::Type* element = elements.front()->getType()->getScalarType();
  const int64_t size = bytesOf(element);
  const auto count = static_cast<unsigned>(elements.size());
  const auto storeEach = [&] {
    storeLaneByLane(b, place, elements, mask);
    return Values{};
  };
  if (place.index || place.stride != size * count) {
    if (!place.isHot || place.isUniform() || place.isVolatile || count > 1 ||
        mask == b.allLanes()) {
      return storeLaneByLane(b, place, elements, mask);
    }
    const auto storeMany = [&] {
      storeInAllLanes(b, place, elements.front(), mask);
      return Values{};
    };
    b.branch(hasManyLanes(b, mask), storeMany, storeEach, false);
    return;
  }

  Value* mixed = interleave(b, elements);
  const llvm::Align alignment = alignmentOf(element);
  const auto storeAll = [&] {
    b.CreateAlignedStore(mixed, place.base, alignment, place.isVolatile);
    return Values{};
  };
  const auto storeSome = [&] {
    if (place.isExclusive && place.isAllReadable) {
      Value* old = b.CreateAlignedLoad(mixed->getType(), place.base, alignment);
      b.CreateAlignedStore(b.CreateSelect(repeatedPredicates(b, mask, count), mixed, old),
                           place.base, alignment);
    } else if (b.features.maskedMoves && size >= 4 && size <= 8 && count == 1) {
      b.CreateMaskedStore(mixed, place.base, alignment, b.predicatesOf(mask));
    } else {
      storeLaneByLane(b, place, elements, mask);
    }
    return Values{};
  };
  // A halo cell is stored next to a row that was just written, and loading that again would stall.
  const auto storeOneOrSome = [&] {
    if (!place.isHot) return storeSome();
    return b.branch(b.CreateIsNotNull(b.CreateAnd(mask, b.CreateSub(mask, b.getInt32(1)))),
                    storeSome, storeEach, false);
  };
  b.branch(b.CreateICmpEQ(mask, b.allLanes()), storeAll, storeOneOrSome, false);
}

Value* fillsCacheLines(Builder& b, const Place& place, const Values& elements, Value* mask) {
  const int64_t bytes = bytesOf(elements.front()->getType()) * std::ssize(elements);
  if (place.index || place.stride != bytes || bytes * b.lanes % kCacheLine != 0)
    return b.getFalse();
  Value* withinLine = b.CreateAnd(b.CreatePtrToInt(place.base, b.getInt64Ty()), kCacheLine - 1);
  return b.CreateAnd(b.CreateIsNull(withinLine), b.CreateICmpEQ(mask, b.allLanes()));
}

void streamTo(Builder& b, const Place& place, const Values& elements) {
  b.CreateAlignedStore(interleave(b, elements), place.base, llvm::Align(kCacheLine))
      ->setMetadata(
          llvm::LLVMContext::MD_nontemporal,
          llvm::MDNode::get(b.getContext(), llvm::ConstantAsMetadata::get(b.getInt32(1))));
}

Place withIdleInSlack(Builder& b, Place place, Value* mask) {
  constexpr int64_t kCellBytes = 16;
  Value* cells = b.CreateSub(b.steps(b.getInt32Ty(), -kCellBytes), b.splat(b.getInt32(kCellBytes)));
  place.index = b.CreateSelect(b.predicatesOf(mask), place.index, cells);
  return place;
}

Value* hasManyLanes(Builder& b, Value* mask) {
  return b.CreateICmpUGT(b.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, mask),
                         b.getInt32(kFewLanes));
}

void forEachAddress(Builder& b, const Place& place, Value* mask,
                    llvm::function_ref<void(Value* lane, Value* address)> body, bool isShort) {
  Value* indices = place.index ? b.spill(place.index, 0) : nullptr;
  const auto addressOf = [&](Value* lane) {
    Value* index = indices
                       ? loadSpilled(b, place.index->getType()->getScalarType(), indices, lane)
                       : b.CreateMul(b.CreateZExt(lane, b.getInt64Ty()), b.getInt64(place.stride));
    return addressAt(b, place, index);
  };
  if (!isShort || mask != b.allLanes() || b.lanes > kMostRepeats) {
    return b.forEachLane(mask, [&](Value* lane) { body(lane, addressOf(lane)); });
  }
  // Where the processor may not guess past a store, an index that is loaded after one must wait.
  const unsigned batch = std::min(b.lanes, kAddressesAhead);
  for (unsigned first = 0; first < b.lanes; first += batch) {
    Values addresses;
    for (unsigned i = 0; i < batch; ++i) addresses.push_back(addressOf(b.getInt32(first + i)));
    for (unsigned i = 0; i < batch; ++i) body(b.getInt32(first + i), addresses[i]);
  }
}

}  // namespace ocelot::cpu
