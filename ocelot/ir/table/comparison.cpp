#include "ocelot/ir/table/table.h"

namespace ocelot::ir {
namespace {

/// Adds a comparison both alone and combined with a predicate.
void addCombinable(Table& table, const std::string& spelling, const std::string& operands) {
  table.add(spelling, operands);
  table.add(spelling + " $logic", operands + ", !pred");
}

}  // namespace

void addComparison(Table& table) {
  for (const char* spelling : {
           "set eq|ne $int32|f32|f16|bf16 $bits",
           "set $order $int32|f32|f16|bf16 $signed",
           "set $uorder $int32|f32|f16|bf16 $unsigned",
           "set $forder {ftz} $int32|f32|f16 f32",
           "set $forder bf16 f32|f16",
           "set $forder $int32|f32|f16|bf16 f64",
           "set $forder {ftz} u16|s16|$int32|f16 f16",
           "set $forder u16|s16|$int32|bf16 bf16",
           "set $forder {ftz} $int32|f16x2 f16x2",
           "set $forder $int32|bf16x2 bf16x2",
       }) {
    addCombinable(table, spelling, "=T, T1, T1");
  }
  for (const char* spelling : {"setp eq|ne $bits", "setp $order $signed", "setp $uorder $unsigned",
                               "setp $forder {ftz} f32", "setp $forder f64"}) {
    addCombinable(table, spelling, "=pred|=pred?, T, T");
  }
  addCombinable(table, "setp $forder {ftz} f16", "=pred, T, T");
  addCombinable(table, "setp $forder bf16", "=pred, T, T");
  addCombinable(table, "setp $forder {ftz} f16x2", "=pred|=pred, T, T");
  addCombinable(table, "setp $forder bf16x2", "=pred|=pred, T, T");

  table.add("selp $bits|$int|f32|f64", "=T, T, T, !pred");
  table.add("slct $bits|$int|f32|f64 s32", "=T, T, T, T1");
  table.add("slct {ftz} $bits|$int|f32|f64 f32", "=T, T, T, T1");
}

}  // namespace ocelot::ir
