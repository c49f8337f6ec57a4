#include "ocelot/executive/external_functions.h"

#include <fmt/core.h>

#include <map>
#include <mutex>
#include <shared_mutex>

#include "ocelot/executive/services/families.h"
#include "ocelot/executive/status.h"
#include "ocelot/ir/walk.h"

namespace ocelot::executive {
namespace {

/// A program may add functions from the constructors of its own static objects.
struct Table {
  static Table& instance() {
    static Table table;
    return table;
  }

  std::shared_mutex mutex;
  std::map<std::string, std::shared_ptr<const ExternalFunction>, std::less<>> functions;
};

}  // namespace

void addExternalFunction(const std::string& name, ExternalFunction function) {
  if (findSystemCallService(name) || findDeviceRuntimeService(name)) {
    throw hydrazine::Error(name + " cannot be an external function: the device provides it");
  }
  auto& [mutex, functions] = Table::instance();
  const std::lock_guard lock(mutex);
  if (!functions.emplace(name, std::make_shared<ExternalFunction>(std::move(function))).second) {
    throw hydrazine::Error("there is already an external function " + name);
  }
}

bool removeExternalFunction(std::string_view name) {
  // This outlasts the lock, because the destructor of what a function has captured is user code.
  const auto removed = findExternalFunction(name);
  auto& [mutex, functions] = Table::instance();
  const std::lock_guard lock(mutex);
  return functions.erase(std::string(name)) != 0;
}

std::shared_ptr<const ExternalFunction> findExternalFunction(std::string_view name) {
  auto& [mutex, functions] = Table::instance();
  const std::shared_lock lock(mutex);
  const auto found = functions.find(name);
  return found == functions.end() ? nullptr : found->second;
}

void refuseExternalCalls(const ir::Module& module, std::string_view device) {
  ir::forEachOperand(module, [&](const ir::Operand& operand) {
    if (operand.kind != ir::Operand::Kind::Function) return;
    const ir::Function& callee = module.functions[operand.id];
    if (!callee.isDefined() && findExternalFunction(callee.name)) {
      fail(Status::NotSupported,
           fmt::format("{} calls the external function {}, but the {} device cannot call the "
                       "host; use cpu or emulator",
                       module.name, callee.name, device));
    }
  });
}

}  // namespace ocelot::executive
