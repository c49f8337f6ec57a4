#include "ocelot/ir/table/table.h"

namespace ocelot::ir {
namespace {

/// The operands that vary with a texture's shape. Coordinates may be padded to four.
struct Geometry {
  std::string name;
  std::string coordinateTypes;
  std::string coordinates;
  std::string gradient;
  /// The optional texel offset and depth to compare with.
  std::string extras;
};

void addFetches(Table& table, const Geometry& geometry) {
  const std::string operands = "={T*V}|=pred?, [ref ref? {" + geometry.coordinates + "}]";
  const auto add = [&](const std::string& mode, const std::string& coordinateTypes,
                       const std::string& level) {
    for (const char* data : {" v4 $int32|f16|f32 ", " v2 f16x2 "}) {
      table.add("tex " + mode + " " + geometry.name + data + coordinateTypes,
                operands + level + geometry.extras, ReadsMemory);
    }
  };
  add("{base}", geometry.coordinateTypes, "");
  add("level", geometry.coordinateTypes, ", T1");
  add("grad", "f32", ", " + geometry.gradient + ", " + geometry.gradient);
}

void addSurfaceAccesses(Table& table, const std::string& geometry, const std::string& coordinates) {
  const std::string place = "[ref {" + coordinates + "}]";
  for (const char* data : {" {v2|v4} b8|b16|b32 $clamp", " {v2} b64 $clamp"}) {
    table.add("suld b " + geometry + " {ca|cg|cs|cv}" + data, "={T+*V}, " + place, ReadsMemory);
    table.add("sust b " + geometry + " {wb|cg|cs|wt}" + data, place + ", {T+*V}", WritesMemory);
  }
  if (geometry.starts_with('a')) return;
  table.add("sust p " + geometry + " {wb|cg|cs|wt} {v2|v4} b32 $clamp", place + ", {T*V}",
            WritesMemory);
  for (const char* operation : {"b add $int32|u64", "b min|max $int32|$int64", "b and|or b32",
                                "p add|min|max|and|or b32", "p min|max b64"}) {
    table.add("sured " + (operation + (" " + geometry)) + " $clamp", place + ", T",
              ReadsMemory | WritesMemory);
  }
}

}  // namespace

void addTextures(Table& table) {
  const std::string gradient3 = "{f32*3 b32?}";
  const Geometry geometries[] = {
      {"1d", "s32|f32", "T1 b32? b32*2?", "{f32}", ", ({s32}), (f32)"},
      {"2d", "s32|f32", "T1*2 b32*2?", "{f32*2}", ", ({s32*2}), (f32)"},
      {"3d", "s32|f32", "T1*3 b32?", gradient3, ", ({s32*3 b32?})"},
      {"a1d", "s32|f32", "u32 T1 b32*2?", "{f32}", ", ({s32}), (f32)"},
      {"a2d", "s32|f32", "u32 T1*2 b32?", "{f32*2}", ", ({s32*2}), (f32)"},
      {"cube", "f32", "T1*3 b32?", gradient3, ", (f32)"},
      {"acube", "f32", "u32 T1*3", gradient3, ", (f32)"},
  };
  for (const Geometry& geometry : geometries) addFetches(table, geometry);
  for (const Geometry& geometry : {geometries[1], geometries[4], geometries[5], geometries[6]}) {
    table.add("tld4 r|g|b|a " + geometry.name + " v4 $int32|f32 f32",
              "={T*V}|=pred?, [ref ref? {" + geometry.coordinates + "}]" + geometry.extras,
              ReadsMemory);
  }
  table.add("txq|suq width|height|depth b32", "=T, [ref]", ReadsMemory);
  table.add("txq level width|height|depth b32", "=T, [ref], s32", ReadsMemory);

  addSurfaceAccesses(table, "1d", "s32");
  addSurfaceAccesses(table, "2d", "s32*2");
  addSurfaceAccesses(table, "3d", "s32*3 b32?");
  addSurfaceAccesses(table, "a1d", "u32 s32");
  addSurfaceAccesses(table, "a2d", "u32 s32*2 b32?");
}

}  // namespace ocelot::ir
