#pragma once

#include "ocelot/executive/fault.h"
#include "ocelot/ir/printer.h"

namespace ocelot::executive {

/// The same fault, saying at which instruction it happened.
inline Fault withPosition(const Fault& fault, const ir::Module& module,
                          const ir::Instruction& instruction) {
  return {fault.kind(), ir::describePosition(module, instruction) + ": " + fault.what()};
}

}  // namespace ocelot::executive
