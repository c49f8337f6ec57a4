#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ocelot/ir/module.h"

/// What is known of a running function's variables, which its code names only by address.
namespace ocelot::trace {

struct Symbol {
  /// As in the PTX.
  std::string name;
  /// `Global`, `Const`, `Shared`, `Local` or, for a kernel's parameter, `Param`.
  ir::Space space = ir::Space::Global;
  /// Within `space`; for `Local`, from `InstructionEvent::frameBase` if `isInFrame`.
  uint64_t address = 0;
  uint64_t bytes = 0;
  bool isInFrame = false;
  /// Dynamic shared memory, whose size the launch gives.
  bool isDynamic = false;
};

/// An operand that named a variable.
struct SymbolUse {
  /// As `InstructionEvent::index`.
  uint32_t instruction = 0;
  uint32_t operand = 0;
  /// An index into `FunctionSymbols::symbols`.
  uint32_t symbol = 0;
};

struct FunctionSymbols {
  std::vector<Symbol> symbols;
  /// In the order of the code.
  std::vector<SymbolUse> uses;
  /// Indices into `symbols`. A `call` copies its arguments and results, which are immediates with
  /// an offset in the caller's frame in `value` and a size in `id`, to and from these.
  std::vector<uint32_t> parameters;
  std::vector<uint32_t> results;
};

/// A call that has not returned.
struct CallSite {
  /// The caller, as it runs.
  const ir::Function* function = nullptr;
  const ir::Instruction* instruction = nullptr;
  uint32_t frameBase = 0;
};

}  // namespace ocelot::trace
