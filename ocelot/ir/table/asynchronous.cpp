#include "ocelot/ir/table/table.h"

namespace ocelot::ir {
namespace {

constexpr unsigned kUpdates = ReadsMemory | WritesMemory;

void addCopies(Table& table) {
  const char* copy = "cp async ca|cg $cta global {L2::cache_hint} {$prefetch}";
  table.add(copy, "[], [], #u32, (u32), b64 if L2::cache_hint", kUpdates);
  table.add(copy, "[], [], #u32, !pred, b64 if L2::cache_hint", kUpdates);
  table.add("cp async commit_group|wait_all", "", Ordered);
  table.add("cp async wait_group", "#u32", Ordered);
  table.add("cp async mbarrier arrive {noinc} {$cta} b64", "[]", kUpdates);

  table.add("cp async bulk shared::cta global mbarrier::complete_tx::bytes {L2::cache_hint}",
            "[], [], u32, [], b64 if L2::cache_hint", kUpdates);
  table.add(
      "cp async bulk shared::cluster global mbarrier::complete_tx::bytes {multicast::cluster} "
      "{L2::cache_hint}",
      "[], [], u32, [], b16 if multicast::cluster, b64 if L2::cache_hint", kUpdates);
  table.add("cp async bulk shared::cluster shared::cta mbarrier::complete_tx::bytes",
            "[], [], u32, []", kUpdates);
  table.add("cp async bulk global shared::cta bulk_group {L2::cache_hint}",
            "[], [], u32, b64 if L2::cache_hint", kUpdates);
  table.add("cp async bulk prefetch L2 global {L2::cache_hint}", "[], u32, b64 if L2::cache_hint",
            Ordered);
  table.add("cp async bulk commit_group", "", Ordered);
  table.add("cp async bulk wait_group {read}", "#u32", Ordered);
}

void addRemoteUpdates(Table& table) {
  const std::string signalled = " mbarrier::complete_tx::bytes ";
  for (const char* data : {"{v2|v4} b32|$int32|f32", "{v2} $wide"}) {
    table.add("st async {weak|cluster} {shared::cluster}" + signalled + data, "[], {T*V}, []",
              kUpdates);
  }
  for (const char* operation : {"$logic b32", "add $int32|u64", "inc|dec u32", "min|max $int32"}) {
    table.add("red async relaxed cluster {shared::cluster}" + signalled + operation, "[], T, []",
              kUpdates);
    table.add("cp reduce async bulk shared::cluster shared::cta" + signalled + operation,
              "[], [], u32, []", kUpdates);
  }
  const std::string toGlobal =
      "cp reduce async bulk global shared::cta bulk_group {L2::cache_hint} ";
  for (const char* operation : {"$logic b32|b64", "add $int32|u64|f32|f64", "add noftz f16|bf16",
                                "inc|dec u32", "min|max $int32|$int64|f16|bf16"}) {
    table.add(toGlobal + operation, "[], [], u32, b64 if L2::cache_hint", kUpdates);
  }
}

void addBarrierObjects(Table& table) {
  table.add("mbarrier init {$cta} b64", "[], u32", WritesMemory);
  table.add("mbarrier inval {$cta} b64", "[]", WritesMemory);
  table.add("mbarrier expect_tx|complete_tx {relaxed} {cta|cluster} {$shared} b64", "[], u32",
            kUpdates);
  const std::string arrive = "mbarrier arrive|arrive_drop ";
  table.add(arrive + "{release|relaxed} {cta|cluster} {$shared} b64", "=T, [], (u32)", kUpdates);
  table.add(arrive + "expect_tx {release|relaxed} {cta|cluster} {$shared} b64", "=T, [], u32",
            kUpdates);
  table.add(arrive + "noComplete {release} {cta} {$cta} b64", "=T, [], u32", kUpdates);
  const std::string wait = " {acquire|relaxed} {cta|cluster} {$cta} b64";
  table.add("mbarrier test_wait" + wait, "=pred, [], T", ReadsMemory | Observes);
  table.add("mbarrier test_wait parity" + wait, "=pred, [], u32", ReadsMemory | Observes);
  table.add("mbarrier try_wait" + wait, "=pred, [], T, (u32)", ReadsMemory | Observes);
  table.add("mbarrier try_wait parity" + wait, "=pred, [], u32, (u32)", ReadsMemory | Observes);
  table.add("mbarrier pending_count b64", "=u32, T");
}

}  // namespace

void addAsynchronous(Table& table) {
  addCopies(table);
  addRemoteUpdates(table);
  addBarrierObjects(table);
}

}  // namespace ocelot::ir
