// The part of Emitter that calls the host.

#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include "ocelot/devices/cpu/codegen/emitter.h"
#include "ocelot/devices/cpu/compiled_routine.h"
#include "ocelot/semantics/matrix/fragment.h"

namespace ocelot::cpu {
namespace {

using analysis::Shape;

constexpr llvm::Align kLaneAlignment = llvm::Align::Constant<4>();

llvm::Function* declareCallout(llvm::Module& module, const llvm::Twine& name,
                               llvm::GlobalValue::LinkageTypes linkage) {
  llvm::IRBuilder<> b(module.getContext());
  llvm::Type* word = b.getInt32Ty();
  auto* type =
      llvm::FunctionType::get(b.getVoidTy(), {word, b.getPtrTy(), b.getPtrTy(), word, word}, false);
  llvm::Function* function = llvm::Function::Create(type, linkage, name, module);
  function->setDoesNotThrow();
  return function;
}

llvm::Function* failFunction(llvm::Module& module) {
  if (llvm::Function* known = module.getFunction(kFailSymbol)) return known;
  llvm::Function* function = declareCallout(module, kFailSymbol, llvm::Function::ExternalLinkage);
  function->setDoesNotReturn();
  function->addFnAttr(llvm::Attribute::Cold);
  return function;
}

/// Calls go through a function that saves all registers, so that a rare call costs the code
/// around it nothing.
llvm::Function* executeFunction(llvm::Module& module, const VectorFeatures& features) {
  constexpr const char* kName = "execute";
  if (llvm::Function* known = module.getFunction(kName)) return known;
  llvm::Function* host = declareCallout(module, kExecuteSymbol, llvm::Function::ExternalLinkage);
  llvm::Function* saver = declareCallout(module, kName, llvm::Function::InternalLinkage);
  saver->setCallingConv(llvm::CallingConv::PreserveAll);
  saver->addFnAttr(llvm::Attribute::NoInline);
  saver->addFnAttr(llvm::Attribute::WillReturn);
  llvm::IRBuilder<> b(llvm::BasicBlock::Create(module.getContext(), "", saver));
  Values arguments;
  for (llvm::Argument& argument : saver->args()) arguments.push_back(&argument);
  // LLVM's own vzeroupper would come after the registers are restored, and halve them.
  saver->addFnAttr("target-features", std::string(features.names) + ",-vzeroupper");
  if (features.wideRegisters) b.CreateIntrinsic(llvm::Intrinsic::x86_avx_vzeroupper, {}, {});
  b.CreateCall(host, arguments);
  b.CreateRetVoid();
  return saver;
}

}  // namespace

Value* Emitter::slot(size_t operand) {
  if (!scratch_) {
    size_t operands = 1;
    for (const ir::BasicBlock& block : plan.function.blocks) {
      for (const ir::Instruction& instruction : block.instructions) {
        if (instruction.does(ir::Terminates)) continue;
        operands = std::max(operands, instruction.operands.size());
      }
    }
    scratch_ = b.newVariable(llvm::ArrayType::get(b.getInt8Ty(), operands * kSlotBytes));
    scratch_->setAlignment(llvm::Align(32));
  }
  return b.at(scratch_, operand * kSlotBytes);
}

void Emitter::storeLanes(const ir::Operand& operand, Value* array) {
  llvm::Type* lane = b.getIntNTy(8 * semantics::laneBytes(operand.type));
  b.CreateAlignedStore(b.convert(b.toVector(read(operand)), lane), array, kLaneAlignment);
}

Value* Emitter::loadLanes(const ir::Operand& operand, Value* array, const Shape& result) {
  llvm::Type* lane = b.getIntNTy(8 * semantics::laneBytes(operand.type));
  Value* value = nullptr;
  if (result.isAffine()) {
    Value* first = b.firstLane(mask_);
    value = b.loadLane(lane, array, first);
    value = b.CreateSub(value,
                        b.CreateMul(b.convert(first, lane), b.constantLike(value, result.stride)));
  } else {
    value = b.CreateAlignedLoad(b.vectorOf(lane), array, kLaneAlignment);
  }
  return b.convert(value, b.typeOf(operand.type));
}

void Emitter::emitCall(llvm::Function* callee, const ir::Instruction& instruction, Value* lanes,
                       bool addressOnly) {
  std::vector<Shape> shapes(instruction.operands.size(), Shape::varying());
  for (size_t i = 0; i < shapes.size(); ++i) {
    const ir::Operand& operand = instruction.operands[i];
    if (operand.written || (addressOnly && !operand.address)) continue;
    if (operand.isImmediate() && !operand.negated && ir::bitsOf(operand.type) <= 64) {
      shapes[i] = Shape::of(operand.value);
      continue;
    }
    if (!operand.isRegister() && !operand.isImmediate()) continue;
    if (instruction.opcode() == ir::Opcode::Wmma && semantics::isRepeatedFactor(instruction, i))
      continue;

    const Lanes value = read(operand);
    if (!isPassedCompactly(operand, value.shape)) {
      storeLanes(operand, slot(i));
      continue;
    }
    shapes[i] = value.shape;
    if (value.shape.constant) continue;
    b.CreateStore(b.convert(value.value, b.getInt64Ty()), slot(i));
    if (value.extra) b.CreateStore(value.extra, b.at(slot(i), kSlotIndexOffset));
  }
  Value* site = b.getInt32(sites.size());
  sites.emplace_back(plan.kernel, instruction, shapes);
  b.CreateCall(callee, {site, arguments.group, slot(0), lanes, frameBase()})
      ->setCallingConv(callee->getCallingConv());
}

Values Emitter::callOut(const ir::Instruction& instruction, const Shape& result) {
  emitCall(executeFunction(*b.GetInsertBlock()->getModule(), b.features), instruction, mask_,
           false);
  Values results;
  for (size_t i = 0; i < instruction.operands.size(); ++i) {
    const ir::Operand& operand = instruction.operands[i];
    if (operand.written) results.push_back(loadLanes(operand, slot(i), result));
  }
  return results;
}

void Emitter::fail(const ir::Instruction& instruction, Value* lanes) {
  emitCall(failFunction(*b.GetInsertBlock()->getModule()), instruction, lanes, true);
  b.CreateUnreachable();
}

void Emitter::watchTime(const ir::Instruction& branch) {
  Value* overdue =
      b.GetInsertBlock()->getModule()->getOrInsertGlobal(kOverdueSymbol, b.getInt32Ty());
  b.branch(
      b.CreateIsNull(b.CreateLoad(b.getInt32Ty(), overdue, /*isVolatile=*/true)),
      [] { return Values{}; }, [&] { return callOut(branch, Shape::uniform()); });
}

void Emitter::require(Value* condition, const ir::Instruction& instruction) {
  if (condition == b.getTrue()) return;
  llvm::BasicBlock* good = b.newBlock();
  llvm::BasicBlock* bad = b.newBlock("fault");
  b.CreateCondBr(condition, good, bad, llvm::MDBuilder(b.getContext()).createLikelyBranchWeights());
  b.SetInsertPoint(bad);
  fail(instruction, mask_);
  b.SetInsertPoint(good);
}

}  // namespace ocelot::cpu
