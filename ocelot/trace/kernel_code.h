#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ocelot/ir/module.h"

namespace ocelot::trace {

/// The PTX of a kernel and of every function that it can call, as it was written, with the
/// instructions numbered from 0. Such a number is called a *pc*.
struct KernelCode {
  struct Instruction {
    const ir::Instruction* ir = nullptr;
    /// "@%p1 bra $L__BB0_2;"
    std::string text;
    /// An index into `blocks`.
    uint32_t block = 0;
    /// The source line; for code inlined from a system header, that of the call. Empty and 0
    /// unless the program was compiled with `-lineinfo` or `-G`.
    std::string_view file;
    uint32_t line = 0;
  };

  /// The pcs from `begin` up to `end`: entered only at the first and left only after the last.
  struct Block {
    uint32_t begin = 0;
    uint32_t end = 0;
    /// An index into `functions`.
    uint32_t function = 0;
    /// Empty if no branch leads here.
    std::string_view label;
    /// Branch targets first, then the block that control falls into.
    std::vector<uint32_t> successors;
  };

  struct Function {
    const ir::Function* ir = nullptr;
    /// Demangled, without its parameters.
    std::string name;
    uint32_t begin = 0;
    uint32_t end = 0;
  };

  /// `kernel` is one of the functions of `owner`.
  KernelCode(std::shared_ptr<const ir::Module> owner, const ir::Function& kernel);

  const std::string& name() const { return functions.front().name; }
  /// The mangled name.
  const std::string& symbol() const { return functions.front().ir->name; }

  std::shared_ptr<const ir::Module> module;
  /// The kernel, then the others in the order of their mangled names.
  std::vector<Function> functions;
  std::vector<Block> blocks;
  std::vector<Instruction> instructions;
};

}  // namespace ocelot::trace
