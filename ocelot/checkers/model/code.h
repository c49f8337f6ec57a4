#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "ocelot/checkers/init/plan.h"
#include "ocelot/checkers/memory/pointer_plan.h"
#include "ocelot/checkers/model/step.h"
#include "ocelot/checkers/race/write_plan.h"
#include "ocelot/checkers/report/finding.h"

namespace ocelot::checkers {

/// What is kept of an instruction for reports, even after its module has been unloaded.
struct Site {
  const ir::Module* module = nullptr;
  const std::string* function = nullptr;
  const ir::Mnemonic* mnemonic = nullptr;
  uint32_t location = 0;
  uint32_t line = 0;
  SiteId caller = 0;
  Strength strength = Strength::Weak;
  Scope scope = Scope::Device;
  /// The logarithm of a lane's bytes, set when it first makes a run of accesses; see `Record`.
  std::optional<uint8_t> laneShift;
};

/// A running function, decoded for the checks.
struct Function {
  Function(const ir::Module& module, const ir::Function& code,
           const trace::FunctionSymbols& symbols);

  const ir::Module& module;
  const ir::Function& code;
  const trace::FunctionSymbols& symbols;
  /// By `InstructionEvent::index`.
  std::vector<Step> steps;
  PointerPlan pointers;
  InitPlan init;
  WritePlan writes;
  /// By symbol; empty until the function first runs.
  std::vector<ObjectId> objects;
  /// For each site that has called it, its own sites by index; 0 for one not yet made.
  std::unordered_map<SiteId, std::vector<SiteId>> sites;
  std::map<std::pair<SiteId, const ir::Instruction*>, SiteId> callSites;
};

/// The functions and sites seen so far.
class Code {
 public:
  std::shared_ptr<Function> functionOf(const ir::Module& module,
                                       const trace::InstructionEvent& event);
  /// The site of the innermost of an event's callers; 0 if it has none.
  SiteId callerOf(const trace::InstructionEvent& event);
  /// Returns 0 when there are no numbers left.
  SiteId addSite(const Function& function, const Step& step, SiteId caller);
  void unload(const std::shared_ptr<const ir::Module>& module);

  Site& operator[](SiteId id) { return sites_[id]; }
  const Site& operator[](SiteId id) const { return sites_[id]; }
  std::vector<StackFrame> frames(SiteId id) const;
  /// Whether two sites are copies of one place in the source.
  bool areAlike(SiteId a, SiteId b) const;

 private:
  std::unordered_map<const ir::Function*, std::shared_ptr<Function>> functions_;
  std::vector<Site> sites_ = {{}};
  std::set<std::string> names_;
  /// Unloaded, but named by sites.
  std::set<std::shared_ptr<const ir::Module>> keptModules_;
};

}  // namespace ocelot::checkers
