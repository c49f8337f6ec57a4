#include "ocelot/ir/table/table.h"

namespace ocelot::ir {
namespace {

constexpr std::string_view kUnary = "=T, T";
constexpr std::string_view kBinary = "=T, T, T";
constexpr std::string_view kTernary = "=T, T, T, T";

}  // namespace

void addIntegerArithmetic(Table& table) {
  table.add("add $int|u16x2|s16x2", kBinary);
  table.add("sub $int", kBinary);
  table.add("add|sub sat s32", kBinary);
  table.add("mul hi|lo $int", kBinary);
  table.add("mul wide u16|s16|$int32", "=W, T, T");
  table.add("mad hi|lo $int", kTernary);
  table.add("mad wide u16|s16|$int32", "=W, T, T, W");
  table.add("mad|mad24 hi sat s32", kTernary);
  table.add("mul24 hi|lo $int32", kBinary);
  table.add("mad24 hi|lo $int32", kTernary);
  table.add("sad $int", kTernary);
  table.add("div|rem $int", kBinary);
  table.add("abs|neg $signed", kUnary);
  table.add("min|max $int|u16x2|s16x2", kBinary);
  table.add("min|max relu s32|s16x2", kBinary);
  table.add("dp4a $int32 $int32", "=u32, T, T1, u32");
  table.add("dp2a hi|lo $int32 $int32", "=u32, T, T1, u32");

  table.add("add|sub cc $int32|$int64", "=T, T, T, =carry");
  table.add("addc|subc {cc} $int32|$int64", "=T, T, T, carry, =carry if cc");
  table.add("mad hi|lo cc $int32|$int64", "=T, T, T, T, =carry");
  table.add("madc hi|lo {cc} $int32|$int64", "=T, T, T, T, carry, =carry if cc");
}

void addFloatArithmetic(Table& table) {
  table.add("add|sub|mul {$round} {ftz} {sat} f32", kBinary);
  table.add("add|sub|mul {$round} f64", kBinary);
  table.add("add|sub|mul {rn} {ftz} {sat} $half", kBinary);
  table.add("add|sub|mul {rn} $bfloat", kBinary);
  table.add("fma|mad $round {ftz} {sat} f32", kTernary);
  table.add("fma|mad $round f64", kTernary);
  table.add("fma rn {ftz} {sat|relu} $half", kTernary);
  table.add("fma rn oob {sat|relu} $half", kTernary);
  table.add("fma rn {oob} {relu} $bfloat", kTernary);
  table.add("div approx|full|$round {ftz} f32", kBinary);
  table.add("div $round f64", kBinary);
  table.add("abs|neg {ftz} f32|$half", kUnary);
  table.add("abs|neg f64|$bfloat", kUnary);
  table.add("min|max {ftz} {NaN} f32|$half", kBinary);
  table.add("min|max {ftz} {NaN} xorsign abs f32|$half", kBinary);
  table.add("min|max {NaN} $bfloat", kBinary);
  table.add("min|max {NaN} xorsign abs $bfloat", kBinary);
  table.add("min|max f64", kBinary);
  table.add("testp finite|infinite|number|notanumber|normal|subnormal f32|f64", "=pred, T");
  table.add("copysign f32|f64", kBinary);

  table.add("rcp|sqrt approx|$round {ftz} f32", kUnary);
  table.add("rcp|sqrt $round f64", kUnary);
  table.add("rcp approx ftz f64", kUnary);
  table.add("rsqrt approx {ftz} f32|f64", kUnary);
  table.add("sin|cos|lg2|ex2 approx {ftz} f32", kUnary);
  table.add("ex2 approx $half", kUnary);
  table.add("ex2 approx ftz $bfloat", kUnary);
  table.add("tanh approx f32|$half|$bfloat", kUnary);

  table.addLegacy("mad {ftz} {sat} f32", kTernary, "rn");
  table.addLegacy("mad f64", kTernary, "rn");
  table.addLegacy("div f32", kBinary, "approx ftz");
  table.addLegacy("div f64", kBinary, "rn");
  table.addLegacy("rcp|sqrt|rsqrt|sin|cos|lg2|ex2 f32", kUnary, "approx ftz");
  table.addLegacy("rcp|sqrt f64", kUnary, "rn");
  table.addLegacy("rsqrt f64", kUnary, "approx");
}

}  // namespace ocelot::ir
