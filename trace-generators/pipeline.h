#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "ocelot/trace/trace_generator.h"
#include "trace-generators/settings.h"

namespace ocelot::generators {

/// One use of a run's launches: a trace, a table, a plug-in. Thread-safe.
class Consumer {
 public:
  virtual ~Consumer() = default;

  /// If no consumer does, launches run at full speed and generators get no events.
  virtual bool needsEvents() const { return true; }
  /// A generator for this launch alone, or null. Those of several launches may run at once.
  virtual std::unique_ptr<trace::TraceGenerator> generatorFor(
      const trace::KernelLaunch& launch) = 0;
  /// No launch follows. Throws `hydrazine::Error` if results have been lost.
  virtual void close() {}
};

/// Hands the selected launches to consumers, whether they come from a running program or from a
/// trace. Thread-safe once all consumers have been added.
class Pipeline {
 public:
  explicit Pipeline(Selection selection = {}) : selection_(std::move(selection)) {}

  void add(std::shared_ptr<Consumer> consumer) { consumers_.push_back(std::move(consumer)); }
  bool empty() const { return consumers_.empty(); }

  bool selects(const std::string& symbol, uint64_t number) const;
  bool needsEvents() const;
  /// For a launch that is selected. Never null, and not yet initialised.
  std::unique_ptr<trace::TraceGenerator> generatorFor(const trace::KernelLaunch& launch);
  /// Closes every consumer. Reports their errors, and returns whether there was none.
  bool close();

 private:
  Selection selection_;
  std::vector<std::shared_ptr<Consumer>> consumers_;
  mutable std::atomic<bool> rejectedAny_ = false;
  std::atomic<bool> selectedAny_ = false;
};

}  // namespace ocelot::generators
