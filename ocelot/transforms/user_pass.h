#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "ocelot/analysis/manager.h"
#include "ocelot/ir/module.h"

/// The classes that a user's own pass derives from: see docs/passes.md.
namespace ocelot {

class PTXPass {
 public:
  /// The name is for messages. Without one, that of the class is used.
  explicit PTXPass(std::string name = {}) : name_(std::move(name)) {}
  virtual ~PTXPass() = default;

  const std::string& name() const { return name_; }

 private:
  friend void runPass(PTXPass& pass, ir::Module& module);
  virtual void apply(ir::Module& module) = 0;

  std::string name_;
};

/// Runs a pass, and verifies the IR that it leaves. Throws `hydrazine::Error` with the name of the
/// pass if that is invalid or if the pass throws. The module is then of no further use.
void runPass(PTXPass& pass, ir::Module& module);

/// May change anything in a module.
class ModulePass : public PTXPass {
 public:
  using PTXPass::PTXPass;
  virtual void runOnModule(ir::Module& module) = 0;

 private:
  void apply(ir::Module& module) final { runOnModule(module); }
};

/// Only looks at a module.
class ImmutablePass : public PTXPass {
 public:
  using PTXPass::PTXPass;
  virtual void runOnModule(const ir::Module& module) = 0;

 private:
  void apply(ir::Module& module) final { runOnModule(module); }
};

namespace transforms {

/// Visits each kernel and device function that has a body. `Module` and `Function` may be const.
template <typename Module, typename Function>
class FunctionVisitor : public PTXPass {
 public:
  using PTXPass::PTXPass;

  /// Before a module's first function. This is the place to add variables and declarations to it.
  virtual void initialize(Module& /*module*/) {}
  virtual void runOnKernel(Function& function) = 0;
  /// After its last.
  virtual void finalize() {}

 protected:
  const ir::Module& module() const { return *module_; }
  /// Of the function that is being visited. Call `invalidate` on it after a change, if you go on
  /// to ask for more.
  analysis::Manager& analyses() { return analyses_.value(); }

 private:
  void apply(ir::Module& module) final {
    module_ = &module;
    initialize(module);
    for (ir::Function& function : module.functions) {
      if (!function.isDefined()) continue;
      analyses_.emplace(function);
      runOnKernel(function);
    }
    analyses_.reset();
    finalize();
  }

  const ir::Module* module_ = nullptr;
  std::optional<analysis::Manager> analyses_;
};

/// Goes up with every change that needs the plug-ins of passes to be compiled again, such as one to
/// the layout of the IR.
constexpr uint32_t kPassPluginVersion = 1;

}  // namespace transforms

/// May change each function.
class KernelPass : public transforms::FunctionVisitor<ir::Module, ir::Function> {
 public:
  using FunctionVisitor::FunctionVisitor;
};

/// Only looks at each function.
class ImmutableKernelPass
    : public transforms::FunctionVisitor<const ir::Module, const ir::Function> {
 public:
  using FunctionVisitor::FunctionVisitor;
};

/// May change the instructions of each basic block, and add registers, but not blocks.
class BasicBlockPass : public KernelPass {
 public:
  using KernelPass::KernelPass;

  virtual void initializeKernel(ir::Function& /*function*/) {}
  virtual void runOnBlock(ir::BasicBlock& block) = 0;
  virtual void finalizeKernel() {}

 protected:
  ir::Function& function() const { return *function_; }

 private:
  void runOnKernel(ir::Function& function) final {
    function_ = &function;
    initializeKernel(function);
    for (ir::BasicBlock& block : function.blocks) runOnBlock(block);
    finalizeKernel();
  }

  ir::Function* function_ = nullptr;
};

}  // namespace ocelot

/// Makes a shared library a pass that `--passes` can name by its path. One `Pass` is made for each
/// module, and destroyed when it has run.
#define OCELOT_PASS_PLUGIN(Pass)                                             \
  extern "C" [[gnu::visibility("default")]] uint32_t ocelot_pass_version() { \
    return ::ocelot::transforms::kPassPluginVersion;                         \
  }                                                                          \
  extern "C" [[gnu::visibility("default")]] ::ocelot::PTXPass* ocelot_pass() { return new Pass(); }
