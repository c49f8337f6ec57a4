#include "ocelot/devices/cpu/codegen/regions.h"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "ocelot/devices/cpu/codegen/control.h"
#include "ocelot/executive/address_map.h"
#include "ocelot/executive/layout.h"

namespace ocelot::cpu {
namespace {

using executive::PointId;
using llvm::BasicBlock;
using PointSet = std::vector<PointId>;

/// The arguments of a `Region`, and of the code for one group.
enum RegionArgument : uint8_t { kBlock, kParameters, kGroups, kCount, kFrames, kFrom };

llvm::Function* declare(Builder& b, llvm::Module& module, const llvm::Twine& name) {
  llvm::Type* pointer = b.getPtrTy();
  auto* type = llvm::FunctionType::get(
      b.getInt32Ty(), {pointer, pointer, pointer, b.getInt64Ty(), pointer, b.getInt32Ty()}, false);
  llvm::Function* function =
      llvm::Function::Create(type, llvm::Function::InternalLinkage, name, module);
  function->setDoesNotThrow();
  b.SetInsertPoint(BasicBlock::Create(module.getContext(), "", function));
  return function;
}

/// Points from which the same code can be reached share a region, so that no code is emitted twice.
std::vector<PointSet> partition(llvm::Function& function, const std::vector<BasicBlock*>& resumes) {
  llvm::EquivalenceClasses<BasicBlock*> connected;
  for (BasicBlock& block : function) {
    connected.insert(&block);
    if (!block.getTerminator()) continue;
    for (BasicBlock* successor : llvm::successors(&block)) connected.unionSets(&block, successor);
  }
  std::vector<PointSet> regions;
  llvm::DenseMap<BasicBlock*, size_t> numbers;
  for (PointId point = 0; point < resumes.size(); ++point) {
    const auto [entry, isNew] =
        numbers.try_emplace(connected.getLeaderValue(resumes[point]), regions.size());
    if (isNew) regions.emplace_back();
    regions[entry->second].push_back(point);
  }
  return regions;
}

/// In the code for a group, the count selects the region. It is a constant at each call, so
/// inlining copies that region alone.
void emitDispatch(Builder& b, llvm::Function& group, const std::vector<PointSet>& regions,
                  const std::vector<BasicBlock*>& resumes) {
  llvm::SwitchInst* byRegion = nullptr;
  for (size_t number = 0; number < regions.size(); ++number) {
    BasicBlock* start = b.newBlock();
    if (number == 0) {
      byRegion = b.CreateSwitch(group.getArg(kCount), start);
    } else {
      byRegion->addCase(b.getInt64(number), start);
    }
    b.SetInsertPoint(start);
    llvm::SwitchInst* byPoint =
        b.CreateSwitch(group.getArg(kFrom), resumes[regions[number].front()]);
    for (const PointId point : std::span(regions[number]).subspan(1)) {
      byPoint->addCase(b.getInt32(point), resumes[point]);
    }
  }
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

/// Tells LLVM that it may load early from the block and the parameters, and that frames are apart.
void describeArguments(llvm::Function& region, const Plan& plan) {
  region.addDereferenceableParamAttr(kBlock, sizeof(executive::Block));
  region.addDereferenceableParamAttr(
      kParameters, executive::parameterBytesOf(plan.kernel) + executive::kAllocationSlack);
  for (const unsigned argument : {kBlock, kParameters}) {
    region.addParamAttr(argument,
                        llvm::Attribute::getWithAlignment(region.getContext(), llvm::Align(8)));
  }
  region.addParamAttr(kParameters, llvm::Attribute::NoAlias);
  region.addParamAttr(kFrames, llvm::Attribute::NoAlias);
}

llvm::Function* emitRegion(Builder& b, const Plan& plan, llvm::Function& group, size_t number,
                           const PointSet& points) {
  llvm::Function* region = declare(b, *group.getParent(), "region" + llvm::Twine(number));
  describeArguments(*region, plan);
  Value* from =
      points.size() == 1 ? static_cast<Value*>(b.getInt32(points.front())) : region->getArg(kFrom);
  Value* finished = b.getInt32(executive::kFinished);

  BasicBlock* entry = b.GetInsertBlock();
  BasicBlock* loop = b.newBlock("group");
  b.CreateBr(loop);
  b.SetInsertPoint(loop);
  llvm::PHINode* index = b.CreatePHI(b.getInt64Ty(), 2);
  llvm::PHINode* lowest = b.CreatePHI(b.getInt32Ty(), 2);
  llvm::PHINode* highest = b.CreatePHI(b.getInt32Ty(), 2);
  const auto element = [&](RegionArgument array, uint64_t size) {
    return b.CreateInBoundsPtrAdd(region->getArg(array), b.CreateMul(index, b.getInt64(size)));
  };
  Value* frame = element(kFrames, plan.frame.bytes);

  llvm::CallInst* call = nullptr;
  const auto runGroup = [&] {
    call = b.CreateCall(
        &group, {region->getArg(kBlock), region->getArg(kParameters),
                 element(kGroups, sizeof(executive::Group)), b.getInt64(number), frame, from});
    return Values{call};
  };
  Value* isLive = b.CreateICmpEQ(from, b.getInt32(executive::kEntryPoint));
  if (isLive != b.getTrue()) {
    Value* point = b.CreateLoad(b.getInt32Ty(), b.at(frame, offsetof(executive::Frame, point)));
    isLive = b.CreateOr(isLive, b.CreateICmpNE(point, finished));
  }
  Value* stop = b.branch(isLive, runGroup, [&] { return Values{finished}; }, false).front();

  // Groups that have finished change neither of these.
  Value* low = b.CreateBinaryIntrinsic(llvm::Intrinsic::umin, lowest, stop);
  Value* high = b.CreateBinaryIntrinsic(llvm::Intrinsic::smax, highest, stop);
  Value* next = b.CreateAdd(index, b.getInt64(1));
  const auto carry = [&](llvm::PHINode* phi, Value* initial, Value* updated) {
    phi->addIncoming(initial, entry);
    phi->addIncoming(updated, b.GetInsertBlock());
  };
  carry(index, b.getInt64(0), next);
  carry(lowest, finished, low);
  carry(highest, finished, high);
  BasicBlock* done = b.newBlock("done");
  b.CreateCondBr(b.CreateICmpULT(next, region->getArg(kCount)), loop, done);

  b.SetInsertPoint(done);
  Value* agree =
      b.CreateAnd(b.CreateICmpEQ(low, high), b.CreateICmpNE(high, b.getInt32(kStoppedApart)));
  b.CreateRet(plan.stops.any() ? b.CreateSelect(agree, low, b.getInt32(executive::kScattered))
                               : finished);

  llvm::InlineFunctionInfo info;
  llvm::InlineFunction(*call, info, false, nullptr, /*InsertLifetime=*/false);
  return region;
}

}  // namespace

std::vector<Site> emitRegions(const Plan& plan, VectorFeatures features, llvm::Module& module,
                              const std::string& table) {
  Builder b(module.getContext(), plan.lanes, features);
  llvm::Function* group = declare(b, module, "group");
  Emitter emitter(plan, b,
                  {group->getArg(kBlock), group->getArg(kParameters), group->getArg(kGroups),
                   group->getArg(kFrames)});
  const std::vector<BasicBlock*> resumes = emitControlFlow(emitter);
  const std::vector<PointSet> regions = partition(*group, resumes);
  emitDispatch(b, *group, regions, resumes);
  promoteVariables(*group);

  std::vector<llvm::Constant*> entries(resumes.size());
  for (size_t number = 0; number < regions.size(); ++number) {
    llvm::Function* region = emitRegion(b, plan, *group, number, regions[number]);
    for (const PointId point : regions[number]) entries[point] = region;
  }
  group->eraseFromParent();

  auto* type = llvm::ArrayType::get(b.getPtrTy(), entries.size());
  auto* array = llvm::cast<llvm::GlobalVariable>(module.getOrInsertGlobal(table, type));
  array->setInitializer(llvm::ConstantArray::get(type, entries));
  array->setConstant(true);
  return std::move(emitter.sites);
}

}  // namespace ocelot::cpu
