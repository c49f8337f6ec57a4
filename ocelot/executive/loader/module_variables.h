#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ocelot/executive/loaded_module.h"

namespace ocelot::executive {

/// The distance between the addresses of a module's functions.
constexpr uint64_t kFunctionStride = 16;

/// Whether this is one of the reference types, to which Ocelot gives no meaning.
constexpr bool isOpaque(ir::Type type) {
  return type == ir::Type::TexRef || type == ir::Type::SamplerRef || type == ir::Type::SurfRef;
}

/// The `.global` and `.const` variables of a module, allocated and initialised.
class ModuleVariables {
 public:
  /// `functionBase` is the address of the module's first function.
  ModuleVariables(const ir::Module& module, VariableAllocator& allocator, uint64_t functionBase);

  /// By index in `Module::variables`. Empty for the variables that have no memory of their own.
  const std::optional<LoadedVariable>& operator[](uint32_t index) const {
    return memory_.variables[index];
  }

  /// The variable that Ocelot cannot give an address to, if this is one or its initialiser leads
  /// to one; else null.
  const ir::Variable* missingFor(uint32_t index) const { return missing_[index]; }

  uint64_t constantBytes() const;

 private:
  /// Apart, so that it is released if the constructor throws.
  struct Memory {
    explicit Memory(VariableAllocator& allocator) : allocator(allocator) {}
    Memory(const Memory&) = delete;
    Memory& operator=(const Memory&) = delete;
    ~Memory();

    VariableAllocator& allocator;
    std::vector<std::optional<LoadedVariable>> variables;
  };

  void findMissing();
  void initialise(uint32_t index, uint64_t functionBase) const;
  uint64_t addressOf(const ir::Relocation& relocation, uint64_t functionBase) const;

  const ir::Module& module_;
  Memory memory_;
  std::vector<const ir::Variable*> missing_;
};

}  // namespace ocelot::executive
