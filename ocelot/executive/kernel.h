#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ocelot/ir/module.h"
#include "ocelot/trace/symbols.h"

namespace ocelot::executive {

/// A range of parameter or local memory.
struct Slot {
  uint32_t offset = 0;
  uint32_t bytes = 0;
};

/// A function made ready for a back end. Its blocks are in the order in which diverged lanes run
/// them, and it names no variable: each has become an immediate address, or a displacement from
/// a register that holds `Special::FrameBase`. A kernel's frame is at local address 0.
///
/// What was `.param` in a device function or around a call is now `.local`. The arguments and
/// results of a `call` are immediates: the offset in the caller's frame in `value`, the size in
/// `id`. A direct callee is still a `Function` operand; elsewhere a function is its address.
struct BoundFunction {
  ir::Function code;
  /// Bytes of local memory for the variables, and their alignment.
  uint32_t frameBytes = 0;
  uint32_t frameAlignment = 1;
  /// Where in its own frame a device function finds its arguments and leaves its results.
  std::vector<Slot> parameters;
  std::vector<Slot> results;
  trace::FunctionSymbols symbols;
};

/// How far functions are transformed as they are bound.
enum class Preparation : uint8_t {
  /// Instructions stay as written, for observers to see.
  Faithful,
  /// Calls are inlined, variables become registers where they can, and only pure instructions
  /// and `bra` have guards.
  Optimised,
};

/// An entry point of a loaded module, with everything that it can call. Thread-safe.
class Kernel {
 public:
  virtual ~Kernel() = default;

  virtual const ir::Module& module() const = 0;
  /// The entry as parsed.
  virtual const ir::Function& source() const = 0;
  /// The name for messages: demangled.
  virtual std::string displayName() const = 0;
  virtual const std::vector<Slot>& parameters() const = 0;
  /// The shared address at which dynamic shared memory starts, past the reserved and static parts.
  virtual uint32_t dynamicSharedOffset() const = 0;
  /// The local memory that the deepest chain of direct, non-recursive calls needs.
  virtual uint32_t localBytes() const = 0;
  /// Whether it can recurse, call through a pointer or `alloca`, so that `localBytes` is not all.
  virtual bool usesStack() const = 0;

  /// Bound on first use. The results live as long as the kernel.
  virtual const BoundFunction& entry(Preparation preparation) const = 0;
  virtual const BoundFunction& function(uint32_t index, Preparation preparation) const = 0;
  /// The index in `Module::functions` of the device function at an address. Throws `Fault` if
  /// there is none.
  virtual uint32_t functionAt(uint64_t address) const = 0;
};

}  // namespace ocelot::executive
