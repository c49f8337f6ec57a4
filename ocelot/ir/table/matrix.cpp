#include "ocelot/ir/table/table.h"

namespace ocelot::ir {
namespace {

constexpr unsigned kMeets = Collective | SeesWarp;
constexpr std::string_view kProduct = "={T*mn}, {T1*mk}, {T2*kn}, {T3*mn}";

void addMma(Table& table) {
  const std::string quads = "mma sync aligned m8n8k4 $layout $layout ";
  table.add(quads + "f16 f16 f16 f16", "={b32*4}, {b32*2}, {b32*2}, {b32*4}", kMeets);
  table.add(quads + "f32 f16 f16 f16", "={f32*8}, {b32*2}, {b32*2}, {b32*4}", kMeets);
  table.add(quads + "f32 f16 f16 f32", "={f32*8}, {b32*2}, {b32*2}, {f32*8}", kMeets);

  const std::string dense = "mma sync aligned row col ";
  for (const char* product : {
           "m16n8k8|m16n8k16 f16 f16 f16 f16",
           "m16n8k8|m16n8k16 f32 f16 f16 f32",
           "m16n8k8|m16n8k16 f32 bf16 bf16 f32",
           "m16n8k4|m16n8k8 f32 tf32 tf32 f32",
           "m16n8k16|m16n8k32 f16 $fp8 $fp8 f16",
           "m16n8k16|m16n8k32 f32 $fp8 $fp8 f32",
           "m8n8k4|m16n8k4|m16n8k8|m16n8k16 f64 f64 f64 f64 {$round}",
           "m8n8k16|m16n8k16|m16n8k32 {satfinite} s32 u8|s8 u8|s8 s32",
           "m8n8k32|m16n8k32|m16n8k64 {satfinite} s32 u4|s4 u4|s4 s32",
           "m8n8k128|m16n8k128|m16n8k256 s32 b1 b1 s32 and|xor popc",
       }) {
    table.add(dense + product, kProduct, kMeets);
  }

  const std::string sparse = "mma sp|sp::ordered_metadata sync aligned row col ";
  for (const char* product : {
           "m16n8k16|m16n8k32 f16 f16 f16 f16",
           "m16n8k16|m16n8k32 f32 f16 f16 f32",
           "m16n8k16|m16n8k32 f32 bf16 bf16 f32",
           "m16n8k8|m16n8k16 f32 tf32 tf32 f32",
           "m16n8k64 f32 $fp8 $fp8 f32",
           "m16n8k32|m16n8k64 {satfinite} s32 u8|s8 u8|s8 s32",
           "m16n8k64|m16n8k128 {satfinite} s32 u4|s4 u4|s4 s32",
       }) {
    table.add(sparse + product, "={T*mn}, {T1*mk/2}, {T2*kn}, {T3*mn}, b32, #u32", kMeets);
  }
}

void addWmma(Table& table) {
  // `.aligned` was implicit before PTX 6.3.
  const std::string common = " sync {aligned} {global|$cta} ";
  const auto load = [&](const std::string& matrix, const std::string& words,
                        const std::string& fragment) {
    table.add("wmma load " + matrix + common + words, "={" + fragment + "}, [], (u32)",
              kMeets | ReadsMemory);
  };
  load("a|b", "$layout $tile f16", "b32*8");
  for (const std::string tile : {"$tile u8|s8|bf16", "m16n16k8 tf32", "m8n8k4 f64"}) {
    load("a", "$layout " + tile, "T*mk");
    load("b", "$layout " + tile, "T*kn");
  }
  for (const std::string tile : {"m8n8k32 u4|s4", "m8n8k128 b1"}) {
    load("a", "row " + tile, "T*mk");
    load("b", "col " + tile, "T*kn");
  }
  for (const char* tile : {"$layout $tile f16|f32|s32", "$layout m16n16k8 f32",
                           "$layout m8n8k4 f64", "$layout m8n8k32|m8n8k128 s32"}) {
    load("c", tile, "T*mn");
    table.add("wmma store d" + common + tile, "[], {T*mn}, (u32)", kMeets | WritesMemory);
  }

  const std::string multiply = "wmma mma sync {aligned} ";
  table.add(multiply + "$layout $layout $tile f16|f32 f16|f32",
            "={T*mn}, {b32*8}, {b32*8}, {T1*mn}", kMeets);
  for (const char* product : {
           "$layout $layout $tile s32 s8 s8 s32 {satfinite}",
           "$layout $layout $tile s32 u8 u8 s32 {satfinite}",
           "$layout $layout $tile f32 bf16 bf16 f32",
           "$layout $layout m16n16k8 f32 tf32 tf32 f32",
           "$layout $layout m8n8k4 {$round} f64 f64 f64 f64",
           "row col m8n8k32 s32 s4 s4 s32 {satfinite}",
           "row col m8n8k32 s32 u4 u4 s32 {satfinite}",
           "and|xor popc row col m8n8k128 s32 b1 b1 s32",
       }) {
    table.add(multiply + product, kProduct, kMeets);
  }
}

}  // namespace

void addMatrices(Table& table) {
  addMma(table);
  addWmma(table);
  for (const std::string count : {"1", "2", "4"}) {
    const std::string words = " sync aligned m8n8 x" + count + " {trans} {$cta} b16";
    table.add("ldmatrix" + words, "={b32*" + count + "}, []", kMeets | ReadsMemory);
    table.add("stmatrix" + words, "[], {b32*" + count + "}", kMeets | WritesMemory);
  }
  table.add("movmatrix sync aligned m8n8 trans b16", "=b32, b32", kMeets);
}

}  // namespace ocelot::ir
