#include "ocelot/ir/table/table.h"

namespace ocelot::ir {
namespace {

/// `data` is the vector size and the type; together they make at most 128 bits.
void addLoadsAndStores(Table& table, const std::string& data) {
  const auto load = [&](const std::string& words, unsigned effects) {
    table.add("ld " + words + " " + data, "={T+*V}, [], b64 if L2::cache_hint",
              ReadsMemory | effects);
  };
  const std::string hints = " {L2::cache_hint} {$prefetch}";
  load("{weak} {global} {ca|cs|lu|$l1evict}" + hints, 0);
  load("{weak} const|local|$param|$shared {ca|cg|cs|lu|cv}", 0);
  load("global nc {ca|cg|cs|$l1evict}" + hints, 0);
  // These bypass the first-level cache, and programs older than the memory model poll with them.
  load("{weak} {global} cg|cv" + hints, Observes);
  load("volatile {global} {$prefetch}", Observes | SeesWarp);
  load("volatile local|$shared", Observes | SeesWarp);
  for (const std::string& where : {"{global} {$l1evict}" + hints, std::string("$shared")}) {
    load("relaxed $scope " + where, Observes);
    load("acquire $scope " + where, Observes | Ordered);
  }
  table.add("ldu {global} " + data, "={T+*V}, []", ReadsMemory);

  const auto store = [&](const std::string& words, unsigned effects) {
    table.add("st " + words + " " + data, "[], {T+*V}, b64 if L2::cache_hint",
              WritesMemory | effects);
  };
  store("{weak} {global} {wb|cg|cs|wt|$l1evict} {L2::cache_hint}", 0);
  store("{weak} local|param|param::func|$shared {wb|cg|cs|wt}", 0);
  store("volatile {global|local|$shared}", SeesWarp);
  for (const std::string where : {"{global} {$l1evict} {L2::cache_hint}", "$shared"}) {
    store("relaxed $scope " + where, 0);
    store("release $scope " + where, Ordered);
  }
}

constexpr unsigned kUpdates = ReadsMemory | WritesMemory;

void addAtom(Table& table, const std::string& words, std::string_view operands) {
  table.add("atom {relaxed|acquire|release|acq_rel} {$scope} " + words, operands,
            kUpdates | Observes);
}

/// Adds an operation that both `atom` and `red` have.
void addReduction(Table& table, const std::string& words) {
  addAtom(table, words, "={T*V}, [], {T*V}, b64 if L2::cache_hint");
  table.add("red {relaxed|release} {$scope} " + words, "[], {T*V}, b64 if L2::cache_hint",
            kUpdates);
}

}  // namespace

void addMemory(Table& table) {
  for (const char* data : {"{v2|v4} $narrow", "{v2} $wide", "b128"}) addLoadsAndStores(table, data);
  table.add("ld mmio relaxed sys {global} $narrow|$wide|b128", "=T+, []", ReadsMemory | Observes);
  table.add("st mmio relaxed sys {global} $narrow|$wide|b128", "[], T+", WritesMemory);

  table.add("cvta const|global|local|$shared|param|param::entry u32|u64", "=T, &T");
  table.add("cvta to const|global|local|$shared|param|param::entry u32|u64", "=T, T");
  table.add("isspacep const|global|local|$shared|param|param::entry", "=pred, u64");
  table.add("isspacep const|global|local|$shared|param|param::entry", "=pred, u32");
  table.add("mapa {shared::cluster} u32|u64", "=T, &T, u32");
  table.add("getctarank {shared::cluster} u32|u64", "=u32, &T");

  table.add("alloca u32|u64", "=T, T, (#u32)", Ordered);
  table.add("stacksave u32|u64", "=T", Ordered);
  table.add("stackrestore u32|u64", "T", Ordered);

  table.add("prefetch {global|local} L1|L2", "[]", Ordered);
  table.add("prefetch {global} L2::evict_last|L2::evict_normal", "[]", Ordered);
  table.add("prefetchu L1", "[]", Ordered);
  table.add("applypriority {global} L2::evict_normal", "[], #u32", Ordered);
  table.add("discard {global} L2", "[], #u32", WritesMemory);
  const std::string priorities =
      " $l2evict|L2::evict_unchanged {L2::evict_first|L2::evict_unchanged} b64";
  table.add("createpolicy range {global}" + priorities, "=T, [], u32, u32");
  table.add("createpolicy fractional" + priorities, "=T, (f32)");
  table.add("createpolicy cvt L2 b64", "=T, T");
}

void addAtomics(Table& table) {
  const std::string global = "{global} {L2::cache_hint} ";
  for (const std::string& where : {global, std::string("$shared ")}) {
    addReduction(table, where + "$logic b32|b64");
    addReduction(table, where + "add $int32|u64|f32|f64");
    addReduction(table, where + "inc|dec u32");
    addReduction(table, where + "min|max $int32|$int64");
    addReduction(table, where + "add noftz $half|$bfloat");
    addAtom(table, where + "exch b32|b64|b128", "=T, [], T, b64 if L2::cache_hint");
  }
  addAtom(table, "{global|$shared} cas $bits|b128", "=T, [], T, T");
  addReduction(table, global + "add v2|v4 f32");
  addReduction(table, global + "add|min|max noftz v2|v4|v8 f16|bf16");
  addReduction(table, global + "add|min|max noftz v2|v4 f16x2|bf16x2");
}

}  // namespace ocelot::ir
