// Loads, stores and fences.

#include "ocelot/devices/cpu/codegen/address.h"
#include "ocelot/devices/cpu/codegen/families.h"
#include "ocelot/devices/cpu/codegen/prefetch.h"
#include "ocelot/executive/address_map.h"
#include "ocelot/ir/queries.h"

namespace ocelot::cpu {
namespace {

using ir::Opcode;
using ir::Space;
using llvm::AtomicOrdering;

/// x86 keeps loads and stores in order, so all that acquiring and releasing must restrain is LLVM.
void orderForCompiler(Builder& b) {
  b.CreateFence(AtomicOrdering::SequentiallyConsistent, llvm::SyncScope::SingleThread);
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
  if (!canLocate(step.instruction)) return false;

  const bool isLocal = mnemonic.space() == Space::Local;
  if (step.has("release")) orderForCompiler(b);
  defineAt(step, [&](Place place) {
    place.isVolatile = ir::isOrderedAccess(step.instruction);
    place.isHot &= step.e.plan.isSmall;
    Value* mask = step.e.mask();
    if (!stores) {
      prefetchAhead(step, place);
      return (isLocal ? loadLocal : loadFrom)(b, place, b.typeOf(step.type()), count, mask);
    }
    Values elements;
    for (unsigned i = 1; i <= count; ++i) elements.push_back(step.scalarOrVector(i));
    const auto store = [&] {
      prefetchAhead(step, place);
      (isLocal ? storeLocal : storeTo)(b, place, elements, mask);
      return Values{};
    };
    if (!step.e.plan.streams(step.instruction)) return store();
    const auto stream = [&] {
      streamTo(b, place, elements);
      return Values{};
    };
    return b.branch(fillsCacheLines(b, place, elements, mask), stream, store, false);
  });
  if (step.has("acquire")) orderForCompiler(b);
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
