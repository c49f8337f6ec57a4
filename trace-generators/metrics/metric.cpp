#include "trace-generators/metrics/metric.h"

#include <algorithm>

#include "hydrazine/error.h"
#include "hydrazine/text.h"
#include "trace-generators/metrics/kinds.h"

namespace ocelot::generators {
namespace {

constexpr const MetricKind* kMetricKinds[] = {
    &kInstructionMix, &kBasicBlocks,   &kBranchDivergence,   &kActivityFactor, &kParallelism,
    &kMemory,         &kBankConflicts, &kCounters,           &kDataFlow,       &kLoadBalance,
    &kCache,          &kDimensions,    &kInstructionListing, &kAccessListing,  &kCodeListing,
};

class MetricConsumer final : public Consumer {
 public:
  MetricConsumer(const MetricKind& kind, std::unique_ptr<Table> table, const CacheSettings& cache)
      : kind_(kind), table_(std::move(table)), cache_(cache) {}

  bool needsEvents() const override { return kind_.nature != MetricKind::Nature::Outside; }
  std::unique_ptr<trace::TraceGenerator> generatorFor(const trace::KernelLaunch& launch) override {
    return kind_.create({launch, *table_, cache_});
  }
  void close() override { table_->close(); }

 private:
  const MetricKind& kind_;
  std::unique_ptr<Table> table_;
  CacheSettings cache_;
};

}  // namespace

Columns MetricKind::columns() const { return hydrazine::split(columnNames, ' '); }

std::span<const MetricKind* const> metricKinds() { return kMetricKinds; }

const MetricKind& findMetric(std::string_view name) {
  std::string word = hydrazine::lowerCase(hydrazine::trim(name));
  std::ranges::replace(word, '_', '-');
  std::string names;
  for (const MetricKind* kind : kMetricKinds) {
    if (word == kind->name || (!word.empty() && word == hydrazine::lowerCase(kind->classicKey))) {
      return *kind;
    }
    names.append(names.empty() ? "" : ", ").append(kind->name);
  }
  throw hydrazine::Error("there is no generator '" + std::string(name) + "'; there are " + names);
}

std::vector<std::string> parseMetricNames(std::string_view list) {
  std::vector<std::string> names;
  const auto add = [&](const MetricKind& kind) {
    if (std::ranges::count(names, kind.name) == 0) names.emplace_back(kind.name);
  };
  for (const std::string_view item : hydrazine::split(list, ',')) {
    const std::string word = hydrazine::lowerCase(hydrazine::trim(item));
    if (word == "all") {
      for (const MetricKind* kind : kMetricKinds) {
        if (kind->nature != MetricKind::Nature::Listing) add(*kind);
      }
    } else if (!word.empty() && word != "none") {
      add(findMetric(item));
    }
  }
  return names;
}

std::shared_ptr<Consumer> createMetricConsumer(const MetricKind& kind, std::unique_ptr<Table> table,
                                               const CacheSettings& cache) {
  return std::make_shared<MetricConsumer>(kind, std::move(table), cache);
}

std::string_view nameOf(trace::AccessKind kind) {
  constexpr std::string_view kNames[] = {"load", "store", "atomic"};
  return kNames[static_cast<size_t>(kind)];
}

std::string_view nameOf(trace::KernelLaunch::Outcome outcome) {
  constexpr std::string_view kNames[] = {"running", "completed", "faulted", "truncated"};
  return kNames[static_cast<size_t>(outcome)];
}

}  // namespace ocelot::generators
