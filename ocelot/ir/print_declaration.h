#pragma once

#include <string>

#include "ocelot/ir/module.h"

namespace ocelot::ir {

/// A name as an identifier: registers that were made, not declared, have dots in theirs.
std::string identifier(std::string name);

/// A constant in the notation of its type.
std::string printConstant(uint64_t bits, Type type);

/// A variable with its initialiser, and no semicolon.
std::string printDeclaration(const Module& module, const Variable& variable);

/// All that comes before a function's body, or before the semicolon of its declaration.
std::string printSignature(const Module& module, const Function& function);

/// What follows `.callprototype`.
std::string printPrototype(const Module& module, const Prototype& prototype);

/// Before PTX 1.4 a kernel's parameters are declared in its body.
bool declaresParametersInBody(const Module& module, const Function& function);

}  // namespace ocelot::ir
