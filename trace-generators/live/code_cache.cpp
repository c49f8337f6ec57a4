#include "trace-generators/live/code_cache.h"

namespace ocelot::generators {

const WrittenInstruction* MappedKernel::mapOf(const ir::Function& running) {
  const std::lock_guard lock(mutex_);
  const auto [entry, isNew] = maps_.try_emplace(running.name);
  if (isNew) entry->second = mapInstructions(*code_, running);
  return entry->second.data();
}

std::shared_ptr<MappedKernel> CodeCache::find(const ir::Module& module,
                                              const ir::Function& kernel) {
  const std::lock_guard lock(mutex_);
  Entry& entry = modules_[&module];
  std::shared_ptr<MappedKernel>& mapped = entry.kernels[&kernel];
  if (!mapped) {
    mapped = std::make_shared<MappedKernel>(std::shared_ptr<const ir::Module>(entry.owner, &module),
                                            kernel);
  }
  return mapped;
}

void CodeCache::moduleUnloaded(const std::shared_ptr<const ir::Module>& module) {
  const std::lock_guard lock(mutex_);
  if (const auto node = modules_.extract(module.get())) *node.mapped().owner = module;
}

}  // namespace ocelot::generators
