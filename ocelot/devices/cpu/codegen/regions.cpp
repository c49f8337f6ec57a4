#include "ocelot/devices/cpu/codegen/regions.h"

#include <llvm/IR/Module.h>

#include "ocelot/devices/cpu/codegen/control.h"
#include "ocelot/devices/cpu/codegen/whole_block.h"

namespace ocelot::cpu {
namespace {

using executive::PointId;
using llvm::BasicBlock;

/// For a function that needs the scheduler: one loop over the groups, through one part of it.
llvm::Function* emitRegion(Builder& b, const Plan& plan, GroupCode& code, llvm::Module& module,
                           size_t part) {
  llvm::Function* region = declareRegion(b, plan, module, "region" + llvm::Twine(part));
  const PointSet& points = code.parts()[part];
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
  const auto runGroup = [&] { return Values{code.call({part, index, code.frameOf(index), from})}; };
  Value* isLive = b.CreateICmpEQ(from, b.getInt32(executive::kEntryPoint));
  if (isLive != b.getTrue()) {
    Value* point =
        b.CreateLoad(b.getInt32Ty(), b.at(code.frameOf(index), offsetof(executive::Frame, point)));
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
  b.CreateRet(b.CreateSelect(agree, low, b.getInt32(executive::kScattered)));
  return region;
}

}  // namespace

std::vector<Site> emitRegions(const Plan& plan, VectorFeatures features, llvm::Module& module,
                              const std::string& table, Explanation* explanation) {
  Builder b(module.getContext(), plan.lanes, features);
  GroupCode code(b, plan, module, explanation);
  std::vector<llvm::Constant*> entries;
  if (plan.lockstep) {
    entries.push_back(emitWholeBlock(b, plan, code, module));
  } else {
    entries.resize(plan.stops.all().size());
    for (size_t part = 0; part < code.parts().size(); ++part) {
      llvm::Function* region = emitRegion(b, plan, code, module, part);
      for (const PointId point : code.parts()[part]) entries[point] = region;
    }
  }

  auto* type = llvm::ArrayType::get(b.getPtrTy(), entries.size());
  auto* array = llvm::cast<llvm::GlobalVariable>(module.getOrInsertGlobal(table, type));
  array->setInitializer(llvm::ConstantArray::get(type, entries));
  array->setConstant(true);
  return code.takeSites();
}

}  // namespace ocelot::cpu
