#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "ocelot/runtime/program.h"

namespace ocelot::runtime {

class Context;

/// What the code that nvcc generates says before `main`: which fat binaries there are, and which
/// host addresses stand for their kernels and variables. It reads none of them, and needs no
/// `Platform`. Thread-safe.
class Registry {
 public:
  static Registry& instance();

  /// Returns the handle of its `Program`.
  Handle addBinary(const void* wrapper);
  void removeBinary(Handle binary);
  void addKernel(Handle binary, const void* stub, const std::string& name);
  void addVariable(Handle binary, const void* shadow, const std::string& name);
  /// Host code reaches the variable through `*pointer`, once `bindManagedVariables` has set that.
  void addManagedVariable(Handle binary, void** pointer, const std::string& name, size_t bytes);

  void bindManagedVariables(Handle binary, Context& context);
  /// For when that has failed. Host code goes on regardless, so it gets zeroed memory of its own.
  void giveUpManagedVariables(Handle binary);

  /// The handle of the `KernelSymbol` for a host stub, or 0.
  Handle kernelFor(const void* stub) const;
  /// The other way round, or null.
  const void* stubOf(Handle kernel) const;
  /// Throws `Status::InvalidSymbol`.
  const executive::Memory& variableFor(const void* shadow, Context& context);

 private:
  struct Symbol {
    Handle binary = 0;
    std::string name;
    unsigned occurrence = 0;
  };

  struct ManagedVariable {
    void** pointer = nullptr;
    Symbol symbol;
    size_t bytes = 0;
  };

  struct Binary {
    std::shared_ptr<Program> program;
    /// The different host addresses that each name has been given.
    std::map<std::string, std::vector<const void*>> addresses;
    std::vector<ManagedVariable> unbound;
    std::vector<std::vector<std::byte>> substitutes;
  };

  Symbol symbolFor(Handle binary, const void* address, const std::string& name);
  static const executive::Memory& locate(const Symbol& symbol, Context& context);

  mutable std::mutex mutex_;
  std::map<Handle, Binary> binaries_;
  /// An instance of a template can be in several binaries under one address; the first is used.
  std::multimap<const void*, std::shared_ptr<KernelSymbol>> kernels_;
  std::multimap<const void*, Symbol> variables_;
};

}  // namespace ocelot::runtime
