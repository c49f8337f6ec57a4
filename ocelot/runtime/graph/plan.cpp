#include "ocelot/runtime/graph/plan.h"

#include <algorithm>
#include <queue>
#include <unordered_map>

#include "ocelot/executive/observation.h"
#include "ocelot/runtime/capture/hooks.h"
#include "ocelot/runtime/context.h"
#include "ocelot/trace/condition_observer.h"

namespace ocelot::runtime {
namespace {

using Cause = InstantiationError::Cause;

/// Every node after its dependencies, and otherwise in the order in which they were added.
std::vector<const Node*> sortedNodes(const Graph& graph) {
  const auto& nodes = graph.nodes();
  std::unordered_map<Handle, size_t> indices;
  std::vector<size_t> unmet;
  std::priority_queue<size_t, std::vector<size_t>, std::greater<>> ready;
  for (size_t i = 0; i < nodes.size(); ++i) {
    indices[nodes[i]->handle()] = i;
    if (unmet.emplace_back(nodes[i]->dependencies().size()) == 0) {
      ready.push(i);
    }
  }
  std::vector<const Node*> sorted;
  while (!ready.empty()) {
    sorted.push_back(nodes[ready.top()].get());
    ready.pop();
    for (const Link& dependent : sorted.back()->dependents()) {
      if (const size_t i = indices[dependent.node]; --unmet[i] == 0) {
        ready.push(i);
      }
    }
  }
  if (sorted.size() != nodes.size()) {
    throw InstantiationError(Cause::Structure, 0, "its edges form a cycle");
  }
  return sorted;
}

/// For each lane, how many of its steps are known to have ended.
using Progress = std::vector<uint32_t>;

void merge(Progress& into, const Progress& other) {
  into.resize(std::max(into.size(), other.size()));
  for (size_t lane = 0; lane < other.size(); ++lane) {
    into[lane] = std::max(into[lane], other[lane]);
  }
}

struct Lane {
  Context* context = nullptr;
  uint32_t length = 0;
  /// After its last step.
  Progress progress;
};

/// One that has nothing left to do by the time of `known`; or a new one; or else the shortest.
size_t chooseLane(std::vector<Lane>& lanes, const Progress& known, Context* context) {
  std::optional<size_t> shortest;
  for (size_t i = 0; i < lanes.size(); ++i) {
    if (lanes[i].context != context) {
      continue;
    }
    if (known[i] == lanes[i].length) {
      return i;
    }
    if (!shortest || lanes[i].length < lanes[*shortest].length) {
      shortest = i;
    }
  }
  if (shortest && lanes.size() >= Plan::kMostLanes) {
    return *shortest;
  }
  lanes.push_back({context});
  return lanes.size() - 1;
}

bool isGiven(const KernelAction& kernel, const Condition& condition) {
  const uint64_t handle = condition.word->address();
  return !std::ranges::search(kernel.launch.parameters, std::as_bytes(std::span(&handle, 1)))
              .empty();
}

bool areConditionsChecked() {
  const auto observers = executive::Observers::current();
  return observers && std::ranges::any_of(observers->list(), [](trace::Observer* observer) {
           return dynamic_cast<trace::ConditionObserver*>(observer) != nullptr;
         });
}

/// The steps that `step` is to run after. A branch that lacks the edge from the kernel that decides
/// it is a race, but one that the kernel tends to win on a GPU. Checkers are to see the race.
std::vector<size_t> predecessors(const Plan::Step& step, std::span<const Plan::Step> earlier) {
  std::vector<size_t> found = step.dependencies;
  const auto* branch = std::get_if<ConditionalAction>(&step.action);
  if (!found.empty() || !branch || branch->kind == ConditionalAction::Kind::While ||
      areConditionsChecked()) {
    return found;
  }
  for (size_t i = 0; i < earlier.size(); ++i) {
    const auto* kernel = std::get_if<KernelAction>(&earlier[i].action);
    if (kernel && earlier[i].dependencies.empty() && isGiven(*kernel, *branch->condition)) {
      found.push_back(i);
    }
  }
  return found;
}

}  // namespace

Plan::Plan(const Graph& graph, const std::shared_ptr<Context>& context, bool isBody)
    : userObjects(graph.userObjects), context_(context) {
  for (const auto& [handle, condition] : graph.conditions()) {
    if (!condition->hasNode) {
      throw InstantiationError(Cause::UnusedCondition, 0, "a conditional handle has no node");
    }
    conditions.push_back(condition);
  }
  std::unordered_map<Handle, size_t> indices;
  for (const Node* node : sortedNodes(graph)) {
    indices[node->handle()] = steps_.size();
    addStep(*node, isBody);
    for (const Link& dependency : node->dependencies()) {
      steps_.back().dependencies.push_back(indices[dependency.node]);
      steps_.back().edges.push_back(dependency.data);
    }
  }
  for (const auto& node : graph.nodes()) {
    if (node->dependents().empty()) {
      sinks_.push_back(indices[node->handle()]);
    }
  }
  assignLanes();
}

void Plan::addStep(const Node& node, bool isBody) {
  const Action& action = node.action();
  if (isBody && !isAnyOf<KernelAction, CopyAction, executive::FillCommand, ChildAction, EmptyAction,
                         ConditionalAction>(action)) {
    throw InstantiationError(Cause::Operation, node.handle(),
                             "the body of a conditional node may hold only kernel, copy, fill, "
                             "empty, child and conditional nodes");
  }
  if (const auto* kernel = std::get_if<KernelAction>(&action)) {
    require(tryFind<Context>(kernel->context->handle()) == kernel->context,
            Status::ContextIsDestroyed);
  }
  Step& step = steps_.emplace_back(Step{node.handle(), action});
  const bool isConditional = isAnyOf<ConditionalAction>(action);
  for (const auto& graph : nestedGraphs(action)) {
    step.nested.emplace_back(*graph, context_, isBody || isConditional);
  }
  if (isConditional) {
    step.bodyQueue = capture::openQueue(*context_, 0);
  }
}

void Plan::assignLanes() {
  std::vector<Lane> lanes = {{context_.get()}};
  std::vector<Progress> after;
  for (Step& step : steps_) {
    const std::vector<size_t> before = predecessors(step, std::span(steps_).first(after.size()));
    Progress known(lanes.size());
    for (const size_t dependency : before) {
      merge(known, after[dependency]);
    }
    const auto* kernel = std::get_if<KernelAction>(&step.action);
    step.lane = chooseLane(lanes, known, (kernel ? kernel->context : context_).get());
    Lane& lane = lanes[step.lane];
    lane.progress.resize(lanes.size());
    for (const size_t dependency : before) {
      const size_t other = steps_[dependency].lane;
      if (lane.progress[other] < after[dependency][other]) {
        step.waits.push_back(dependency);
        steps_[dependency].awaited = true;
        merge(lane.progress, after[dependency]);
      }
    }
    lane.progress[step.lane] = ++lane.length;
    after.push_back(lane.progress);
  }
  queues_.resize(1);
  for (const Lane& lane : std::span(lanes).subspan(1)) {
    queues_.push_back(capture::openQueue(*lane.context, 0));
  }
}

void Plan::forEachPlan(const std::function<void(Plan&)>& visit) {
  visit(*this);
  forEachStep([&](Step& step) { std::ranges::for_each(step.nested, visit); });
}

void Plan::forEachStep(const std::function<void(Step&)>& visit) {
  for (Step& step : steps_) {
    visit(step);
    for (Plan& plan : step.nested) {
      plan.forEachStep(visit);
    }
  }
}

void Plan::submit(executive::Queue& queue) const {
  const bool branches = queues_.size() > 1;
  const auto start = branches ? queue.mark(false) : nullptr;
  std::vector<std::shared_ptr<const executive::Marker>> ends(branches ? steps_.size() : 0);
  for (size_t i = 0; i < steps_.size(); ++i) {
    const Step& step = steps_[i];
    executive::Queue& lane = step.lane == 0 ? queue : *queues_[step.lane];
    if (step.lane != 0 && step.dependencies.empty()) {
      waitIn(lane, start);
    }
    for (const size_t dependency : step.waits) {
      waitIn(lane, ends[dependency]);
    }
    if (step.enabled) {
      submitStep(step, *context_, lane);
    }
    if (step.awaited) {
      ends[i] = lane.mark(false);
    }
  }
  for (const auto& lane : std::span(queues_).subspan(1)) {
    waitIn(queue, lane->mark(false));
  }
}

}  // namespace ocelot::runtime
