#include "ocelot/ir/table/table.h"

namespace ocelot::ir {

void addUnsupported(Table& table) {
  for (const char* spelling : {
           // Hopper: warpgroup products, tensor maps and memory shared between GPUs.
           "wgmma mma_async ...",
           "wgmma fence|commit_group|wait_group sync aligned",
           "cp async bulk tensor ...",
           "tensormap replace|cp_fenceproxy ...",
           "prefetch {const|param} tensormap",
           "fence proxy tensormap::generic acquire|release $scope",
           "multimem ld_reduce|st|red|cp ...",
           // Blackwell.
           "tcgen05 alloc|dealloc|relinquish_alloc_permit|ld|st|wait::ld|wait::st|cp|shift|mma ...",
           "tcgen05 commit|fence::before_thread_sync|fence::after_thread_sync ...",
           "clusterlaunchcontrol try_cancel|query_cancel ...",
           "add|sub|mul|fma {$round} {ftz} f32x2",
           "add|sub|fma {$round} {sat} f32 f16|bf16",
           "add|sub|neg|min|max {sat} {relu} u8x4|s8x4",
           "min|max {ftz} {NaN} abs f32",
           "cvt rs ...",
           "cvt e2m1x2|e2m3x2|e3m2x2|ue8m0x2|s2f6x2 ...",
           "cvt rn satfinite {relu} e4m3x2|e5m2x2 bf16x2",
           "cvt rn {relu} {satfinite} {scaled::n2::ue8m0} bf16x2 e4m3x2|e5m2x2",
           "ld|st v8 b32|$int32|f32 ...",
           "ld|st v4 $wide ...",
           "st bulk {weak} {shared::cta}",
           "st|red async release gpu|sys ...",
           "cp async bulk cp_mask|ignore_oob ...",
           "redux sync min|max {abs} {NaN} f32",
           "mma kind::f8f6f4|kind::mxf8f6f4|kind::mxf4|kind::mxf4nvf4 ...",
           "mma sp::ordered_metadata sync aligned row col m16n8k64 f16 $fp8 $fp8 f16",
           "ldmatrix m16n16|m8n16 ...",
           "stmatrix m16n8 ...",
           // Texture features that CUDA's texture objects have no use for.
           "tex 2dms|a2dms ...",
           "tex grad 1d|2d|3d|a1d|a2d v2|v4 $int32|f32|$half s32",
           "txq|suq channel_data_type|channel_order|array_size b32",
           "txq normalized_coords|force_unnormalized_coords|num_mipmap_levels|num_samples b32",
           "txq filter_mode|addr_mode_0|addr_mode_1|addr_mode_2 b32",
           "suq memory_layout b32",
           "istypep texref|samplerref|surfref",
           // Accepted by ptxas, but not in the manual.
           "fma rz|rm|rp {oob} {relu} $bfloat",
           "rcp $round ftz f64",
           // Removed in PTX 6.5.
           "wmma mma sync {aligned} $layout $layout $tile f16|f32 f16|f32 satfinite",
       }) {
    table.addUnsupported(spelling);
  }
}

}  // namespace ocelot::ir
