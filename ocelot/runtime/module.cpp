#include "ocelot/runtime/module.h"

#include <algorithm>

#include "ocelot/executive/occupancy.h"
#include "ocelot/runtime/allocations.h"
#include "ocelot/runtime/block_counts.h"
#include "ocelot/runtime/capture/hooks.h"
#include "ocelot/runtime/context.h"
#include "ocelot/runtime/program.h"

namespace ocelot::runtime {
namespace {

using executive::DeviceAttribute;

int& clusterAxis(FunctionOptions& options, int attribute) {
  return options.requiredCluster[attribute - static_cast<int>(FunctionAttribute::ClusterWidth)];
}

int within(int value, int least, int most) {
  require(value >= least && value <= most);
  return value;
}

}  // namespace

Function::Function(const Context& context, Handle module,
                   std::shared_ptr<const executive::DeviceFunction> code)
    : contextId_(context.id()),
      module_(module),
      code_(std::move(code)),
      properties_(context.visibleDevice().properties()) {
  options_.maxDynamicSharedBytes =
      std::max(0, properties_[DeviceAttribute::MaxSharedMemoryPerBlock] -
                      static_cast<int>(info().resources.staticSharedBytes));
  if (const auto& cluster = info().tuning.requiredCluster) {
    std::ranges::copy(*cluster, options_.requiredCluster.begin());
  }
}

std::shared_ptr<Function> Function::resolve(Handle handle, Context& context) {
  const std::shared_ptr<Object> object = findObject(handle);
  if (const auto* kernel = dynamic_cast<const KernelSymbol*>(object.get())) {
    return context.functionOf(*kernel);
  }
  return find<Function>(handle);
}

int Function::maxThreadsPerBlock() const {
  return static_cast<int>(
      info().threadLimit.value_or(executive::maxThreadsPerBlock(info(), properties_)));
}

FunctionOptions Function::options() const {
  const std::lock_guard lock(mutex_);
  return options_;
}

int Function::attribute(int attribute) const {
  using enum FunctionAttribute;
  FunctionOptions set = options();
  switch (static_cast<FunctionAttribute>(attribute)) {
    case MaxThreadsPerBlock:
      return maxThreadsPerBlock();
    case SharedBytes:
      return static_cast<int>(info().resources.staticSharedBytes);
    case ConstantBytes:
      return static_cast<int>(info().resources.constantBytes);
    case LocalBytes:
      return static_cast<int>(info().resources.localBytes);
    case Registers:
      return static_cast<int>(info().registers);
    case PtxVersion:
      return static_cast<int>(info().architecture);
    case BinaryVersion:
      return static_cast<int>(properties_.capability());
    case CachesGlobalLoads:
      return 0;
    case MaxDynamicSharedBytes:
      return set.maxDynamicSharedBytes;
    case PreferredCarveout:
      return set.preferredCarveout;
    case ClusterMustBeSet:
      return info().tuning.explicitCluster;
    case ClusterWidth:
    case ClusterHeight:
    case ClusterDepth:
      return clusterAxis(set, attribute);
    case NonPortableClusters:
      return set.nonPortableClusters;
    case ClusterPolicy:
      return set.clusterPolicy;
  }
  fail(Status::InvalidValue);
}

void Function::setAttribute(int attribute, int value) {
  using enum FunctionAttribute;
  const std::lock_guard lock(mutex_);
  switch (static_cast<FunctionAttribute>(attribute)) {
    case MaxDynamicSharedBytes:
      options_.maxDynamicSharedBytes =
          within(value, 0,
                 properties_[DeviceAttribute::MaxSharedMemoryPerBlockOptin] -
                     static_cast<int>(info().resources.staticSharedBytes));
      break;
    case PreferredCarveout:
      options_.preferredCarveout = within(value, -1, 100);
      break;
    case ClusterWidth:
    case ClusterHeight:
    case ClusterDepth:
      require(!info().tuning.requiredCluster);
      clusterAxis(options_, attribute) = within(value, 0, 16);
      break;
    case NonPortableClusters:
      options_.nonPortableClusters = value != 0;
      break;
    case ClusterPolicy:
      options_.clusterPolicy = within(value, 0, 2);
      break;
    default:
      fail(Status::InvalidValue);
  }
  code_->setAttribute(attribute, value);
}

std::shared_ptr<Module> Module::load(Context& context, std::shared_ptr<Program> program) {
  auto module = std::make_shared<Module>(context, std::move(program));
  for (const auto& [name, memory] : module->loaded_->variables()) {
    const Handle owner = memory->kind() == MemoryKind::Managed ? 0 : context.handle();
    const auto allocation = describe(memory, context.visibleDevice().ordinal(), owner);
    allocation->isVariable = true;
    Allocations::instance().add(allocation);
  }
  watchBlockCounts(*module);
  publish(module, &context);
  return module;
}

Module::Module(Context& context, std::shared_ptr<Program> program)
    : context_(context.shared_from_this()),
      program_(std::move(program)),
      loaded_(program_->loadIn(context)) {}

void Module::unload() {
  collectBlockCounts(*this);
  for (const auto& [name, memory] : loaded_->variables()) {
    if (memory->kind() != MemoryKind::Managed) {
      Allocations::instance().erase(memory->address());
    }
  }
  withdraw(*this);
}

std::shared_ptr<Function> Module::findFunction(const std::string& name) {
  const std::lock_guard lock(mutex_);
  if (const auto found = functions_.find(name); found != functions_.end()) {
    return found->second;
  }
  auto code = loaded_->findFunction(name);
  if (!code) {
    return nullptr;
  }
  capture::noteFunction(code, *program_, loaded_);
  const auto function = std::make_shared<Function>(*context_, handle(), std::move(code));
  publish(function, this);
  return functions_[name] = function;
}

const executive::Memory* Module::findVariable(std::string_view name) const {
  const auto found = loaded_->variables().find(name);
  return found == loaded_->variables().end() ? nullptr : found->second.get();
}

}  // namespace ocelot::runtime
