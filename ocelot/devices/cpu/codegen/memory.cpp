// Loads, stores, atomics and fences.

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "ocelot/devices/cpu/codegen/address.h"
#include "ocelot/devices/cpu/codegen/families.h"
#include "ocelot/executive/address_map.h"

namespace ocelot::cpu {
namespace {

using ir::Opcode;
using ir::Space;
using llvm::AtomicOrdering;
using llvm::AtomicRMWInst;

/// x86 keeps loads and stores in order, so all that acquiring and releasing must restrain is LLVM.
void orderForCompiler(Builder& b) {
  b.CreateFence(AtomicOrdering::SequentiallyConsistent, llvm::SyncScope::SingleThread);
}

bool isOrdered(const Step& step) {
  return step.has("volatile") || step.has("relaxed") || step.has("acquire") || step.has("release");
}

/// The place of the bytes at `offset` in each lane's access to local memory.
Place localPart(Builder& b, Place place, unsigned offset) {
  place.base = b.at(place.base, executive::localOffset(offset, 0));
  return place;
}

Values loadLocal(Builder& b, const Place& place, llvm::Type* element, unsigned count, Value* mask) {
  const unsigned bytes = element->getScalarSizeInBits() / 8;
  const auto part = [&](llvm::Type* type, unsigned offset) {
    return loadFrom(b, localPart(b, place, offset), type, 1, mask).front();
  };
  Values result;
  for (unsigned offset = 0; offset < count * bytes; offset += bytes) {
    if (bytes <= 4) {
      result.push_back(part(element, offset));
      continue;
    }
    Value* low = b.convert(part(b.getInt32Ty(), offset), b.getInt64Ty());
    Value* high = b.convert(part(b.getInt32Ty(), offset + 4), b.getInt64Ty());
    result.push_back(b.CreateOr(low, b.CreateShl(high, 32)));
  }
  return result;
}

void storeLocal(Builder& b, const Place& place, const Values& elements, Value* mask) {
  unsigned offset = 0;
  const auto part = [&](Value* value) {
    storeTo(b, localPart(b, place, offset), {value}, mask);
    offset += value->getType()->getScalarSizeInBits() / 8;
  };
  for (Value* element : elements) {
    if (element->getType()->getScalarSizeInBits() <= 32) {
      part(element);
    } else {
      part(b.convert(element, b.getInt32Ty()));
      part(b.convert(b.CreateLShr(b.asBits(element), 32), b.getInt32Ty()));
    }
  }
}

/// A source as a scalar if it is uniform, and otherwise as a vector.
Value* valueOf(Step& step, size_t index) {
  const Lanes value = step.lanes(index);
  return value.shape.isUniform() ? value.value : step.b.toVector(value);
}

/// A block of several rows works on a tile: a few cache lines in each row of an array, which the
/// processor does not see as streams. The next blocks will want the lines to the right of them.
void prefetchForNextBlocks(Step& step, const Place& place) {
  constexpr int64_t kBlocksAhead = 2;
  constexpr int64_t kLongestRow = 256;
  const auto& block = step.e.plan.variant.block;
  const ir::Space space = step.instruction.mnemonic->space();
  if (!block || block->count() == block->x || place.index || place.stride <= 0 ||
      place.stride * block->x > kLongestRow ||
      (space != Space::Global && space != Space::Generic)) {
    return;
  }
  Builder& b = step.b;
  b.CreateIntrinsic(llvm::Intrinsic::prefetch, {b.getPtrTy()},
                    {b.at(place.base, kBlocksAhead * place.stride * block->x), b.getInt32(0),
                     b.getInt32(3), b.getInt32(1)});
}

bool translateLoadOrStore(Step& step) {
  Builder& b = step.b;
  const ir::Mnemonic& mnemonic = *step.instruction.mnemonic;
  const unsigned count = mnemonic.vectorSize;
  const bool stores = step.opcode() == Opcode::St;
  const auto isSink = [](const ir::Operand& operand) {
    return operand.kind == ir::Operand::Kind::Sink;
  };
  if (ir::bitsOf(step.type()) > 64 || step.has("async") ||
      (stores && std::ranges::any_of(step.instruction.operands, isSink))) {
    return false;
  }
  std::optional<Located> located = locate(step);
  if (!located) return false;

  Place& place = located->place;
  place.isVolatile = isOrdered(step);
  const bool isLocal = mnemonic.space() == Space::Local;
  if (step.has("release")) orderForCompiler(b);
  step.defineIf(located->isUsable, [&] {
    Value* mask = step.e.mask();
    prefetchForNextBlocks(step, place);
    if (!stores)
      return (isLocal ? loadLocal : loadFrom)(b, place, b.typeOf(step.type()), count, mask);
    Values elements;
    for (unsigned i = 1; i <= count; ++i) elements.push_back(valueOf(step, i));
    (isLocal ? storeLocal : storeTo)(b, place, elements, mask);
    return Values{};
  });
  if (step.has("acquire")) orderForCompiler(b);
  return true;
}

/// One lane's read-modify-write.
class Update {
 public:
  /// Nothing for the operations that are left to the host.
  static std::optional<Update> of(Step& step) {
    const ir::Type type = step.type();
    const bool isShared = step.instruction.mnemonic->space() == Space::Shared;
    const bool isWord = isScalarInteger(type) && ir::bitsOf(type) >= 32;
    // In global memory a float addition flushes subnormals.
    const bool isSharedFloat = isShared && type == ir::Type::F32 && step.has("add");
    if (!(isWord || isSharedFloat) || step.instruction.mnemonic->vectorSize != 1 ||
        step.has("async")) {
      return std::nullopt;
    }
    const bool isSigned = ir::isSigned(type);
    const std::array<std::pair<std::string_view, AtomicRMWInst::BinOp>, 10> operations = {{
        {"add", isSharedFloat ? AtomicRMWInst::FAdd : AtomicRMWInst::Add},
        {"and", AtomicRMWInst::And},
        {"or", AtomicRMWInst::Or},
        {"xor", AtomicRMWInst::Xor},
        {"exch", AtomicRMWInst::Xchg},
        {"min", isSigned ? AtomicRMWInst::Min : AtomicRMWInst::UMin},
        {"max", isSigned ? AtomicRMWInst::Max : AtomicRMWInst::UMax},
        {"inc", AtomicRMWInst::UIncWrap},
        {"dec", AtomicRMWInst::UDecWrap},
        {"cas", kCompareAndSwap},
    }};
    for (const auto& [word, operation] : operations) {
      if (step.has(word)) return Update(step.b, operation, isShared);
    }
    return std::nullopt;
  }

  unsigned sourceCount() const { return operation_ == kCompareAndSwap ? 2 : 1; }

  /// Returns the old value.
  Value* apply(Value* address, const Values& sources) const {
    constexpr AtomicOrdering kOrder = AtomicOrdering::SequentiallyConsistent;
    const bool swaps = operation_ == kCompareAndSwap;
    if (!isShared_) {
      if (!swaps) return b_.CreateAtomicRMW(operation_, address, sources[0], {}, kOrder);
      return b_.CreateExtractValue(
          b_.CreateAtomicCmpXchg(address, sources[0], sources[1], {}, kOrder, kOrder), 0);
    }
    // One host thread runs the whole block.
    Value* old = b_.CreateLoad(sources[0]->getType(), address);
    Value* updated = swaps ? b_.CreateSelect(b_.CreateICmpEQ(old, sources[0]), sources[1], old)
                           : llvm::buildAtomicRMWValue(operation_, b_, old, sources[0]);
    b_.CreateStore(operation_ == AtomicRMWInst::FAdd ? b_.canonicalNan(updated) : updated, address);
    return old;
  }

  bool isIntegerAddition() const { return operation_ == AtomicRMWInst::Add; }

 private:
  static constexpr AtomicRMWInst::BinOp kCompareAndSwap = AtomicRMWInst::BAD_BINOP;

  Update(Builder& b, AtomicRMWInst::BinOp operation, bool isShared)
      : b_(b), operation_(operation), isShared_(isShared) {}

  Builder& b_;
  AtomicRMWInst::BinOp operation_;
  bool isShared_;
};

/// All lanes add to one counter: one update for their sum. Each gets what it would have in turn.
Values addTogether(Step& step, const Update& update, Value* address, Value* addend) {
  Builder& b = step.b;
  Value* mask = step.e.mask();
  llvm::Type* type = addend->getType()->getScalarType();
  Value* zero = llvm::Constant::getNullValue(b.vectorOf(type));
  Value* own = b.CreateSelect(b.predicatesOf(mask), b.splat(addend), zero);
  Value* old = update.apply(address, {b.CreateAddReduce(own)});
  if (step.opcode() == Opcode::Red) return {};
  Value* sums = own;
  for (unsigned distance = 1; distance < b.lanes; distance *= 2) {
    sums = b.CreateAdd(
        sums, b.CreateShuffleVector(zero, sums,
                                    llvm::createSequentialMask(b.lanes - distance, b.lanes, 0)));
  }
  return {b.CreateAdd(b.splat(old), b.CreateSub(sums, own))};
}

Values updateInTurn(Step& step, const Update& update, const Place& place, const Values& sources) {
  Builder& b = step.b;
  llvm::Type* type = b.typeOf(step.type());
  const bool returns = step.opcode() == Opcode::Atom && step.isResultUsed();
  Values buffers;
  for (Value* source : sources) {
    buffers.push_back(source->getType()->isVectorTy() ? b.spill(source, 1 + buffers.size())
                                                      : nullptr);
  }
  Value* results = returns ? b.buffer(3) : nullptr;
  forEachAddress(b, place, step.e.mask(), [&](Value* lane, Value* address) {
    Values own = sources;
    for (size_t i = 0; i < own.size(); ++i) {
      if (buffers[i]) own[i] = b.loadLane(type, buffers[i], lane);
    }
    Value* old = update.apply(address, own);
    if (returns) b.CreateStore(old, b.CreateGEP(type, results, lane));
  });
  if (step.opcode() == Opcode::Red) return {};
  if (!returns) return {llvm::Constant::getNullValue(type)};
  return {b.CreateAlignedLoad(b.vectorOf(type), results, llvm::Align(32))};
}

bool translateAtomic(Step& step) {
  const std::optional<Update> update = Update::of(step);
  const std::optional<Located> located = update ? locate(step) : std::nullopt;
  if (!located) return false;
  step.defineIf(located->isUsable, [&] {
    const size_t first = step.opcode() == Opcode::Atom ? 2 : 1;
    Values sources;
    for (size_t i = 0; i < update->sourceCount(); ++i) sources.push_back(valueOf(step, first + i));
    if (located->place.isUniform() && update->isIntegerAddition()) {
      return addTogether(step, *update, located->place.base, sources.front());
    }
    return updateInTurn(step, *update, located->place, sources);
  });
  return true;
}

}  // namespace

bool translateMemory(Step& step) {
  switch (step.opcode()) {
    case Opcode::Ld:
    case Opcode::Ldu:
    case Opcode::St:
      return translateLoadOrStore(step);
    case Opcode::Atom:
    case Opcode::Red:
      return translateAtomic(step);
    case Opcode::Membar:
    case Opcode::Fence:
      // A cluster runs on one host thread, so wider scopes alone need the processor's fence.
      if (step.has("cta") || step.has("cluster")) {
        orderForCompiler(step.b);
      } else {
        step.b.CreateFence(AtomicOrdering::SequentiallyConsistent);
      }
      return true;
    default:
      return false;
  }
}

}  // namespace ocelot::cpu
