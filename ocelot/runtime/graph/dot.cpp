#include "ocelot/runtime/graph/dot.h"

#include <fmt/core.h>

#include "ocelot/runtime/event.h"
#include "ocelot/runtime/graph/graph_memory.h"
#include "ocelot/runtime/module.h"

namespace ocelot::runtime {
namespace {

constexpr std::array<const char*, std::variant_size_v<Action>> kKindNames = {
    "KERNEL",    "MEMCPY",     "MEMSET",       "HOST",           "GRAPH",
    "EMPTY",     "WAIT_EVENT", "EVENT_RECORD", "EXT_SEM_SIGNAL", "EXT_SEM_WAIT",
    "MEM_ALLOC", "MEM_FREE",   "BATCH_MEM_OP", "CONDITIONAL"};

std::string sizeText(const executive::Dim3& size) {
  return fmt::format("({},{},{})", size.x, size.y, size.z);
}

std::string sizeText(const executive::Extent& extent) {
  return fmt::format("{}x{}x{} bytes", extent.width, extent.height, extent.depth);
}

struct ParameterText {
  std::string operator()(const KernelAction& kernel) const {
    const executive::LaunchShape& shape = kernel.launch.shape;
    return fmt::format("<<<{},{},{}>>>", sizeText(shape.grid), sizeText(shape.block),
                       shape.dynamicSharedBytes);
  }
  std::string operator()(const CopyAction& copy) const {
    return fmt::format("{} from {:#x} to {:#x}", sizeText(copy.command.extent),
                       copy.command.source.address, copy.command.destination.address);
  }
  std::string operator()(const executive::FillCommand& fill) const {
    return fmt::format("{} at {:#x} with {:#x}", sizeText(fill.extent), fill.destination.address,
                       fill.value);
  }
  std::string operator()(const CallOperation& call) const {
    return fmt::format("{}({})", reinterpret_cast<void*>(call.function), call.data);
  }
  std::string operator()(const WaitOperation& wait) const {
    return fmt::format("event {:#x}", wait.event->handle());
  }
  std::string operator()(const RecordOperation& record) const {
    return fmt::format("event {:#x}", record.event->handle());
  }
  std::string operator()(const AllocateAction& allocate) const {
    return fmt::format("{} bytes at {:#x}", allocate.bytes, allocate.allocation->address());
  }
  std::string operator()(const FreeAction& free) const {
    return fmt::format("{:#x}", free.allocation->address());
  }
  std::string operator()(const ConditionalAction& conditional) const {
    return std::array{"if", "while", "switch"}.at(static_cast<size_t>(conditional.kind));
  }
  std::string operator()(const auto& /*other*/) const { return {}; }
};

std::string labelOf(const Action& action, bool withParameters) {
  std::string label = kKindNames.at(action.index());
  if (const auto* kernel = std::get_if<KernelAction>(&action)) {
    label += "\\n" + kernel->launch.function->info().name;
  }
  const std::string parameters = withParameters ? std::visit(ParameterText{}, action) : "";
  return parameters.empty() ? label : label + "\\n" + parameters;
}

void appendCluster(std::string& text, const Graph& graph, bool withParameters) {
  text += fmt::format("subgraph cluster_{:x} {{\n", graph.handle());
  for (const auto& node : graph.nodes()) {
    text += fmt::format("node_{:x} [label=\"{}\"];\n", node->handle(),
                        labelOf(node->action(), withParameters));
    for (const Link& dependency : node->dependencies()) {
      text += fmt::format("node_{:x} -> node_{:x};\n", dependency.node, node->handle());
    }
  }
  text += "}\n";
  for (const auto& node : graph.nodes()) {
    for (const auto& nested : nestedGraphs(node->action())) {
      appendCluster(text, *nested, withParameters);
      for (const auto& root : nested->nodes()) {
        if (root->dependencies().empty()) {
          text += fmt::format("node_{:x} -> node_{:x} [style=dashed];\n", node->handle(),
                              root->handle());
        }
      }
    }
  }
}

}  // namespace

std::string toDot(const Graph& graph, bool withParameters) {
  std::string text = "digraph dot {\nnode [shape=box];\n";
  appendCluster(text, graph, withParameters);
  return text + "}\n";
}

}  // namespace ocelot::runtime
