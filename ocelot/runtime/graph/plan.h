#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "ocelot/runtime/graph/graph.h"

namespace ocelot::runtime {

/// Why a graph cannot be instantiated.
class InstantiationError : public StatusError {
 public:
  /// Numbered like `CUgraphInstantiateResult`.
  enum class Cause : uint8_t { Structure = 2, Operation = 3, Contexts = 4, UnusedCondition = 5 };

  InstantiationError(Cause cause, Handle node, const std::string& text)
      : StatusError(Status::InvalidValue, "cannot instantiate a graph: " + text),
        cause(cause),
        node(node) {}

  Cause cause;
  Handle node;
};

/// A graph's nodes at one moment, dealt out to queues. A node shares a queue only with nodes that
/// it depends on or that depend on it, so branches run at the same time. A copy uses the same
/// queues.
class Plan {
 public:
  /// Beyond this many queues, independent nodes take turns.
  static constexpr size_t kMostLanes = 64;

  struct Step {
    Handle node = 0;
    /// Its graphs are not used: `nested` has their plans.
    Action action;
    std::vector<Plan> nested;
    bool enabled = true;
    /// Indices of steps, in the order of the node's edges.
    std::vector<size_t> dependencies;
    std::vector<EdgeData> edges;

    size_t lane = 0;
    /// The dependencies that its lane does not imply.
    std::vector<size_t> waits;
    bool awaited = false;
    /// Where a conditional node runs its bodies, while its own lane waits.
    std::shared_ptr<executive::Queue> bodyQueue;
  };

  /// Throws `InstantiationError`.
  Plan(const Graph& graph, const std::shared_ptr<Context>& context, bool isBody = false);

  /// Each comes after those that it depends on.
  std::vector<Step>& steps() { return steps_; }
  /// The steps that none depends on, in the order in which their nodes were added.
  const std::vector<size_t>& sinks() const { return sinks_; }
  /// Visits it and the plans in it.
  void forEachPlan(const std::function<void(Plan&)>& visit);
  /// Visits all their steps, in an order in which they could run.
  void forEachStep(const std::function<void(Step&)>& visit);

  /// Runs it after the work in `queue`, which is one of its context's, and before any later work.
  void submit(executive::Queue& queue) const;

  /// Taken from the graph.
  std::vector<std::shared_ptr<Condition>> conditions;
  UserObjectReferences userObjects;

 private:
  void addStep(const Node& node, bool isBody);
  void assignLanes();

  std::shared_ptr<Context> context_;
  std::vector<Step> steps_;
  std::vector<size_t> sinks_;
  /// By lane. The first is null, and stands for the queue that is given to `submit`.
  std::vector<std::shared_ptr<executive::Queue>> queues_;
};

/// Submits one step's own work.
void submitStep(const Plan::Step& step, Context& context, executive::Queue& queue);

}  // namespace ocelot::runtime
