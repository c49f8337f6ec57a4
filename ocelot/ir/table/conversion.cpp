#include "ocelot/ir/table/table.h"

namespace ocelot::ir {

void addConversion(Table& table) {
  table.add("mov $bits|$int", "=T, &%T");
  table.add("mov f32|f64|b128", "=T, T");
  table.add("mov pred", "=T, !%T");
  table.add("mov $bits|b128", "=T, {H*2}");
  table.add("mov $bits|b128", "={H*2}, T");
  table.add("mov b32|b64|b128", "=T, {Q*4}");
  table.add("mov b32|b64|b128", "={Q*4}, T");

  table.add("cvt {sat} $anyint $anyint", "=T+, %T1+");
  for (const char* spelling : {
           "cvt $iround {ftz} {sat} $anyint f32",
           "cvt $iround {sat} $anyint f16|bf16|f64",
           "cvt $round {ftz} {sat} f32 $anyint",
           "cvt $round {sat} f16|f64 $anyint",
           "cvt $round bf16 $anyint",
           "cvt {$iround} {ftz} {sat} f32 f32",
           "cvt {$iround} {sat} f64 f64",
           "cvt {$iround} {sat} f16 f16",
           "cvt {$iround} bf16 bf16",
           "cvt {ftz} {sat} f32 f16",
           "cvt {ftz} {sat} f64 f32",
           "cvt {sat} f64 f16",
           "cvt {$round} {ftz} f32 bf16",
           "cvt {$round} f16|f64 bf16",
           "cvt {$round} bf16 f16",
           "cvt $round {ftz} {sat} f32 f64",
           "cvt $round {ftz} {sat} f16 f32",
           "cvt $round {sat} f16 f64",
           "cvt $round {ftz} bf16 f32",
           "cvt $round bf16 f64",
           "cvt rn|rz {relu} {satfinite} f16|bf16|tf32 f32",
           "cvt rna {satfinite} tf32 f32",
           "cvt rn satfinite {relu} e4m3x2|e5m2x2 f16x2",
           "cvt rn {relu} f16x2 e4m3x2|e5m2x2",
       }) {
    table.add(spelling, "=T+, T1+");
  }
  table.add("cvt rn|rz {relu} {satfinite} f16x2|bf16x2 f32", "=T+, T1, T1");
  table.add("cvt rn satfinite {relu} e4m3x2|e5m2x2 f32", "=T+, T1, T1");
  table.add("cvt pack sat u16|s16 s32", "=u32, T1, T1");
  table.add("cvt pack sat u2|s2|u4|s4|u8|s8 s32 b32", "=u32, T1, T1, T2");
}

}  // namespace ocelot::ir
