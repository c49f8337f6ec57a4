#include "ocelot/checkers/leak/leak_check.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "hydrazine/text.h"

namespace ocelot::checkers {
namespace {

using hydrazine::counted;

bool canLeak(const Object& object) {
  using enum trace::MemoryKind;
  const bool isAllocated = object.kind == Device || object.kind == Pinned ||
                           object.kind == Managed || object.kind == Heap;
  return isAllocated && object.name.empty();
}

Finding describeLeak(const Model& model, const std::set<ObjectId>& leaked) {
  uint64_t bytes = 0;
  for (const ObjectId id : leaked) bytes += model.objects[id].bytes;
  return {Kind::Leak,
          fmt::format("{} in {} never freed", counted(bytes, "byte"),
                      counted(leaked.size(), "allocation")),
          {model.describeAllocation(model.objects[*leaked.begin()])}};
}

}  // namespace

void reportLeaks(Model& model, std::vector<ObjectId> abandoned) {
  for (ObjectId id = 0; id < model.objects.end(); ++id) {
    if (!model.objects[id].isFreed) abandoned.push_back(id);
  }
  std::map<std::pair<HostStackId, SiteId>, std::set<ObjectId>> byPlace;
  for (const ObjectId id : abandoned) {
    const Object& object = model.objects[id];
    if (canLeak(object))
      byPlace[{object.allocation.stack, object.allocation.witness.site}].insert(id);
  }
  for (const auto& [place, leaked] : byPlace) {
    for (size_t count = 0; count < leaked.size(); ++count) {
      model.findings.report(Kind::Leak, place.first, place.second,
                            [&, &leaked = leaked] { return describeLeak(model, leaked); });
    }
  }
}

}  // namespace ocelot::checkers
