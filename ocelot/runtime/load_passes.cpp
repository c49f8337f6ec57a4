#include "ocelot/runtime/load_passes.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <utility>
#include <vector>

#include "ocelot/ir/verifier.h"
#include "ocelot/runtime/platform.h"
#include "ocelot/semantics/evaluate.h"
#include "ocelot/transforms/count_blocks.h"

namespace ocelot::runtime {
namespace {

struct UserPass {
  const void* key;
  transforms::ModulePass run;
};

/// A program may add passes from the constructors of its own static objects.
struct UserPasses {
  static UserPasses& instance() {
    static UserPasses passes;
    return passes;
  }

  std::mutex mutex;
  std::vector<UserPass> list;
};

std::vector<transforms::ModulePass> currentPasses() {
  std::vector<transforms::ModulePass> passes;
  const Configuration& configuration = Platform::get().configuration();
  if (!configuration.passes.empty()) {
    passes.push_back(
        transforms::passesNamed(configuration.passes, {.fuses = configuration.fuseMultiplyAdd,
                                                       .isLinked = true,
                                                       .evaluate = semantics::evaluateConstants}));
  }
  auto& [mutex, list] = UserPasses::instance();
  const std::lock_guard lock(mutex);
  for (const UserPass& pass : list) passes.push_back(pass.run);
  if (!configuration.tracing.blockCountFile.empty()) passes.emplace_back(transforms::countBlocks);
  return passes;
}

}  // namespace

transforms::ModulePass passesNamed(std::string_view list, bool fuses) {
  return transforms::passesNamed(list, {.fuses = fuses, .evaluate = semantics::evaluateConstants});
}

void addUserPass(const void* key, transforms::ModulePass pass) {
  auto& [mutex, list] = UserPasses::instance();
  const std::lock_guard lock(mutex);
  const auto known = std::ranges::find(list, key, &UserPass::key);
  (known == list.end() ? list.emplace_back() : *known) = {key, std::move(pass)};
}

bool removeUserPass(const void* key) {
  auto& [mutex, list] = UserPasses::instance();
  const std::lock_guard lock(mutex);
  return std::erase_if(list, [&](const UserPass& pass) { return pass.key == key; }) != 0;
}

void clearUserPasses() {
  auto& [mutex, list] = UserPasses::instance();
  const std::lock_guard lock(mutex);
  list.clear();
}

void applyLoadPasses(ir::Module& module) {
  for (const transforms::ModulePass& pass : currentPasses()) {
    try {
      pass(module);
      ir::verify(module);
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& error) {
      fail(Status::InvalidPtx, fmt::format("{}: a pass failed: {}", module.name, error.what()));
    }
  }
}

}  // namespace ocelot::runtime
