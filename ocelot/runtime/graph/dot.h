#pragma once

#include <string>

namespace ocelot::runtime {

class Graph;

/// A graph in Graphviz's language, with a cluster for each nested graph. The caller holds
/// `lockGraphs`.
std::string toDot(const Graph& graph, bool withParameters);

}  // namespace ocelot::runtime
