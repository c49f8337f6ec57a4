// Moves, selection, special registers and address conversion.

#include <llvm/IR/MDBuilder.h>

#include "ocelot/devices/cpu/codegen/families.h"
#include "ocelot/executive/address_map.h"

namespace ocelot::cpu {
namespace {

using executive::Block;
using executive::Group;
using ir::Opcode;
using ir::Special;

constexpr uint32_t kMostThreads = 1024;

unsigned componentOf(Special special) { return static_cast<unsigned>(special) % 3; }

Value* blockExtent(Emitter& e, unsigned component) {
  if (const auto& block = e.plan.variant.block) {
    return e.b.getInt32(std::array{block->x, block->y, block->z}[component]);
  }
  return e.b.loadFixed(e.b.getInt32Ty(), e.arguments.block, offsetof(Block, shape) + 4 * component);
}

/// Knowing the range lets LLVM drop many checks on shared addresses.
Value* loadBelow(Builder& b, Value* pointer, uint64_t offset, uint32_t limit) {
  auto* load = llvm::cast<llvm::LoadInst>(b.loadFixed(b.getInt32Ty(), pointer, offset));
  load->setMetadata(
      llvm::LLVMContext::MD_range,
      llvm::MDBuilder(b.getContext()).createRange(llvm::APInt(32, 0), llvm::APInt(32, limit)));
  return load;
}

/// The group's number in its block, where the code knows how many there are; otherwise null.
Value* groupNumber(Emitter& e) {
  if (!e.plan.lockstep || !e.plan.lockstep->groups) return nullptr;
  return e.b.CreateAnd(e.b.CreateTrunc(e.arguments.index, e.b.getInt32Ty()),
                       std::bit_ceil(*e.plan.lockstep->groups) - 1);
}

/// `%tid` of lane 0 from the group's number, if that takes no division; otherwise null.
Value* countedIndex(Emitter& e, unsigned component) {
  Builder& b = e.b;
  Value* number = groupNumber(e);
  if (!number) return nullptr;
  const executive::Dim3 block = *e.plan.variant.block;
  const std::array extents = {(block.x + b.lanes - 1) / b.lanes, block.y, block.z};
  const uint32_t below = component == 0 ? 1 : extents[0] * (component == 1 ? 1 : extents[1]);
  const bool isLast = below * extents[component] == *e.plan.lockstep->groups;
  if (!std::has_single_bit(below) || !(isLast || std::has_single_bit(extents[component]))) {
    return nullptr;
  }
  Value* index = b.CreateLShr(number, std::countr_zero(below));
  if (!isLast) index = b.CreateAnd(index, extents[component] - 1);
  return component == 0 ? b.CreateMul(index, b.getInt32(b.lanes)) : index;
}

Value* firstThread(Emitter& e) {
  if (Value* number = e.plan.variant.fillsItsGroups() ? groupNumber(e) : nullptr) {
    return e.b.CreateMul(number, e.b.getInt32(e.b.lanes));
  }
  return loadBelow(e.b, e.arguments.group, offsetof(Group, firstThread), kMostThreads);
}

Value* threadIndex(Emitter& e, unsigned component) {
  Builder& b = e.b;
  if (e.plan.variant.grouping.byRow) {
    const auto* extent = llvm::dyn_cast<llvm::ConstantInt>(blockExtent(e, component));
    const uint32_t limit = extent ? extent->getZExtValue() : kMostThreads;
    if (component == 0 && limit <= b.lanes) return b.getInt32(0);
    if (Value* counted = countedIndex(e, component)) return counted;
    return loadBelow(b, e.arguments.group, offsetof(Group, tid) + 4 * component, limit);
  }
  Value* index = b.CreateAdd(b.splat(firstThread(e)), b.steps(b.getInt32Ty(), 1));
  for (unsigned i = 0; i < component; ++i) index = b.CreateUDiv(index, b.splat(blockExtent(e, i)));
  return b.CreateURem(index, b.splat(blockExtent(e, component)));
}

Value* laneMask(Builder& b, Special special) {
  Value* own = b.CreateShl(b.splat(b.getInt32(1)), b.steps(b.getInt32Ty(), 1));
  Value* below = b.CreateSub(own, b.constantLike(own, 1));
  switch (special) {
    case Special::LaneMaskEq:
      return own;
    case Special::LaneMaskLt:
      return below;
    case Special::LaneMaskLe:
      return b.CreateOr(below, own);
    case Special::LaneMaskGe:
      return b.CreateNot(below);
    default:
      return b.CreateNot(b.CreateOr(below, own));
  }
}

Value* specialValue(Emitter& e, Special special) {
  Builder& b = e.b;
  const unsigned component = componentOf(special);
  if (special <= Special::TidZ) return threadIndex(e, component);
  if (special <= Special::NtidZ) return blockExtent(e, component);
  if (special == Special::CtaidX && e.plan.lockstep && e.plan.lockstep->blocksTogether > 1) {
    return e.arguments.blockX;
  }
  if (special <= Special::NctaidZ) {
    const size_t field =
        special <= Special::CtaidZ ? offsetof(Block, index) : offsetof(Block, grid);
    return loadBelow(b, e.arguments.block, field + 4 * component, 1U << 31);
  }
  switch (special) {
    case Special::LaneId:
      return b.getInt32(0);
    case Special::WarpId:
      return b.CreateLShr(firstThread(e), 5);
    case Special::FrameBase:
      return e.frameBase();
    default:
      return laneMask(b, special);
  }
}

/// `mov.b64 {lo, hi}, a` and the reverse.
void translatePacking(Step& step) {
  Builder& b = step.b;
  const size_t parts = step.operandCount() - 1;
  const unsigned bits = ir::bitsOf(step.type());
  const unsigned partBits = bits / parts;
  if (step.operand(0).listed) {
    Value* whole = b.asBits(step.source(parts));
    for (size_t i = 0; i < parts; ++i) {
      step.define(b.convert(b.CreateLShr(whole, i * partBits), b.getIntNTy(partBits)));
    }
    return;
  }
  Value* whole = nullptr;
  for (size_t i = 0; i < parts; ++i) {
    Value* part = b.convert(b.asBits(step.source(i + 1)), b.getIntNTy(bits));
    whole = whole ? b.CreateOr(whole, b.CreateShl(part, i * partBits)) : part;
  }
  step.define(whole);
}

/// What `cvta` adds to an address.
uint64_t windowOffset(const Step& step) {
  const uint64_t window = executive::windowOf(step.instruction.mnemonic->space());
  return step.has("to") ? -window : window;
}

}  // namespace

bool hasInlineCode(const Emitter& e, Special special) {
  if (special <= Special::NctaidZ || special == Special::FrameBase) return true;
  return e.plan.lanes == executive::kWarpSize &&
         (special == Special::LaneId || special == Special::WarpId ||
          (special >= Special::LaneMaskEq && special <= Special::LaneMaskGt));
}

Lanes readSpecial(Emitter& e, const ir::Operand& operand) {
  const analysis::Shape shape = e.plan.divergence.rules().source(operand);
  if (shape.constant) return {shape, e.b.getInt32(*shape.constant)};
  return {shape, specialValue(e, operand.special())};
}

bool translateMove(Step& step) {
  Builder& b = step.b;
  switch (step.opcode()) {
    case Opcode::Mov: {
      const ir::Operand& source = step.operand(1);
      if (source.kind == ir::Operand::Kind::Special && !hasInlineCode(step.e, source.special())) {
        return false;
      }
      if (step.operandCount() == 2) {
        step.define(b.reshape(step.lanes(1), step.shape));
        return true;
      }
      if (step.instruction.mnemonic->vectorSize != 1 || ir::bitsOf(step.type()) > 64) return false;
      translatePacking(step);
      return true;
    }
    case Opcode::Selp: {
      const Lanes condition = step.lanes(3);
      step.define(b.CreateSelect(condition.value, step.source(1), step.source(2)));
      return true;
    }
    case Opcode::Cvta: {
      Value* address = step.source(1);
      step.define(b.CreateAdd(address, b.constantLike(address, windowOffset(step))));
      return true;
    }
    default:
      return false;
  }
}

void translateIndexed(Step& step) {
  Builder& b = step.b;
  const analysis::ShapeRules& rules = step.e.plan.divergence.rules();
  // These instructions are linear, so they can work on the offset alone and pass the index on.
  Value* index = nullptr;
  const auto term = [&](size_t number) -> Value* {
    const ir::Operand& operand = step.operand(number);
    const Lanes value = step.lanes(number);
    if (value.shape.isIndexed()) {
      index = value.extra;
    } else if (ir::bitsOf(operand.type) == 32 && rules.widened(operand, 64).isIndexed()) {
      index = step.shape.affineIndex ? value.value : b.toVector(value);
      return b.getInt64(0);
    }
    return b.convert(value.value, b.getInt64Ty(), ir::isSigned(operand.type));
  };

  Value* offset = term(1);
  switch (step.opcode()) {
    case Opcode::Add:
      offset = b.CreateAdd(offset, term(2));
      break;
    case Opcode::Sub:
      offset = b.CreateSub(offset, term(2));
      break;
    case Opcode::Neg:
      offset = b.CreateNeg(offset);
      break;
    case Opcode::Not:
      offset = b.CreateNot(offset);
      break;
    case Opcode::Shl:
      offset = b.CreateShl(offset, *step.lanes(2).shape.constant);
      break;
    case Opcode::Mul:
    case Opcode::Mad:
      offset = b.CreateMul(offset, term(2));
      if (step.opcode() == Opcode::Mad) offset = b.CreateAdd(offset, term(3));
      break;
    case Opcode::Cvta:
      offset = b.CreateAdd(offset, b.getInt64(windowOffset(step)));
      break;
    default:
      break;
  }
  step.define(Lanes{step.shape, offset, index});
}

}  // namespace ocelot::cpu
