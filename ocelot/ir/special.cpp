#include "ocelot/ir/special.h"

#include <iterator>
#include <map>

#include "ocelot/ir/names.h"

namespace ocelot::ir {
namespace {

// clang-format off
constexpr std::string_view kNames[] = {
    "%tid.x", "%tid.y", "%tid.z", "%ntid.x", "%ntid.y", "%ntid.z",
    "%ctaid.x", "%ctaid.y", "%ctaid.z", "%nctaid.x", "%nctaid.y", "%nctaid.z",
    "%laneid", "%warpid", "%nwarpid", "%smid", "%nsmid", "%gridid",
    "%lanemask_eq", "%lanemask_le", "%lanemask_lt", "%lanemask_ge", "%lanemask_gt",
    "%clock", "%clock_hi", "%clock64", "%globaltimer", "%globaltimer_lo", "%globaltimer_hi",
    "%is_explicit_cluster", "%clusterid.x", "%clusterid.y", "%clusterid.z",
    "%nclusterid.x", "%nclusterid.y", "%nclusterid.z",
    "%cluster_ctaid.x", "%cluster_ctaid.y", "%cluster_ctaid.z",
    "%cluster_nctaid.x", "%cluster_nctaid.y", "%cluster_nctaid.z",
    "%cluster_ctarank", "%cluster_nctarank",
    "%total_smem_size", "%aggr_smem_size", "%dynamic_smem_size", "%current_graph_exec",
    "%reserved_smem_offset_begin", "%reserved_smem_offset_end", "%reserved_smem_offset_cap",
    "%reserved_smem_offset_0", "%reserved_smem_offset_1",
    "%frame_base",
};
// clang-format on
static_assert(std::size(kNames) == static_cast<size_t>(Special::Pm0));

}  // namespace

std::string nameOf(Special special) {
  const auto numberFrom = [&](Special first) {
    return std::to_string(static_cast<int>(special) - static_cast<int>(first));
  };
  if (special >= Special::EnvReg0) return "%envreg" + numberFrom(Special::EnvReg0);
  if (special >= Special::Pm0Wide) return "%pm" + numberFrom(Special::Pm0Wide) + "_64";
  if (special >= Special::Pm0) return "%pm" + numberFrom(Special::Pm0);
  return std::string(kNames[static_cast<size_t>(special)]);
}

std::optional<Special> specialNamed(std::string_view name) {
  // Never destroyed: a program may load modules while it exits.
  static const auto& byName = *[] {
    auto* map = new std::map<std::string, Special, std::less<>>;
    for (int i = 0; i <= static_cast<int>(Special::EnvReg31); ++i) {
      const auto special = static_cast<Special>(i);
      if (special != Special::FrameBase) map->emplace(nameOf(special), special);
    }
    return map;
  }();
  const auto found = byName.find(name);
  return found == byName.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace ocelot::ir
