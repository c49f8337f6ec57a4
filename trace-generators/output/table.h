#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "ocelot/trace/trace_generator.h"
#include "trace-generators/output/output_file.h"

namespace ocelot::generators {

/// A value in a table: none, a count, a ratio, a text or a list of counts. It only refers to the
/// last two.
using Cell =
    std::variant<std::monostate, uint64_t, double, std::string_view, std::span<const uint64_t>>;

/// None if `whole` is 0.
inline Cell ratio(uint64_t part, uint64_t whole) {
  return whole == 0 ? Cell() : Cell(static_cast<double>(part) / static_cast<double>(whole));
}

std::string jsonOf(const Cell& cell);
/// For people: a ratio has four digits.
std::string textOf(const Cell& cell);

/// "7", or "7.2" for a child grid, with "1:" in front for process 1.
std::string labelOf(const trace::KernelLaunch& launch);

/// Sets rows in columns. A column whose `isNumeric` is set is flush right.
std::string alignedText(const std::vector<std::vector<std::string>>& rows,
                        const std::vector<bool>& isNumeric);

/// Takes the rows of launches. Each row begins with the process, launch, child and kernel, which
/// `add` supplies. Thread-safe.
class Table {
 public:
  virtual ~Table() = default;

  virtual void add(const trace::KernelLaunch& launch, std::span<const Cell> cells) = 0;
  /// A launch has added all its rows.
  virtual void flush() {}
  /// Throws `hydrazine::Error` if anything could not be written.
  virtual void close() = 0;
};

using Columns = std::vector<std::string_view>;

/// The first line of a CSV file, which `csvTable` leaves to its caller since several processes may
/// write the others.
std::string csvHeader(const Columns& columns);
std::unique_ptr<Table> csvTable(OutputFile file);
std::unique_ptr<Table> jsonLinesTable(OutputFile file, const Columns& columns);
/// Holds the rows until it is closed, and then prints them in the order of their launches.
std::unique_ptr<Table> textTable(OutputFile file, std::string title, const Columns& columns);

}  // namespace ocelot::generators
