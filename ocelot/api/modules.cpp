#include "ocelot/api/modules.h"

#include <fmt/format.h>

#include <istream>
#include <iterator>
#include <map>
#include <mutex>

#include "ocelot/api/boundary.h"
#include "ocelot/api/ocelot.h"
#include "ocelot/runtime/context.h"
#include "ocelot/runtime/images.h"
#include "ocelot/runtime/module.h"
#include "ocelot/runtime/thread_state.h"

namespace ocelot {
namespace {

using api::fail;
using api::Status;
using runtime::Program;

class RegisteredModules {
 public:
  /// Never destroyed, since the program's own static destructors may use modules.
  static RegisteredModules& instance() {
    static auto& modules = *new RegisteredModules;
    return modules;
  }

  void add(const std::string& name, ir::Module code) {
    const std::lock_guard lock(mutex_);
    if (!modules_.try_emplace(name, Entry{std::move(code)}).second) {
      fail(Status::InvalidValue, fmt::format("there is already a module '{}'", name));
    }
  }

  void remove(const std::string& name) {
    const std::lock_guard lock(mutex_);
    if (const auto& program = find(name).program) program->unload();
    modules_.erase(name);
  }

  /// If a pass fails or a function is missing, the next use tries again.
  std::shared_ptr<Program> load(const std::string& name) {
    const std::lock_guard lock(mutex_);
    Entry& entry = find(name);
    if (!entry.program) {
      entry.program = std::make_shared<Program>(entry.code);
      entry.code = {};
      runtime::publish(entry.program);
    }
    return entry.program;
  }

 private:
  /// It has one or the other.
  struct Entry {
    ir::Module code;
    std::shared_ptr<Program> program;
  };

  Entry& find(const std::string& name) {
    const auto found = modules_.find(name);
    if (found == modules_.end()) {
      fail(Status::NotFound, fmt::format("no module '{}' is registered", name));
    }
    return found->second;
  }

  std::mutex mutex_;
  std::map<std::string, Entry> modules_;
};

}  // namespace

std::shared_ptr<runtime::KernelSymbol> api::findKernel(const std::string& module,
                                                       const std::string& kernel) {
  const auto program = RegisteredModules::instance().load(module);
  try {
    return program->kernel(kernel);
  } catch (const runtime::StatusError& error) {
    fail(error.status(), fmt::format("the module '{}' has no kernel '{}', only [{}]", module,
                                     kernel, fmt::join(program->kernelNames(), ", ")));
  }
}

void registerPTXModule(std::istream& ptx, const std::string& name) {
  const std::string text = api::guarded([&] {
    try {
      if (ptx) return std::string(std::istreambuf_iterator<char>(ptx), {});
    } catch (const std::ios::failure&) {  // NOLINT(bugprone-empty-catch): as for a folder
    }
    fail(Status::FileNotFound, fmt::format("the stream for '{}' cannot be read", name));
  });
  registerPTXModule(text, name);
}

void registerPTXModule(std::string_view ptx, const std::string& name) {
  api::deviceCall([&] { RegisteredModules::instance().add(name, runtime::readImage(ptx, name)); });
}

void unregisterModule(const std::string& name) {
  api::deviceCall([&] { RegisteredModules::instance().remove(name); });
}

const void* kernelHandle(const std::string& module, const std::string& kernel) {
  return api::deviceCall(
      [&] { return reinterpret_cast<const void*>(api::findKernel(module, kernel)->handle()); });
}

void* variableAddress(const std::string& module, const std::string& variable) {
  return api::deviceCall([&] {
    const auto program = RegisteredModules::instance().load(module);
    const auto* memory = runtime::bindRuntimeContext()->moduleOf(program)->findVariable(variable);
    if (!memory) {
      fail(Status::NotFound, fmt::format("the module '{}' has no variable '{}'", module, variable));
    }
    return reinterpret_cast<void*>(memory->address());
  });
}

}  // namespace ocelot
