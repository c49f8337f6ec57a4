#pragma once

#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "trace-generators/output/table.h"
#include "trace-generators/pipeline.h"

namespace ocelot::generators {

/// A built-in generator. It sees one launch, and adds rows to a table.
class Metric : public trace::TraceGenerator {
 public:
  struct Setup {
    const trace::KernelLaunch& launch;
    Table& table;
    const CacheSettings& cache;
  };

  explicit Metric(const Setup& setup)
      : launch_(setup.launch), code_(*setup.launch.code), table_(setup.table) {}

  void finish() final {
    report();
    table_.flush();
  }

 protected:
  /// Adds the rows that had to wait for the end of the launch.
  virtual void report() {}
  void row(std::span<const Cell> cells) const { table_.add(launch_, cells); }
  void row(std::initializer_list<Cell> cells) const { row({cells.begin(), cells.size()}); }

  const trace::KernelLaunch& launch_;
  const trace::KernelCode& code_;

 private:
  Table& table_;
};

struct MetricKind {
  enum class Nature : uint8_t {
    /// Sums a launch up.
    Summary,
    /// The same, without looking inside.
    Outside,
    /// Lists what happened, at any length. `all` leaves these out.
    Listing,
  };

  std::string_view name;
  /// Its key under `trace` in the original Ocelot's configure.ocelot, if it has one.
  std::string_view classicKey;
  std::string_view summary;
  /// Separated by spaces.
  std::string_view columnNames;
  std::unique_ptr<Metric> (*create)(const Metric::Setup& setup);
  Nature nature = Nature::Summary;

  Columns columns() const;
};

template <typename Type>
std::unique_ptr<Metric> createMetric(const Metric::Setup& setup) {
  return std::make_unique<Type>(setup);
}

std::span<const MetricKind* const> metricKinds();

/// By its name or its classic key. Throws `hydrazine::Error`, which lists the names.
const MetricKind& findMetric(std::string_view name);

/// The names in a list with commas, in which `all` and `none` may stand. Throws likewise.
std::vector<std::string> parseMetricNames(std::string_view list);

/// Throws `hydrazine::Error` if the sizes do not fit each other.
void checkCacheSettings(const CacheSettings& cache);

std::shared_ptr<Consumer> createMetricConsumer(const MetricKind& kind, std::unique_ptr<Table> table,
                                               const CacheSettings& cache);

std::string_view nameOf(trace::AccessKind kind);
std::string_view nameOf(trace::KernelLaunch::Outcome outcome);

}  // namespace ocelot::generators
