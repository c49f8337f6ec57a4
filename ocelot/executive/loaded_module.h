#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "ocelot/executive/kernel.h"
#include "ocelot/ir/module.h"

namespace ocelot::executive {

/// Where a module's variables get their memory.
class VariableAllocator {
 public:
  enum class Kind : uint8_t { Global, Managed, Constant };

  virtual ~VariableAllocator() = default;

  /// A generic address that the host can write to; the module fills all `bytes`, which is never 0.
  /// `Constant` memory lies less than `kWindowBytes` after `kConstantWindow`. Throws if there is
  /// no room.
  virtual uint64_t allocate(Kind kind, uint64_t bytes, uint32_t alignment,
                            std::string_view name) = 0;
  virtual void release(Kind kind, uint64_t address) noexcept = 0;
  /// Whether the variable is shared with a module that is already loaded, and so keeps its value.
  virtual bool isInUse(std::string_view /*name*/) const { return false; }
};

struct LoadOptions {
  /// Turns a `mul` and an `add` or `sub` into one `fma` where ptxas would.
  bool fuseMultiplyAdd = true;
};

/// A `.global` or `.const` variable in memory.
struct LoadedVariable {
  /// Generic, for a `.const` variable too.
  uint64_t address = 0;
  uint64_t bytes = 0;
  VariableAllocator::Kind kind = VariableAllocator::Kind::Global;
};

/// What a kernel declares. Its launch bounds and cluster shape are in `Kernel::source().tuning`.
struct KernelResources {
  /// Without the reserved kilobyte, and without the padding before dynamic shared memory.
  uint32_t staticSharedBytes = 0;
  /// The `.const` variables of its module.
  uint64_t constantBytes = 0;
  /// The `.local` variables along its deepest chain of calls, without their arguments.
  uint32_t localBytes = 0;
  /// Up to the end of the last parameter.
  uint32_t parameterBytes = 0;
};

/// A module on one of the CPU devices: variables in memory, and kernels that are bound to them
/// when first used. Thread-safe.
///
/// A kernel that can reach an undefined variable throws a `Fault` that names it when it is bound.
/// Calls to undefined functions are left to `findService`.
class LoadedModule {
 public:
  /// Allocates and initialises the variables. `allocator` must outlive the module. Throws
  /// `hydrazine::Error` for a module that no kernel could run from, such as one with 32-bit
  /// addresses, and whatever `allocator` throws.
  LoadedModule(std::shared_ptr<const ir::Module> module, VariableAllocator& allocator,
               LoadOptions options = {});
  ~LoadedModule();

  const ir::Module& module() const;

  std::optional<LoadedVariable> findVariable(std::string_view name) const;

  /// Null if the module defines no such entry. The result lives as long as the module, and is the
  /// same each time.
  const Kernel* findKernel(std::string_view name) const;

  /// Those that have been found so far, by name or by address.
  std::vector<const Kernel*> kernelsInUse() const;

  /// The kernel whose address device code has taken, in whichever module is loaded; else null.
  static const Kernel* kernelAt(uint64_t address);

  /// For a kernel of any `LoadedModule`.
  static KernelResources resourcesOf(const Kernel& kernel);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ocelot::executive
