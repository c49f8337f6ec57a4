#include <mutex>
#include <set>

#include "ocelot/api/boundary.h"
#include "ocelot/api/ocelot.h"
#include "ocelot/runtime/load_passes.h"

namespace ocelot {
namespace {

/// The mutex is also held while a pass runs. So a pass sees one module at a time, and a load that
/// had already begun does not reach one that has been removed.
struct AddedPasses {
  /// Never destroyed, since the program's own static destructors may remove passes.
  static AddedPasses& instance() {
    static auto& added = *new AddedPasses;
    return added;
  }

  std::recursive_mutex mutex;
  std::set<PTXPass*> passes;
};

void runIfAdded(PTXPass* pass, ir::Module& module) {
  auto& [mutex, passes] = AddedPasses::instance();
  const std::lock_guard lock(mutex);
  const api::Callback callback;
  if (passes.contains(pass)) runPass(*pass, module);
}

}  // namespace

void addPTXPass(PTXPass& pass) {
  auto& [mutex, passes] = AddedPasses::instance();
  const std::lock_guard lock(mutex);
  passes.insert(&pass);
  runtime::addUserPass(&pass, [added = &pass](ir::Module& module) { runIfAdded(added, module); });
}

void removePTXPass(PTXPass& pass) {
  api::guarded([&] {
    auto& [mutex, passes] = AddedPasses::instance();
    const std::lock_guard lock(mutex);
    if (passes.erase(&pass) == 0) api::fail(api::Status::NotFound, "the pass has not been added");
    runtime::removeUserPass(&pass);
  });
}

void clearPTXPasses() {
  auto& [mutex, passes] = AddedPasses::instance();
  const std::lock_guard lock(mutex);
  passes.clear();
  runtime::clearUserPasses();
}

}  // namespace ocelot
