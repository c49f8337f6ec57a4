#include "ocelot/runtime/graph/executable_graph.h"

#include <algorithm>

#include "ocelot/executive/observation.h"
#include "ocelot/runtime/capture/hooks.h"
#include "ocelot/runtime/context.h"
#include "ocelot/runtime/module.h"
#include "ocelot/runtime/platform.h"

namespace ocelot::runtime {
namespace {

using Step = Plan::Step;
using Cause = UpdateFailure::Cause;

/// Pairs the steps of two plans as CUDA does: the sinks in the order in which they were added, and
/// from there the dependencies in the order of their edges.
class Pairing {
 public:
  std::optional<UpdateFailure> pair(Plan& present, Plan& wanted) {
    const size_t count = present.steps().size();
    if (count != wanted.steps().size() || present.sinks().size() != wanted.sinks().size()) {
      return UpdateFailure{};
    }
    plans_.emplace_back(&present, &wanted);
    std::vector<std::optional<size_t>> partners(count);
    for (size_t i = 0; i < wanted.sinks().size(); ++i) {
      partners[wanted.sinks()[i]] = present.sinks()[i];
    }
    // Backwards, so that each step has been given its partner by one that depends on it.
    for (size_t i = count; i-- > 0;) {
      Step& to = wanted.steps()[i];
      Step& from = present.steps()[partners[i].value()];
      if (to.edges != from.edges) {
        return UpdateFailure{Cause::Topology, to.node};
      }
      for (size_t edge = 0; edge < to.dependencies.size(); ++edge) {
        auto& partner = partners[to.dependencies[edge]];
        if (partner && *partner != from.dependencies[edge]) {
          return UpdateFailure{Cause::Topology, to.node,
                               wanted.steps()[to.dependencies[edge]].node};
        }
        partner = from.dependencies[edge];
      }
      if (const auto failure = pair(from, to)) {
        return failure;
      }
    }
    return std::nullopt;
  }

  std::optional<UpdateFailure> pair(Step& present, Step& wanted) {
    if (const auto cause = mismatch(present, wanted)) {
      return UpdateFailure{*cause, wanted.node};
    }
    steps_.emplace_back(&present, &wanted);
    for (size_t i = 0; i < present.nested.size(); ++i) {
      if (const auto failure = pair(present.nested[i], wanted.nested[i])) {
        return failure;
      }
    }
    return std::nullopt;
  }

  void apply() const {
    for (const auto& [present, wanted] : steps_) {
      present->action = std::move(wanted->action);
    }
    for (const auto& [present, wanted] : plans_) {
      present->conditions = std::move(wanted->conditions);
      present->userObjects = std::move(wanted->userObjects);
    }
  }

 private:
  static std::optional<Cause> mismatch(const Step& present, const Step& wanted) {
    if (present.action.index() != wanted.action.index()) {
      return Cause::NodeType;
    }
    const auto* kernel = std::get_if<KernelAction>(&present.action);
    if (kernel && kernel->context != std::get<KernelAction>(wanted.action).context) {
      return Cause::FunctionContext;
    }
    const auto* conditional = std::get_if<ConditionalAction>(&present.action);
    if (conditional && (conditional->kind != std::get<ConditionalAction>(wanted.action).kind ||
                        present.nested.size() != wanted.nested.size())) {
      return Cause::Parameters;
    }
    return std::nullopt;
  }

  std::vector<std::pair<Step*, Step*>> steps_;
  std::vector<std::pair<Plan*, Plan*>> plans_;
};

/// Adds a plan's steps after the nodes `before`, and then a node that ends them all. Says whether
/// each is one command of `context`, or none.
bool flatten(Plan& plan, const Context& context, const std::vector<size_t>& before,
             std::vector<executive::GraphNode>& nodes) {
  std::vector<size_t> ends;
  for (Step& step : plan.steps()) {
    executive::GraphNode node;
    for (const size_t dependency : step.dependencies) node.dependencies.push_back(ends[dependency]);
    if (node.dependencies.empty()) node.dependencies = before;
    const Action* action = step.enabled ? &step.action : nullptr;
    if (const auto* kernel = std::get_if<KernelAction>(action)) {
      if (kernel->context.get() != &context) return false;
      const LaunchOperation& launch = kernel->launch;
      node.command =
          executive::LaunchCommand{launch.function->code(), launch.shape, launch.parameters};
    } else if (const auto* copy = std::get_if<CopyAction>(action)) {
      node.command = copy->command;
    } else if (const auto* fill = std::get_if<executive::FillCommand>(action)) {
      node.command = *fill;
    } else if (isAnyOf<ChildAction>(step.action) &&
               flatten(step.nested.front(), context, node.dependencies, nodes)) {
      node.dependencies = {nodes.size() - 1};
    } else if (action && !isAnyOf<EmptyAction, AllocateAction, FreeAction>(*action)) {
      return false;
    }
    ends.push_back(nodes.size());
    nodes.push_back(std::move(node));
  }
  executive::GraphNode& last = nodes.emplace_back();
  for (const size_t sink : plan.sinks()) last.dependencies.push_back(ends[sink]);
  if (ends.empty()) last.dependencies = before;
  return true;
}

}  // namespace

std::shared_ptr<ExecutableGraph> ExecutableGraph::instantiate(
    Graph& graph, const std::shared_ptr<Context>& context, unsigned flags) {
  if (graph.isUnique() && (graph.parent() || tryFind<ExecutableGraph>(graph.instance))) {
    fail(Status::NotSupported,
         "a graph with memory or conditional nodes can have only one executable graph at a time");
  }
  auto executable = std::make_shared<ExecutableGraph>(graph, context, flags);
  graph.instance = publish(executable, context.get());
  return executable;
}

ExecutableGraph::ExecutableGraph(const Graph& graph, std::shared_ptr<Context> context,
                                 unsigned flags)
    : context_(std::move(context)), flags_(flags), plan_(graph, context_) {
  plan_.forEachStep([&](Step& step) { steps_[step.node] = &step; });
  gatherResources();
}

void ExecutableGraph::gatherResources() {
  Resources resources;
  plan_.forEachPlan([&](const Plan& plan) {
    std::ranges::copy(plan.conditions, std::back_inserter(resources.conditions));
    if (!plan.userObjects.empty()) {
      resources.userObjects.push_back(plan.userObjects);
    }
  });
  plan_.forEachStep([&](const Step& step) {
    if (const auto* allocate = std::get_if<AllocateAction>(&step.action)) {
      resources.memory.push_back({allocate->allocation, true});
    } else if (const auto* free = std::get_if<FreeAction>(&step.action)) {
      resources.memory.push_back({free->allocation, false});
    }
  });
  resources_ = std::make_shared<const Resources>(std::move(resources));
}

void ExecutableGraph::launch(Stream& stream) {
  context_->checkUsable();
  stream.enqueue(QueueOperation{[&](executive::Queue& queue) {
    const std::lock_guard lock(mutex_);
    if (&stream.context() == context_.get()) {
      return submit(queue);
    }
    if (!ownQueue_) {
      ownQueue_ = capture::openQueue(*context_, 0);
    }
    waitIn(*ownQueue_, queue.mark(false));
    submit(*ownQueue_);
    waitIn(queue, lastEnd_);
  }});
  if (!Platform::get().configuration().asynchronousLaunches) {
    stream.queue().mark(false)->wait();
    context_->collect();
  }
}

void ExecutableGraph::submit(executive::Queue& queue) {
  GraphMemory::beginLaunch(resources_->memory, (flags_ & FreeOnLaunch) != 0);
  waitIn(queue, lastEnd_);
  for (const auto& condition : resources_->conditions) {
    if (const auto& word = condition->word; condition->initialValue) {
      queue.submit(executive::FillCommand{{.address = word->address(), .memory = word},
                                          {sizeof(uint32_t)},
                                          *condition->initialValue,
                                          sizeof(uint32_t)},
                   Completion::Queued);
    }
  }
  if (!launchAsWhole(queue)) plan_.submit(queue);
  if (!resources_->empty()) {
    queue.submit(executive::HostCommand{[held = resources_](Status) mutable { held.reset(); }},
                 Completion::Queued);
  }
  lastEnd_ = queue.mark(false);
  GraphMemory::endLaunch(resources_->memory, lastEnd_);
}

bool ExecutableGraph::launchAsWhole(executive::Queue& queue) {
  executive::Device& device = context_->device();
  if (!device.compilesGraphs()) return false;
  if (launchesUntilCompiled_ > 0 && --launchesUntilCompiled_ == 0) {
    std::vector<executive::GraphNode> nodes;
    if (flatten(plan_, *context_, {}, nodes))
      compiled_ = device.compileGraph(queue, std::move(nodes));
  }
  return compiled_ && compiled_->launch(queue);
}

/// Compiling takes longer than one launch node by node, so a graph that changes each time is not.
void ExecutableGraph::noteChange() {
  compiled_.reset();
  launchesUntilCompiled_ = 2;
}

std::optional<UpdateFailure> ExecutableGraph::update(const Graph& graph) {
  Plan wanted(graph, context_);
  const std::lock_guard lock(mutex_);
  Pairing pairing;
  const auto failure = pairing.pair(plan_, wanted);
  if (!failure) {
    pairing.apply();
    noteChange();
    gatherResources();
  }
  return failure;
}

void ExecutableGraph::updateNode(Handle node, const std::function<Action(const Action&)>& change) {
  const std::lock_guard lock(mutex_);
  Step& present = stepOf(node);
  Step wanted{node, change(present.action)};
  for (const auto& graph : nestedGraphs(wanted.action)) {
    wanted.nested.emplace_back(*graph, context_);
  }
  Pairing pairing;
  require(!pairing.pair(present, wanted));
  pairing.apply();
  noteChange();
  if (!present.nested.empty()) {
    gatherResources();
  }
}

void ExecutableGraph::setEnabled(Handle node, bool enabled) {
  const std::lock_guard lock(mutex_);
  switchableStepOf(node).enabled = enabled;
  noteChange();
}

bool ExecutableGraph::isEnabled(Handle node) {
  const std::lock_guard lock(mutex_);
  return switchableStepOf(node).enabled;
}

Step& ExecutableGraph::stepOf(Handle node) {
  const auto found = steps_.find(node);
  require(found != steps_.end());
  return *found->second;
}

Step& ExecutableGraph::switchableStepOf(Handle node) {
  Step& step = stepOf(node);
  require(isAnyOf<KernelAction, CopyAction, executive::FillCommand>(step.action));
  return step;
}

}  // namespace ocelot::runtime
