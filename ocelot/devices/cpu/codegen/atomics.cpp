// Atomics and reductions in memory.

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "ocelot/devices/cpu/codegen/address.h"
#include "ocelot/devices/cpu/codegen/families.h"

namespace ocelot::cpu {
namespace {

using ir::Opcode;
using ir::Space;
using llvm::AtomicOrdering;
using llvm::AtomicRMWInst;

constexpr AtomicOrdering kOrder = AtomicOrdering::SequentiallyConsistent;

/// One lane's read-modify-write.
class Update {
 public:
  /// Nothing for the operations that are left to the host.
  static std::optional<Update> of(Step& step) {
    const ir::Type type = step.type();
    const bool isWord = isScalarInteger(type) && ir::bitsOf(type) >= 32;
    const bool isReal = type == ir::Type::F32 || type == ir::Type::F64;
    if (!(isWord || (isReal && step.has("add"))) || step.instruction.mnemonic->vectorSize != 1 ||
        step.has("async")) {
      return std::nullopt;
    }
    const bool isSigned = ir::isSigned(type);
    const std::array<std::pair<std::string_view, AtomicRMWInst::BinOp>, 10> operations = {{
        {"add", isReal ? AtomicRMWInst::FAdd : AtomicRMWInst::Add},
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
    const bool isShared = step.instruction.mnemonic->space() == Space::Shared;
    for (const auto& [word, operation] : operations) {
      if (step.has(word)) return Update(step.b, operation, isShared);
    }
    return std::nullopt;
  }

  unsigned sourceCount() const { return operation_ == kCompareAndSwap ? 2 : 1; }
  bool isIntegerAddition() const { return operation_ == AtomicRMWInst::Add; }
  /// One host thread runs the whole block, so shared memory needs no lock.
  bool isPlain() const { return isShared_; }

  Value* updated(Value* old, const Values& sources) const {
    if (operation_ == kCompareAndSwap) {
      return b_.CreateSelect(b_.CreateICmpEQ(old, sources[0]), sources[1], old);
    }
    if (operation_ != AtomicRMWInst::FAdd) {
      return llvm::buildAtomicRMWValue(operation_, b_, old, sources[0]);
    }
    return old->getType()->isFloatTy() ? singleSum(old, sources[0]) : doubleSum(old, sources[0]);
  }

  /// Replaces a cell with what `change` makes of it, at once. `change` may run again.
  Value* replace(Value* address, llvm::Type* type,
                 llvm::function_ref<Value*(Value*)> change) const {
    llvm::LoadInst* seen = b_.CreateLoad(type, address);
    if (isShared_) {
      b_.CreateStore(change(seen), address);
      return seen;
    }
    seen->setAtomic(AtomicOrdering::Monotonic);
    llvm::BasicBlock* attempt = b_.newBlock();
    llvm::BasicBlock* done = b_.newBlock();
    b_.CreateBr(attempt);
    b_.SetInsertPoint(attempt);
    llvm::PHINode* old = b_.CreatePHI(type, 2);
    Value* outcome =
        b_.CreateAtomicCmpXchg(address, b_.asBits(old), b_.asBits(change(old)), {}, kOrder, kOrder);
    old->addIncoming(seen, seen->getParent());
    old->addIncoming(b_.convert(b_.CreateExtractValue(outcome, 0), type), b_.GetInsertBlock());
    b_.CreateCondBr(b_.CreateExtractValue(outcome, 1), done, attempt);
    b_.SetInsertPoint(done);
    return old;
  }

  /// Returns the old value, if it `isWanted`.
  Value* apply(Value* address, const Values& sources, bool isWanted = true) const {
    if (operation_ == AtomicRMWInst::Xchg && !isWanted) {
      b_.CreateStore(sources[0], address)->setAtomic(AtomicOrdering::Release);
      return nullptr;
    }
    if (isShared_ || operation_ == AtomicRMWInst::FAdd) {
      return replace(address, sources[0]->getType(),
                     [&](Value* old) { return updated(old, sources); });
    }
    if (operation_ != kCompareAndSwap) {
      return b_.CreateAtomicRMW(operation_, address, sources[0], {}, kOrder);
    }
    return b_.CreateExtractValue(
        b_.CreateAtomicCmpXchg(address, sources[0], sources[1], {}, kOrder, kOrder), 0);
  }

 private:
  static constexpr AtomicRMWInst::BinOp kCompareAndSwap = AtomicRMWInst::BAD_BINOP;

  Update(Builder& b, AtomicRMWInst::BinOp operation, bool isShared)
      : b_(b), operation_(operation), isShared_(isShared) {}

  /// Global memory flushes subnormals.
  Value* singleSum(Value* old, Value* addend) const {
    const auto flushed = [&](Value* value) {
      return isShared_ ? value : flushSubnormals(b_, value);
    };
    Value* sum = b_.CreateFAdd(flushed(old), flushed(addend));
    // A branch keeps these rare cases out of a chain of additions.
    Value* isUsual =
        b_.CreateFCmpOGE(b_.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, sum),
                         llvm::ConstantFP::get(sum->getType(), isShared_ ? 0 : 0x1p-126));
    return b_
        .branch(
            isUsual, [&] { return Values{sum}; },
            [&] { return Values{b_.canonicalNan(flushed(sum))}; })
        .front();
  }

  /// Shared memory quiets a NaN and prefers the old one; global memory passes the new one on as is.
  Value* doubleSum(Value* old, Value* addend) const {
    Value* sum = b_.CreateFAdd(old, addend);
    const auto chosenNan = [&] {
      Value* nan = b_.getInt64(0xfff8000000000000);
      for (Value* source : {isShared_ ? addend : old, isShared_ ? old : addend}) {
        Value* bits = b_.CreateOr(b_.asBits(source), isShared_ ? uint64_t{1} << 51 : 0);
        nan = b_.CreateSelect(b_.CreateFCmpUNO(source, source), bits, nan);
      }
      return Values{b_.convert(nan, sum->getType())};
    };
    return b_.branch(b_.CreateFCmpORD(sum, sum), [&] { return Values{sum}; }, chosenNan).front();
  }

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
  const auto sourcesOf = [&](Value* lane) {
    Values own = sources;
    for (size_t i = 0; i < own.size(); ++i) {
      if (buffers[i]) own[i] = b.loadLane(type, buffers[i], lane);
    }
    return own;
  };
  Value* results = returns ? b.buffer(3) : nullptr;
  const auto give = [&](Value* lane, Value* old) {
    if (returns) b.CreateStore(old, b.CreateGEP(type, results, lane));
  };

  if (place.isUniform() && b.lanes > 1) {
    // The lanes take their turns in a register, and memory changes once.
    Value* cell = b.newVariable(type);
    update.replace(place.base, type, [&](Value* first) {
      b.CreateStore(first, cell);
      b.forEachLane(step.e.mask(), [&](Value* lane) {
        Value* old = b.CreateLoad(type, cell);
        give(lane, old);
        b.CreateStore(update.updated(old, sourcesOf(lane)), cell);
      });
      return b.CreateLoad(type, cell);
    });
  } else {
    const bool isShort = update.isPlain() && type->isIntegerTy() && step.e.plan.isSmall;
    // An exchange that acquires must read, even if nothing uses what it reads.
    const bool needsOld = returns || step.has("acquire") || step.has("acq_rel");
    const auto visit = [&](const Place& cells, Value* mask) {
      forEachAddress(
          b, cells, mask,
          [&](Value* lane, Value* address) {
            give(lane, update.apply(address, sourcesOf(lane), needsOld));
          },
          isShort);
      return Values{};
    };
    Value* mask = step.e.mask();
    const auto visitAll = [&] { return visit(withIdleInSlack(b, place, mask), b.allLanes()); };
    const bool mayFill = isShort && place.index && mask != b.allLanes();
    b.branch(
        mayFill ? hasManyLanes(b, mask) : b.getFalse(), visitAll,
        [&] { return visit(place, mask); }, false);
  }
  if (step.opcode() == Opcode::Red) return {};
  if (!returns) return {llvm::Constant::getNullValue(type)};
  return {b.CreateAlignedLoad(b.vectorOf(type), results, llvm::Align(32))};
}

}  // namespace

bool translateAtomic(Step& step) {
  const std::optional<Update> update = Update::of(step);
  if (!update || !canLocate(step.instruction)) return false;
  defineAt(step, [&](const Place& place) {
    const size_t first = step.opcode() == Opcode::Atom ? 2 : 1;
    Values sources;
    for (size_t i = 0; i < update->sourceCount(); ++i)
      sources.push_back(step.scalarOrVector(first + i));
    if (place.isUniform() && update->isIntegerAddition()) {
      return addTogether(step, *update, place.base, sources.front());
    }
    return updateInTurn(step, *update, place, sources);
  });
  return true;
}

}  // namespace ocelot::cpu
