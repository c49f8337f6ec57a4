#include "ocelot/devices/cpu/codegen/group_code.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "ocelot/devices/cpu/codegen/control.h"
#include "ocelot/devices/cpu/codegen/regions.h"
#include "ocelot/executive/address_map.h"
#include "ocelot/executive/layout.h"

namespace ocelot::cpu {
namespace {

using executive::PointId;
using llvm::BasicBlock;

/// The arguments of the code for one group, after those of a `Region`. `kCount` selects the part.
enum GroupArgument : uint8_t { kIndex = kFrom + 1, kCommonIn, kCommonOut, kBlockX };

constexpr const char* kGroupFunction = "group";

/// In lockstep, a point that reaches fewer LLVM instructions gets a copy of its own.
constexpr size_t kLargestCopy = 400;

llvm::Function* declare(Builder& b, llvm::Module& module, const llvm::Twine& name,
                        llvm::ArrayRef<llvm::Type*> more) {
  llvm::Type* pointer = b.getPtrTy();
  llvm::SmallVector<llvm::Type*> arguments = {pointer,        pointer, pointer,
                                              b.getInt64Ty(), pointer, b.getInt32Ty()};
  arguments.append(more.begin(), more.end());
  llvm::Function* function =
      llvm::Function::Create(llvm::FunctionType::get(b.getInt32Ty(), arguments, false),
                             llvm::Function::InternalLinkage, name, module);
  function->setDoesNotThrow();
  b.SetInsertPoint(BasicBlock::Create(module.getContext(), "", function));
  return function;
}

/// Done before the loop over groups exists, so that no register seems to live from group to group.
void promoteVariables(llvm::Function& function) {
  llvm::removeUnreachableBlocks(function);
  std::vector<llvm::AllocaInst*> variables;
  for (llvm::Instruction& instruction : function.getEntryBlock()) {
    auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (variable && llvm::isAllocaPromotable(variable)) variables.push_back(variable);
  }
  llvm::DominatorTree dominators(function);
  llvm::PromoteMemToReg(variables, dominators);
}

bool reachesLittle(BasicBlock* start) {
  size_t size = 0;
  for (const BasicBlock* block : llvm::depth_first(start)) {
    size += block->size();
    if (size > kLargestCopy) return false;
  }
  return true;
}

}  // namespace

llvm::Function* declareRegion(Builder& b, const Plan& plan, llvm::Module& module,
                              const llvm::Twine& name) {
  llvm::Function* region = declare(b, module, name, {});
  if (plan.flushesInHardware) region->addFnAttr("denormal-fp-math", "preserve-sign");
  // LLVM may load early from the block and the parameters, and frames are apart from all else.
  region->addDereferenceableParamAttr(kBlock, sizeof(executive::Block));
  region->addDereferenceableParamAttr(
      kParameters, executive::parameterBytesOf(plan.kernel) + executive::kAllocationSlack);
  for (const unsigned argument : {kBlock, kParameters}) {
    region->addParamAttr(argument,
                         llvm::Attribute::getWithAlignment(b.getContext(), llvm::Align(8)));
  }
  region->addParamAttr(kParameters, llvm::Attribute::NoAlias);
  region->addParamAttr(kFrames, llvm::Attribute::NoAlias);
  return region;
}

GroupCode::GroupCode(Builder& builder, const Plan& plan, llvm::Module& module,
                     Explanation* explanation)
    : b_(builder),
      plan_(plan),
      function_(declare(b_, module, kGroupFunction,
                        {b_.getInt64Ty(), b_.getPtrTy(), b_.getPtrTy(), b_.getInt32Ty()})),
      emitter_(plan, b_, explanation,
               {.block = function_->getArg(kBlock),
                .parameters = function_->getArg(kParameters),
                .group = function_->getArg(kGroups),
                .frame = function_->getArg(kFrames),
                .index = function_->getArg(kIndex),
                .commonIn = function_->getArg(kCommonIn),
                .commonOut = function_->getArg(kCommonOut),
                .blockX = function_->getArg(kBlockX)}),
      resumes_(emitControlFlow(emitter_)) {
  partition();
  emitDispatch();
}

/// Points from which the same code can be reached share a part, so that code stays linear in size.
void GroupCode::partition() {
  llvm::EquivalenceClasses<BasicBlock*> connected;
  for (BasicBlock& block : *function_) {
    connected.insert(&block);
    if (!block.getTerminator()) continue;
    for (BasicBlock* successor : llvm::successors(&block)) connected.unionSets(&block, successor);
  }
  // Groups in a stepped loop are at different points of one part.
  llvm::DenseSet<BasicBlock*> stepped;
  for (PointId point = 0; point < resumes_.size(); ++point) {
    if (plan_.stops.all()[point].isStep) stepped.insert(connected.getLeaderValue(resumes_[point]));
  }

  llvm::DenseMap<BasicBlock*, size_t> numbers;
  for (PointId point = 0; point < resumes_.size(); ++point) {
    BasicBlock* leader = connected.getLeaderValue(resumes_[point]);
    if (plan_.lockstep && !stepped.contains(leader) && reachesLittle(resumes_[point])) {
      parts_.push_back({point});
      continue;
    }
    const auto [entry, isNew] = numbers.try_emplace(leader, parts_.size());
    if (isNew) parts_.emplace_back();
    parts_[entry->second].push_back(point);
  }
}

/// The part is a constant at each call, so inlining copies that part alone.
void GroupCode::emitDispatch() {
  llvm::SwitchInst* byPart = nullptr;
  for (size_t number = 0; number < parts_.size(); ++number) {
    BasicBlock* start = b_.newBlock();
    if (number == 0) {
      byPart = b_.CreateSwitch(function_->getArg(kCount), start);
    } else {
      byPart->addCase(b_.getInt64(number), start);
    }
    b_.SetInsertPoint(start);
    llvm::SwitchInst* byPoint =
        b_.CreateSwitch(function_->getArg(kFrom), resumes_[parts_[number].front()]);
    for (const PointId point : std::span(parts_[number]).subspan(1)) {
      byPoint->addCase(b_.getInt32(point), resumes_[point]);
    }
  }
}

PointSet GroupCode::stopsOf(size_t part) const {
  PointSet stops;
  llvm::df_iterator_default_set<BasicBlock*> seen;
  for (const PointId point : parts_[part]) {
    for (const BasicBlock* block : llvm::depth_first_ext(resumes_[point], seen)) {
      const auto* exit = llvm::dyn_cast<llvm::ReturnInst>(block->getTerminator());
      if (!exit) continue;
      const PointId stop = llvm::cast<llvm::ConstantInt>(exit->getReturnValue())->getZExtValue();
      if (stop != executive::kFinished && !llvm::is_contained(stops, stop)) stops.push_back(stop);
    }
  }
  return stops;
}

Value* GroupCode::frameOf(Value* index) {
  return b_.CreateInBoundsPtrAdd(b_.GetInsertBlock()->getParent()->getArg(kFrames),
                                 b_.CreateMul(index, b_.getInt64(plan_.frame.bytes)));
}

Value* GroupCode::call(const Call& call) {
  const llvm::Function* region = b_.GetInsertBlock()->getParent();
  Value* group = b_.CreateInBoundsPtrAdd(
      region->getArg(kGroups), b_.CreateMul(call.index, b_.getInt64(sizeof(executive::Group))));
  const auto orNull = [&](Value* pointer) {
    return pointer ? pointer : llvm::ConstantPointerNull::get(b_.getPtrTy());
  };
  return b_.CreateCall(
      function_, {region->getArg(kBlock), region->getArg(kParameters), group,
                  b_.getInt64(call.part), call.frame, call.from, call.index, orNull(call.commonIn),
                  orNull(call.commonOut), call.blockX ? call.blockX : b_.getInt32(0)});
}

void inlineGroupCode(llvm::Module& module) {
  llvm::Function* function = module.getFunction(kGroupFunction);
  promoteVariables(*function);
  // What is left on the stack is scratch space. The copies in one region share it.
  llvm::LLVMContext& context = module.getContext();
  const unsigned origin = context.getMDKindID("ocelot.scratch");
  for (llvm::Instruction& instruction : function->getEntryBlock()) {
    if (!llvm::isa<llvm::AllocaInst>(instruction)) continue;
    instruction.setMetadata(origin, llvm::MDNode::getDistinct(context, {}));
  }
  llvm::DenseMap<std::pair<llvm::Function*, llvm::MDNode*>, llvm::AllocaInst*> shared;
  for (llvm::User* call : llvm::to_vector(function->users())) {
    llvm::InlineFunctionInfo info;
    llvm::InlineFunction(*llvm::cast<llvm::CallInst>(call), info, false, nullptr,
                         /*InsertLifetime=*/false);
    for (llvm::AllocaInst* copy : info.StaticAllocas) {
      const auto [first, isNew] =
          shared.try_emplace({copy->getFunction(), copy->getMetadata(origin)}, copy);
      if (isNew) continue;
      copy->replaceAllUsesWith(first->second);
      copy->eraseFromParent();
    }
  }
  function->eraseFromParent();
}

}  // namespace ocelot::cpu
