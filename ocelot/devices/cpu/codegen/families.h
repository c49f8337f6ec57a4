#pragma once

#include "ocelot/devices/cpu/codegen/step.h"

/// The instructions that have vector code. Each family returns false, having emitted nothing, for
/// an instruction that is not its own or that it leaves to the host. What they emit must agree
/// with ocelot/semantics bit for bit.
namespace ocelot::cpu {

using analysis::isScalarInteger;

/// Emits any instruction that neither branches nor stops.
void translate(Step& step);

bool translateMove(Step& step);
bool translateInteger(Step& step);
bool translateBits(Step& step);
bool translateFloat(Step& step);
bool translateHalf(Step& step);
bool translatePacked(Step& step);
bool translateCompare(Step& step);
bool translateConvert(Step& step);
bool translateMemory(Step& step);
bool translateWarp(Step& step);

/// For `translateMemory`.
bool translateAtomic(Step& step);

/// Address arithmetic whose result is `Shape::Kind::Indexed`.
void translateIndexed(Step& step);

/// The `.approx` form in f32 of a function with one operand.
Value* approximateFunction(Builder& b, ir::Opcode opcode, Value* x, bool flush);
/// Limits an integer to the range of another type, and keeps its own.
Value* clampToWidth(Builder& b, Value* value, bool isSigned, unsigned bits, bool toSigned);
/// The same bits as a vector of narrower integers; and such a vector as the step's 32-bit result.
Value* splitLanes(Builder& b, Value* value, unsigned bits);
Value* joinLanes(Step& step, Value* elements);

/// Zero in place of subnormals, as `.ftz` asks.
Value* flushSubnormals(Builder& b, Value* value);
/// `.sat`.
Value* clampToUnit(Builder& b, Value* value);

}  // namespace ocelot::cpu
