#pragma once

#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>

#include "ocelot/devices/cpu/codegen/place.h"
#include "ocelot/devices/cpu/codegen/step.h"
#include "ocelot/devices/cpu/explanation.h"

/// The code generator says how it has treated an instruction as LLVM's own passes do: through the
/// diagnostics of the context.
namespace ocelot::cpu {

class Remark final : public llvm::DiagnosticInfo {
 public:
  Remark(const ir::Instruction& about, Treatment how)
      : DiagnosticInfo(kind(), llvm::DS_Remark), instruction(about), treatment(how) {}

  static bool classof(const DiagnosticInfo* info) { return info->getKind() == kind(); }
  void print(llvm::DiagnosticPrinter& printer) const override {
    printer << instruction.mnemonic->text;
  }

  const ir::Instruction& instruction;
  const Treatment treatment;

 private:
  static int kind() {
    static const int number = llvm::getNextAvailablePluginDiagnosticKind();
    return number;
  }
};

/// Takes the remarks, and keeps them if there is a place for them.
class RemarkCollector final : public llvm::DiagnosticHandler {
 public:
  explicit RemarkCollector(Explanation* explanation) : explanation_(explanation) {}

  bool handleDiagnostics(const llvm::DiagnosticInfo& info) override {
    const auto* remark = llvm::dyn_cast<Remark>(&info);
    if (remark && explanation_) explanation_->note(remark->instruction, remark->treatment);
    return remark != nullptr;
  }

 private:
  Explanation* explanation_;
};

inline void remarkOnCallOut(Step& step) {
  step.b.getContext().diagnose(Remark(step.instruction, {Treatment::Kind::CallsOut}));
}

inline void remarkOnAccess(Step& step, const Place& place) {
  const Treatment treatment = {place.index ? Treatment::Kind::Gathered : Treatment::Kind::Regular,
                               place.stride};
  step.b.getContext().diagnose(Remark(step.instruction, treatment));
}

}  // namespace ocelot::cpu
