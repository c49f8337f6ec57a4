#include "trace-generators/pipeline.h"

#include <algorithm>
#include <exception>

#include "hydrazine/log.h"
#include "ocelot/trace/geometry.h"
#include "trace-generators/selection.h"

namespace ocelot::generators {
namespace {

using trace::TraceEvent;
using trace::TraceGenerator;
using Generators = std::vector<std::unique_ptr<TraceGenerator>>;

/// Shows the selected blocks to several generators.
class Fanout final : public TraceGenerator {
 public:
  Fanout(Generators generators, const std::vector<NumberRange>& blocks)
      : generators_(std::move(generators)), blocks_(blocks) {}

  void initialize(const trace::KernelLaunch& launch) override {
    grid_ = launch.grid;
    for (const auto& generator : generators_) generator->initialize(launch);
  }
  void event(const TraceEvent& event) override { tell(&TraceGenerator::event, event, event.block); }
  void postEvent(const TraceEvent& event) override {
    tell(&TraceGenerator::postEvent, event, event.block);
  }
  void endBlock(const trace::Coordinates& block) override {
    tell(&TraceGenerator::endBlock, block, block);
  }
  void finish() override {
    for (const auto& generator : generators_) generator->finish();
  }

 private:
  template <typename Argument>
  void tell(void (TraceGenerator::*hook)(const Argument&), const Argument& argument,
            const trace::Coordinates& block) {
    if (!blocks_.empty() && !contains(blocks_, trace::linearIndex(block, grid_))) return;
    for (const auto& generator : generators_) ((*generator).*hook)(argument);
  }

  Generators generators_;
  const std::vector<NumberRange>& blocks_;
  trace::Coordinates grid_ = {};
};

}  // namespace

bool Pipeline::selects(const std::string& symbol, uint64_t number) const {
  const bool selected = selectsLaunch(selection_, symbol, number);
  if (!selected) rejectedAny_ = true;
  return selected;
}

bool Pipeline::needsEvents() const {
  return std::ranges::any_of(consumers_, &Consumer::needsEvents);
}

std::unique_ptr<TraceGenerator> Pipeline::generatorFor(const trace::KernelLaunch& launch) {
  selectedAny_ = true;
  Generators generators;
  for (const auto& consumer : consumers_) {
    if (auto generator = consumer->generatorFor(launch)) generators.push_back(std::move(generator));
  }
  if (generators.size() == 1 && selection_.blocks.empty()) return std::move(generators.front());
  return std::make_unique<Fanout>(std::move(generators), selection_.blocks);
}

bool Pipeline::close() {
  if (rejectedAny_ && !selectedAny_) {
    hydrazine::logWarning("the filters by kernel and launch have selected no launch");
  }
  bool succeeded = true;
  for (const auto& consumer : consumers_) {
    try {
      consumer->close();
    } catch (const std::exception& error) {
      hydrazine::logError(error.what());
      succeeded = false;
    }
  }
  return succeeded;
}

}  // namespace ocelot::generators
