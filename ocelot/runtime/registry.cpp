#include "ocelot/runtime/registry.h"

#include <algorithm>
#include <utility>

#include "ocelot/runtime/context.h"
#include "ocelot/runtime/module.h"

namespace ocelot::runtime {

Registry& Registry::instance() {
  static Registry registry;
  return registry;
}

Handle Registry::addBinary(const void* wrapper) {
  const auto program = std::make_shared<Program>(wrapper);
  const std::lock_guard lock(mutex_);
  binaries_[program->handle()].program = program;
  return publish(program);
}

void Registry::removeBinary(Handle binary) {
  const auto program = find<Program>(binary);
  {
    const std::lock_guard lock(mutex_);
    binaries_.erase(binary);
    std::erase_if(kernels_, [&](const auto& entry) { return entry.second->program() == program; });
    std::erase_if(variables_, [&](const auto& entry) { return entry.second.binary == binary; });
  }
  program->unload();
}

Registry::Symbol Registry::symbolFor(Handle binary, const void* address, const std::string& name) {
  std::vector<const void*>& addresses = binaries_.at(binary).addresses[name];
  const size_t occurrence = std::ranges::find(addresses, address) - addresses.begin();
  if (occurrence == addresses.size()) {
    addresses.push_back(address);
  }
  return {binary, name, static_cast<unsigned>(occurrence)};
}

void Registry::addKernel(Handle binary, const void* stub, const std::string& name) {
  const auto program = find<Program>(binary);
  const std::lock_guard lock(mutex_);
  const auto kernel =
      std::make_shared<KernelSymbol>(program, name, symbolFor(binary, stub, name).occurrence);
  publish(kernel, program.get());
  kernels_.emplace(stub, kernel);
}

void Registry::addVariable(Handle binary, const void* shadow, const std::string& name) {
  const std::lock_guard lock(mutex_);
  variables_.emplace(shadow, symbolFor(binary, shadow, name));
}

void Registry::addManagedVariable(Handle binary, void** pointer, const std::string& name,
                                  size_t bytes) {
  const std::lock_guard lock(mutex_);
  binaries_.at(binary).unbound.push_back({pointer, symbolFor(binary, pointer, name), bytes});
}

void Registry::bindManagedVariables(Handle binary, Context& context) {
  const std::lock_guard lock(mutex_);
  auto& unbound = binaries_.at(binary).unbound;
  for (const auto& [pointer, symbol, bytes] : unbound) {
    *pointer = reinterpret_cast<void*>(locate(symbol, context).address());
    variables_.emplace(*pointer, symbol);
  }
  unbound.clear();
}

void Registry::giveUpManagedVariables(Handle binary) {
  const std::lock_guard lock(mutex_);
  Binary& failed = binaries_.at(binary);
  for (const ManagedVariable& variable : std::exchange(failed.unbound, {})) {
    *variable.pointer = failed.substitutes.emplace_back(variable.bytes).data();
  }
}

const void* Registry::stubOf(Handle kernel) const {
  const std::lock_guard lock(mutex_);
  for (const auto& [stub, symbol] : kernels_) {
    if (symbol->handle() == kernel) {
      return stub;
    }
  }
  return nullptr;
}

Handle Registry::kernelFor(const void* stub) const {
  const std::lock_guard lock(mutex_);
  const auto found = kernels_.lower_bound(stub);
  return found != kernels_.end() && found->first == stub ? found->second->handle() : 0;
}

const executive::Memory& Registry::variableFor(const void* shadow, Context& context) {
  std::unique_lock lock(mutex_);
  const auto found = variables_.lower_bound(shadow);
  require(found != variables_.end() && found->first == shadow, Status::InvalidSymbol);
  const Symbol symbol = found->second;
  lock.unlock();
  return locate(symbol, context);
}

const executive::Memory& Registry::locate(const Symbol& symbol, Context& context) {
  const auto program = find<Program>(symbol.binary);
  const executive::Memory* memory =
      context.moduleOf(program)->findVariable(program->linkedName(symbol.name, symbol.occurrence));
  if (!memory) {
    fail(Status::InvalidSymbol, "the program's PTX lacks the variable " + symbol.name);
  }
  return *memory;
}

}  // namespace ocelot::runtime
