#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "ocelot/executive/device.h"
#include "ocelot/runtime/object.h"

namespace ocelot::runtime {

class Context;
class Program;

/// Numbered like `CUfunction_attribute`.
enum class FunctionAttribute : int {
  MaxThreadsPerBlock,
  SharedBytes,
  ConstantBytes,
  LocalBytes,
  Registers,
  PtxVersion,
  BinaryVersion,
  CachesGlobalLoads,
  MaxDynamicSharedBytes,
  PreferredCarveout,
  ClusterMustBeSet,
  ClusterWidth,
  ClusterHeight,
  ClusterDepth,
  NonPortableClusters,
  ClusterPolicy,
};

/// What a program may set on a function.
struct FunctionOptions {
  int maxDynamicSharedBytes = 0;
  int preferredCarveout = -1;
  /// All 0 if none is required.
  std::array<int, 3> requiredCluster = {};
  int nonPortableClusters = 0;
  int clusterPolicy = 0;
};

/// The next launch of a function, as the oldest driver calls put it together piece by piece.
struct StagedLaunch {
  executive::LaunchShape shape;
  std::vector<std::byte> parameters;
  size_t parameterBytes = 0;
};

/// A kernel in one context: `CUfunction`. Thread-safe.
class Function final : public Object {
 public:
  Function(const Context& context, Handle module,
           std::shared_ptr<const executive::DeviceFunction> code);

  /// For the handle of a function, or of a kernel symbol, which is then loaded in `context`.
  static std::shared_ptr<Function> resolve(Handle handle, Context& context);

  uint64_t contextId() const { return contextId_; }
  Handle module() const { return module_; }
  const std::shared_ptr<const executive::DeviceFunction>& code() const { return code_; }
  const executive::FunctionInfo& info() const { return code_->info(); }
  const executive::DeviceProperties& deviceProperties() const { return properties_; }
  int maxThreadsPerBlock() const;

  FunctionOptions options() const;
  /// Both take any number that a program gives for a `FunctionAttribute`.
  int attribute(int attribute) const;
  void setAttribute(int attribute, int value);
  void setAttribute(FunctionAttribute attribute, int value) {
    setAttribute(static_cast<int>(attribute), value);
  }

  /// Unguarded: the calls that use it cannot be made from several threads anyway.
  StagedLaunch staged;

 private:
  uint64_t contextId_;
  Handle module_;
  std::shared_ptr<const executive::DeviceFunction> code_;
  const executive::DeviceProperties& properties_;
  mutable std::mutex mutex_;
  FunctionOptions options_;
};

/// A program in one context, with its own copy of the variables: `CUmodule`. Thread-safe.
class Module final : public Object {
 public:
  /// Makes one and publishes it.
  static std::shared_ptr<Module> load(Context& context, std::shared_ptr<Program> program);

  Module(Context& context, std::shared_ptr<Program> program);

  /// Withdraws it. Launches that are under way keep what they need.
  void unload();

  Context& context() const { return *context_; }
  Program& program() const { return *program_; }
  const executive::Variables& variables() const { return loaded_->variables(); }

  /// Each is null if there is none of that name.
  std::shared_ptr<Function> findFunction(const std::string& name);
  const executive::Memory* findVariable(std::string_view name) const;

 private:
  std::shared_ptr<Context> context_;
  std::shared_ptr<Program> program_;
  std::shared_ptr<executive::DeviceModule> loaded_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Function>> functions_;
};

}  // namespace ocelot::runtime
