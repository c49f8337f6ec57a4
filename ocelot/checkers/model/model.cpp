#include "ocelot/checkers/model/model.h"

#include <fmt/core.h>

#include "hydrazine/text.h"

namespace ocelot::checkers {
namespace {

using hydrazine::counted;

/// By `trace::MemoryKind`.
constexpr std::array kAllocationNames = {
    "a device allocation", "a pinned allocation",  "a managed allocation",
    "a registered range",  "a variable",           "a block from a kernel's malloc",
    "a mapping",           "a handle or workspace"};

}  // namespace

const Object* Model::objectAt(const Cursor& at, const Target& target,
                              const trace::Access& access) const {
  if (target.object) return target.object;
  for (const ObjectId id : at.function->objects) {
    const Object& object = objects[id];
    const bool inside =
        object.isDynamic ? access.address >= object.address : object.holds(access.address, 1);
    if (object.space == access.space && inside) return &object;
  }
  return nullptr;
}

Note Model::describe(const std::string& action, const Witness& witness) const {
  const Operation& operation = operations.holding(witness.block);
  if (!operation.isLaunch) {
    return {
        fmt::format("{} by a {} in stream {}", action, *operation.name, operation.point.stream)};
  }
  return {action, code.frames(witness.site),
          ThreadName{*operation.name,
                     trace::coordinatesAt(witness.block - operation.firstBlock, operation.grid),
                     trace::coordinatesAt(witness.thread, operation.block)}};
}

void Model::addLife(std::vector<Note>& notes, const Object& object) const {
  if (!object.name.empty()) {
    notes.push_back({.text = fmt::format("{} is at {:#x}", nameOf(object), object.address),
                     .variable = variableName(object)});
    return;
  }
  if (object.isFreed) notes.push_back(describeMilestone("freed", object.release));
  notes.push_back(describeAllocation(object));
}

Note Model::describeAllocation(const Object& object) const {
  return describeMilestone(
      fmt::format("{} at {:#x} allocated", counted(object.bytes, "byte"), object.address),
      object.allocation);
}

Note Model::describeMilestone(std::string action, const Milestone& milestone) const {
  if (milestone.witness.block != 0) return describe(action, milestone.witness);
  if (milestone.point) action += fmt::format(" in stream {}", milestone.point->stream);
  return {action, hostStacks.frames(milestone.stack)};
}

std::string variableName(const Object& object) {
  const std::string name = trace::demangle(object.name);
  // A variable in a function has the function's signature in its name.
  const size_t signatureEnd = name.rfind(")::");
  return signatureEnd == name.npos ? name : name.substr(signatureEnd + 3);
}

std::string nameOf(const Object& object) {
  const std::string size = counted(object.bytes, "byte");
  if (object.isDynamic) return "dynamic shared memory";
  if (object.name.starts_with("__local_depot"))
    return fmt::format("a function's local variables of {}", size);
  if (object.name.empty())
    return fmt::format("{} of {}", kAllocationNames.at(static_cast<size_t>(object.kind)), size);
  return fmt::format("{} variable '{}' of {}", ir::nameOf(object.space), variableName(object),
                     size);
}

std::string_view nameOf(trace::AccessKind kind) {
  return std::array{"read", "write", "atomic update"}.at(static_cast<size_t>(kind));
}

std::string nameOf(const trace::Access& access) {
  return fmt::format("{} of {}", nameOf(access.kind), counted(access.bytes, "byte"));
}

}  // namespace ocelot::checkers
