#pragma once

#include <map>
#include <mutex>
#include <span>
#include <unordered_set>

#include "ocelot/runtime/graph/action.h"
#include "ocelot/runtime/graph/user_object.h"

namespace ocelot::runtime {

/// Guards all graphs, their nodes and all captures, which reach into one another.
std::unique_lock<std::recursive_mutex> lockGraphs();

/// Laid out like `CUgraphEdgeData`. Anything but zeros lets a kernel start before the one that it
/// follows has ended, which here it never does.
struct EdgeData {
  uint8_t fromPort = 0;
  uint8_t toPort = 0;
  uint8_t type = 0;
  std::array<uint8_t, 5> reserved = {};

  bool operator==(const EdgeData&) const = default;
};

/// One end of an edge, as seen from the other.
struct Link {
  Handle node = 0;
  EdgeData data;

  bool operator==(const Link&) const = default;
};

class Node final : public Object {
 public:
  Node(Graph& graph, Action action) : graph_(graph), action_(std::move(action)) {}

  Graph& graph() const { return graph_; }
  const Action& action() const { return action_; }
  const std::vector<Link>& dependencies() const { return dependencies_; }
  const std::vector<Link>& dependents() const { return dependents_; }

  /// The new action must be of the same kind.
  void setAction(Action action);

  /// Holds the arrays that queries point to, until the action changes.
  std::any lentArrays;

 private:
  friend class Graph;

  Graph& graph_;
  Action action_;
  std::vector<Link> dependencies_;
  std::vector<Link> dependents_;
  /// The node that it is a clone of.
  Handle original_ = 0;
};

/// A graph as the program builds it. Callers hold `lockGraphs`.
class Graph final : public Object {
 public:
  /// Makes one and publishes it.
  static std::shared_ptr<Graph> create();
  /// Withdraws it, its nodes and the graphs in them.
  void destroy();

  /// In the order in which they were added.
  const std::vector<std::shared_ptr<Node>>& nodes() const { return nodes_; }
  /// Throws `Status::InvalidValue` unless it is one of this graph's.
  Node& node(Handle handle) const;
  /// The graph in one of whose nodes it lies, or null.
  const Graph* parent() const { return parent_; }

  /// The graphs in the action become the node's.
  Node& add(Action action, std::span<const Link> dependencies);
  void remove(Node& node);
  /// Edges are given as a dependency, and the node that has it. All are changed or none.
  using Edges = std::vector<std::pair<Link, Handle>>;
  void connect(const Edges& edges);
  void disconnect(const Edges& edges);
  /// These nodes, and all that they depend on, directly or not.
  std::unordered_set<Handle> withAncestors(std::span<const Link> nodes) const;

  std::shared_ptr<Graph> clone() const;
  Node& cloneOf(Handle original) const;
  /// Whether it has memory or conditional nodes, whose addresses and handles cannot be duplicated.
  bool isUnique() const;

  /// Returns its handle.
  uint64_t createCondition(Context& context, uint32_t value, bool assignAtLaunch);
  /// A node's action, with empty bodies. The handle must be unused, and belong to this graph or to
  /// one around it.
  ConditionalAction makeConditional(uint64_t handle, ConditionalAction::Kind kind,
                                    unsigned bodies) const;
  const std::map<uint64_t, std::shared_ptr<Condition>>& conditions() const { return conditions_; }

  UserObjectReferences userObjects;
  /// The last executable graph that was made from it.
  Handle instance = 0;

 private:
  friend class Node;

  void checkEdge(const Link& from, const Action& to) const;
  void link(const Link& from, Node& to) const;
  void adopt(const Action& action);
  void checkEditable() const;

  std::vector<std::shared_ptr<Node>> nodes_;
  std::map<uint64_t, std::shared_ptr<Condition>> conditions_;
  const Graph* parent_ = nullptr;
  bool hasMemoryNodes_ = false;
};

}  // namespace ocelot::runtime
