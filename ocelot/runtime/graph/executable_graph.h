#pragma once

#include <functional>
#include <mutex>
#include <unordered_map>

#include "ocelot/runtime/graph/graph_memory.h"
#include "ocelot/runtime/graph/plan.h"

namespace ocelot::runtime {

/// Why an executable graph cannot take on the parameters of a graph.
struct UpdateFailure {
  /// Numbered like `CUgraphExecUpdateResult`.
  enum class Cause : uint8_t { Topology = 2, NodeType = 3, Parameters = 5, FunctionContext = 7 };

  Cause cause = Cause::Topology;
  /// In the new graph, where they are known.
  Handle node = 0;
  Handle dependency = 0;
};

/// `CUgraphExec`. Its nodes go by the handles that they had when it was made, and a change affects
/// later launches only. Thread-safe, but whoever passes a graph holds `lockGraphs`.
class ExecutableGraph final : public Object {
 public:
  /// Numbered like `CUgraphInstantiate_flags`.
  enum Flag : uint8_t { FreeOnLaunch = 1, DeviceLaunch = 4 };

  /// Makes one and publishes it.
  static std::shared_ptr<ExecutableGraph> instantiate(Graph& graph,
                                                      const std::shared_ptr<Context>& context,
                                                      unsigned flags);

  ExecutableGraph(const Graph& graph, std::shared_ptr<Context> context, unsigned flags);

  unsigned flags() const { return flags_; }

  /// It also follows its own earlier launches.
  void launch(Stream& stream);

  /// Changes nothing if it fails.
  std::optional<UpdateFailure> update(const Graph& graph);
  /// `change` makes the node's new action from its present one.
  void updateNode(Handle node, const std::function<Action(const Action&)>& change);
  void setEnabled(Handle node, bool enabled);
  bool isEnabled(Handle node);

 private:
  /// What must last until a launch has ended.
  struct Resources {
    std::vector<MemoryChange> memory;
    std::vector<std::shared_ptr<Condition>> conditions;
    std::vector<UserObjectReferences> userObjects;

    bool empty() const { return memory.empty() && conditions.empty() && userObjects.empty(); }
  };

  void submit(executive::Queue& queue);
  bool launchAsWhole(executive::Queue& queue);
  void noteChange();
  void gatherResources();
  Plan::Step& stepOf(Handle node);
  Plan::Step& switchableStepOf(Handle node);

  std::shared_ptr<Context> context_;
  unsigned flags_;
  std::mutex mutex_;
  Plan plan_;
  std::unordered_map<Handle, Plan::Step*> steps_;
  std::shared_ptr<const Resources> resources_;
  std::shared_ptr<const executive::Marker> lastEnd_;
  /// The device's own form of the plan, if it has one.
  std::shared_ptr<const executive::CompiledGraph> compiled_;
  /// The launch that counts this down to 0 compiles the plan.
  int launchesUntilCompiled_ = 1;
  /// For launches into a stream of another context.
  std::unique_ptr<executive::Queue> ownQueue_;
};

}  // namespace ocelot::runtime
