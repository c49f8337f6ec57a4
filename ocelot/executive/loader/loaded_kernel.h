#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "ocelot/executive/loaded_module.h"
#include "ocelot/executive/loader/binder.h"
#include "ocelot/executive/loader/module_variables.h"
#include "ocelot/transforms/preparer.h"

namespace ocelot::executive {

/// The `Kernel` that a `LoadedModule` gives out. Making one places what it can reach, and binds
/// nothing.
class LoadedKernel final : public Kernel {
 public:
  LoadedKernel(const ir::Module& module, uint32_t index, const ModuleVariables& variables,
               transforms::Preparer& preparer, uint64_t functionBase);

  const ir::Module& module() const override { return module_; }
  const ir::Function& source() const override { return module_.functions[index_]; }
  std::string displayName() const override;
  const std::vector<Slot>& parameters() const override { return parameters_; }
  uint32_t dynamicSharedOffset() const override { return dynamicSharedOffset_; }
  uint32_t localBytes() const override;
  bool usesStack() const override { return usesStack_; }
  const BoundFunction& entry(Preparation preparation) const override;
  const BoundFunction& function(uint32_t index, Preparation preparation) const override;
  uint32_t functionAt(uint64_t address) const override;

  const KernelResources& resources() const { return resources_; }

 private:
  void placeVariables(const std::vector<uint32_t>& reached);
  const ir::Function& prepared(uint32_t index, Preparation preparation) const;
  uint32_t deepestChain(Preparation preparation) const;
  /// Throws `Fault` if a function, or one that it calls directly, names what Ocelot cannot place.
  void checkSymbols(uint32_t index) const;

  const ir::Module& module_;
  uint32_t index_;
  const ModuleVariables& variables_;
  transforms::Preparer& preparer_;
  Symbols symbols_;
  std::vector<Slot> parameters_;
  KernelResources resources_;
  uint32_t dynamicSharedOffset_ = 0;
  bool usesStack_ = false;
  bool reachesMissingVariable_ = false;

  mutable std::mutex mutex_;
  mutable std::optional<uint32_t> localBytes_;
  mutable std::map<std::pair<uint32_t, Preparation>, BoundFunction> bound_;
};

}  // namespace ocelot::executive
