#include "ocelot/runtime/graph/graph.h"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

#include "ocelot/runtime/capture/hooks.h"
#include "ocelot/runtime/context.h"

namespace ocelot::runtime {
namespace {

/// Far beyond any real switch, so that a wild count is an error and not an endless allocation.
constexpr unsigned kMostBodies = 1 << 16;

void destroyNestedGraphs(const Action& action) {
  for (const auto& graph : nestedGraphs(action)) {
    graph->destroy();
  }
}

void unlink(std::vector<Link>& links, Handle node) {
  std::erase_if(links, [&](const Link& link) { return link.node == node; });
}

bool hasLink(const std::vector<Link>& links, Handle node) {
  return std::ranges::find(links, node, &Link::node) != links.end();
}

}  // namespace

std::unique_lock<std::recursive_mutex> lockGraphs() {
  static std::recursive_mutex mutex;
  return std::unique_lock(mutex);
}

std::vector<std::shared_ptr<Graph>> nestedGraphs(const Action& action) {
  if (const auto* child = std::get_if<ChildAction>(&action)) {
    return {child->graph};
  }
  if (const auto* conditional = std::get_if<ConditionalAction>(&action)) {
    return conditional->bodies;
  }
  return {};
}

void Node::setAction(Action action) {
  require(action.index() == action_.index());
  graph_.adopt(action);
  destroyNestedGraphs(action_);
  action_ = std::move(action);
  lentArrays.reset();
}

std::shared_ptr<Graph> Graph::create() {
  auto graph = std::make_shared<Graph>();
  publish(graph);
  return graph;
}

void Graph::destroy() {
  // Executable graphs and captures may keep the object, but need nothing that is in it.
  const auto self = findObject(handle());
  withdraw(*this);
  for (const auto& node : std::exchange(nodes_, {})) {
    destroyNestedGraphs(node->action_);
  }
  conditions_.clear();
  userObjects = {};
  parent_ = nullptr;
}

Node& Graph::node(Handle handle) const {
  Node& found = *find<Node>(handle, Status::InvalidValue);
  require(&found.graph_ == this);
  return found;
}

void Graph::checkEdge(const Link& from, const Action& to) const {
  const Action& source = node(from.node).action_;
  const EdgeData& data = from.data;
  if (data != EdgeData{}) {
    require(data == EdgeData{data.fromPort, 0, data.type} && data.fromPort <= 2 && data.type <= 1);
    require(isAnyOf<KernelAction>(source) && (data.type == 0 || isAnyOf<KernelAction>(to)));
  }
}

void Graph::link(const Link& from, Node& to) const {
  to.dependencies_.push_back(from);
  node(from.node).dependents_.push_back({to.handle(), from.data});
}

void Graph::adopt(const Action& action) {
  for (const auto& nested : nestedGraphs(action)) {
    require(nested->parent_ == nullptr);
    for (const Graph* outer = this; outer; outer = outer->parent_) {
      require(outer != nested.get());
    }
    nested->parent_ = this;
  }
  if (const auto* conditional = std::get_if<ConditionalAction>(&action)) {
    conditional->condition->hasNode = true;
  }
  hasMemoryNodes_ = hasMemoryNodes_ || isAnyOf<AllocateAction, FreeAction>(action);
}

Node& Graph::add(Action action, std::span<const Link> dependencies) {
  std::unordered_set<Handle> seen;
  for (const Link& dependency : dependencies) {
    checkEdge(dependency, action);
    require(seen.insert(dependency.node).second);
  }
  adopt(action);
  const auto& added = nodes_.emplace_back(std::make_shared<Node>(*this, std::move(action)));
  publish(added, this);
  for (const Link& dependency : dependencies) {
    link(dependency, *added);
  }
  return *added;
}

/// Allocations share addresses on the strength of the order between their nodes.
void Graph::checkEditable() const { require(!hasMemoryNodes_, Status::NotSupported); }

void Graph::remove(Node& doomed) {
  checkEditable();
  for (const Link& dependency : doomed.dependencies_) {
    unlink(node(dependency.node).dependents_, doomed.handle());
  }
  for (const Link& dependent : doomed.dependents_) {
    unlink(node(dependent.node).dependencies_, doomed.handle());
  }
  if (const auto* conditional = std::get_if<ConditionalAction>(&doomed.action_)) {
    conditional->condition->hasNode = false;
  }
  destroyNestedGraphs(doomed.action_);
  withdraw(doomed);
  nodes_.erase(std::ranges::find(nodes_, &doomed, &std::shared_ptr<Node>::get));
}

void Graph::connect(const Edges& edges) {
  std::set<std::pair<Handle, Handle>> seen;
  for (const auto& [from, to] : edges) {
    checkEdge(from, node(to).action_);
    require(from.node != to && !hasLink(node(to).dependencies_, from.node) &&
            seen.emplace(from.node, to).second);
  }
  for (const auto& [from, to] : edges) {
    link(from, node(to));
  }
}

void Graph::disconnect(const Edges& edges) {
  checkEditable();
  for (const auto& [from, to] : edges) {
    require(std::ranges::count(node(to).dependencies_, from) != 0);
  }
  for (const auto& [from, to] : edges) {
    unlink(node(to).dependencies_, from.node);
    unlink(node(from.node).dependents_, to);
  }
}

std::unordered_set<Handle> Graph::withAncestors(std::span<const Link> nodes) const {
  std::unordered_set<Handle> found;
  std::vector<Link> pending(nodes.begin(), nodes.end());
  while (!pending.empty()) {
    const Handle next = pending.back().node;
    pending.pop_back();
    if (const auto known = tryFind<Node>(next); known && found.insert(next).second) {
      pending.insert(pending.end(), known->dependencies_.begin(), known->dependencies_.end());
    }
  }
  return found;
}

bool Graph::isUnique() const {
  return hasMemoryNodes_ || std::ranges::any_of(nodes_, [](const auto& node) {
           const auto* child = std::get_if<ChildAction>(&node->action_);
           return child ? child->graph->isUnique() : isAnyOf<ConditionalAction>(node->action_);
         });
}

std::shared_ptr<Graph> Graph::clone() const {
  require(!isUnique(), Status::NotSupported);
  auto copy = create();
  copy->userObjects = userObjects;
  std::unordered_map<Handle, Node*> clones;
  for (const auto& original : nodes_) {
    const auto* child = std::get_if<ChildAction>(&original->action_);
    Node& added = copy->add(child ? ChildAction{child->graph->clone()} : original->action_, {});
    added.original_ = original->handle();
    clones[original->handle()] = &added;
  }
  for (const auto& original : nodes_) {
    for (const Link& dependency : original->dependencies_) {
      copy->link({clones[dependency.node]->handle(), dependency.data}, *clones[original->handle()]);
    }
  }
  return copy;
}

Node& Graph::cloneOf(Handle original) const {
  const auto found =
      std::ranges::find_if(nodes_, [&](const auto& node) { return node->original_ == original; });
  require(original != 0 && found != nodes_.end());
  return **found;
}

uint64_t Graph::createCondition(Context& context, uint32_t value, bool assignAtLaunch) {
  auto condition = std::make_shared<Condition>();
  condition->word = context.device().allocate(executive::MemoryKind::Internal, sizeof value);
  const uint64_t address = condition->word->address();
  *reinterpret_cast<uint32_t*>(address) = 0;
  if (assignAtLaunch) {
    condition->initialValue = value;
  }
  capture::noteCondition(condition->word);
  conditions_[address] = std::move(condition);
  return address;
}

ConditionalAction Graph::makeConditional(uint64_t handle, ConditionalAction::Kind kind,
                                         unsigned bodies) const {
  using enum ConditionalAction::Kind;
  require(bodies >= 1 && bodies <= (kind == While ? 1 : kind == If ? 2 : kMostBodies));
  const Graph* owner = this;
  while (owner && !owner->conditions_.contains(handle)) {
    owner = owner->parent_;
  }
  require(owner && !owner->conditions_.at(handle)->hasNode);
  ConditionalAction action{kind, owner->conditions_.at(handle)};
  std::generate_n(std::back_inserter(action.bodies), bodies, create);
  return action;
}

}  // namespace ocelot::runtime
