#pragma once

#include <memory>
#include <span>

#include "ocelot/runtime/graph/graph.h"

/// The memory of allocation nodes. It keeps its address for as long as any graph names it, is
/// *live* from the launch that allocates it until it is freed, and is *resident* from that launch
/// until it is trimmed.
namespace ocelot::runtime {

class GraphAllocation final : public std::enable_shared_from_this<GraphAllocation> {
 public:
  /// The one that starts at the address, or null.
  static std::shared_ptr<GraphAllocation> at(uint64_t address);

  GraphAllocation(std::shared_ptr<const executive::Memory> memory, int device);
  GraphAllocation(const GraphAllocation&) = delete;
  ~GraphAllocation();

  uint64_t address() const { return memory_->address(); }
  uint64_t bytes() const { return memory_->bytes(); }
  int device() const { return device_; }

  /// Frees it outside a graph, after the work that is in `queue`, if one is given.
  void free(executive::Queue* queue);

 private:
  friend class GraphMemory;

  std::shared_ptr<const executive::Memory> memory_;
  int device_;
  /// Itself while it is live.
  std::shared_ptr<GraphAllocation> live_;
  bool resident_ = false;
  /// The launches that have begun to use it and have not yet been given their end.
  unsigned launches_ = 0;
  std::shared_ptr<const executive::Marker> lastUse_;
};

/// An allocation or free node, as a launch sees it.
struct MemoryChange {
  std::shared_ptr<GraphAllocation> allocation;
  bool allocates = false;
};

/// The state of all graph allocations. Thread-safe.
class GraphMemory {
 public:
  struct Usage {
    uint64_t resident = 0;
    /// Counted apart only because they are reset apart.
    uint64_t usedHigh = 0;
    uint64_t reservedHigh = 0;
  };

  /// Actions for a new node of `graph`. An allocation takes over the memory of one that the graph
  /// has freed by then.
  static AllocateAction makeAllocation(const Graph& graph, std::span<const Link> dependencies,
                                       Context& context, uint64_t bytes);
  static FreeAction makeFree(const Graph& graph, uint64_t address);

  /// Makes all of a launch's changes, in order, or throws and makes none. With `freeFirst`, what an
  /// earlier launch has left live may be allocated again.
  static void beginLaunch(std::span<const MemoryChange> changes, bool freeFirst);
  static void endLaunch(std::span<const MemoryChange> changes,
                        const std::shared_ptr<const executive::Marker>& end);

  static Usage usage(int device);
  static void resetHigh(int device, uint64_t Usage::* mark);
  /// Gives back the pages of what is neither live nor in use.
  static void trim(int device);
};

}  // namespace ocelot::runtime
