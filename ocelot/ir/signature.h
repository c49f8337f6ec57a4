#pragma once

#include "ocelot/ir/module.h"

namespace ocelot::ir {

/// The signature of `function`, as an indirect call would state it.
Prototype prototypeOf(const Function& function);

/// Whether the results and parameters of two functions agree in number and size.
bool sameSignature(const Function& a, const Function& b);

}  // namespace ocelot::ir
