#pragma once

#include <any>
#include <memory>
#include <variant>
#include <vector>

#include "ocelot/runtime/stream.h"

/// What the nodes of a graph do. Like a stream's operations, actions have been checked.
namespace ocelot::runtime {

class Graph;
class GraphAllocation;

struct KernelAction {
  LaunchOperation launch;
  std::shared_ptr<Context> context;
  Stream::Hints hints;
};

struct CopyAction {
  executive::CopyCommand command;
  /// The program's own description, to be given back. A captured copy has none.
  std::any described;
};

struct ChildAction {
  std::shared_ptr<Graph> graph;
};

struct EmptyAction {};

struct AllocateAction {
  std::shared_ptr<GraphAllocation> allocation;
  uint64_t bytes = 0;
  std::any described;
};

struct FreeAction {
  std::shared_ptr<GraphAllocation> allocation;
};

/// Waits for words of memory and writes of them, in order.
struct WordsAction {
  std::vector<std::variant<executive::WaitValueCommand, executive::FillCommand>> commands;
};

/// The word that decides a conditional node. Its address is the handle that kernels are given.
struct Condition {
  std::shared_ptr<const executive::Memory> word;
  /// What each launch starts it with.
  std::optional<uint32_t> initialValue;
  bool hasNode = false;
};

struct ConditionalAction {
  /// Numbered like `CUgraphConditionalNodeType`.
  enum class Kind : uint8_t { If, While, Switch };

  Kind kind = Kind::If;
  std::shared_ptr<Condition> condition;
  std::vector<std::shared_ptr<Graph>> bodies;
};

/// The alternatives are numbered like `CUgraphNodeType`.
using Action =
    std::variant<KernelAction, CopyAction, executive::FillCommand, CallOperation, ChildAction,
                 EmptyAction, WaitOperation, RecordOperation, SignalOperation, AwaitOperation,
                 AllocateAction, FreeAction, WordsAction, ConditionalAction>;

template <typename... Kinds>
bool isAnyOf(const Action& action) {
  return (std::holds_alternative<Kinds>(action) || ...);
}

/// Throws `Status::InvalidValue` for an action of another kind.
template <typename Kind>
const Kind& actionAs(const Action& action) {
  require(isAnyOf<Kind>(action));
  return std::get<Kind>(action);
}

/// A child graph, or the bodies of a conditional node.
std::vector<std::shared_ptr<Graph>> nestedGraphs(const Action& action);

}  // namespace ocelot::runtime
