#include "trace-generators/output/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <tuple>

#include "hydrazine/error.h"
#include "hydrazine/quoting.h"

namespace ocelot::generators {
namespace {

using trace::KernelLaunch;

constexpr std::string_view kLaunchColumns[] = {"process", "launch", "child", "kernel"};
constexpr size_t kBufferBytes = size_t{64} << 10;
/// The names of library kernels run to thousands of characters.
constexpr size_t kWidestKernelName = 48;

std::string csvOf(const Cell& cell) {
  if (std::holds_alternative<std::monostate>(cell)) return {};
  if (const auto* text = std::get_if<std::string_view>(&cell)) return hydrazine::csvField(*text);
  const bool isList = std::holds_alternative<std::span<const uint64_t>>(cell);
  return isList ? '"' + jsonOf(cell) + '"' : jsonOf(cell);
}

/// One line to a row. Only whole lines are written, so processes can share a file.
class LineTable final : public Table {
 public:
  /// `prefixes` has what comes before each cell, if that is not just a comma.
  LineTable(OutputFile file, std::string (*format)(const Cell&), std::vector<std::string> prefixes,
            std::string_view ending)
      : file_(std::move(file)), format_(format), prefixes_(std::move(prefixes)), ending_(ending) {}

  void add(const KernelLaunch& launch, std::span<const Cell> cells) override {
    const Cell keys[] = {launch.process, launch.number, launch.child, launch.code->name()};
    const std::lock_guard lock(mutex_);
    size_t column = 0;
    for (const std::span<const Cell> part : {std::span(keys, std::size(keys)), cells}) {
      for (const Cell& cell : part) {
        buffer_ += column < prefixes_.size() ? std::string_view(prefixes_[column++]) : ",";
        buffer_ += format_(cell);
      }
    }
    buffer_ += ending_;
    if (buffer_.size() >= kBufferBytes) write();
  }

  void flush() override {
    const std::lock_guard lock(mutex_);
    write();
  }

  void close() override {
    const std::lock_guard lock(mutex_);
    write();
    if (failure_) throw hydrazine::Error(*failure_);
  }

 private:
  /// A failure must not end the kernel that is being watched.
  void write() {
    try {
      if (!failure_) file_.write(buffer_);
    } catch (const hydrazine::Error& error) {
      failure_ = error.what();
    }
    buffer_.clear();
  }

  OutputFile file_;
  std::string (*format_)(const Cell&);
  std::vector<std::string> prefixes_;
  std::string_view ending_;
  std::mutex mutex_;
  std::string buffer_;
  std::optional<std::string> failure_;
};

class TextTable final : public Table {
 public:
  TextTable(OutputFile file, std::string title, const Columns& columns)
      : file_(std::move(file)),
        title_(std::move(title)),
        heading_{"launch", "kernel"},
        isNumeric_(heading_.size() + columns.size()) {
    heading_.insert(heading_.end(), columns.begin(), columns.end());
    isNumeric_.front() = true;
  }

  void add(const KernelLaunch& launch, std::span<const Cell> cells) override {
    std::string name = launch.code->name();
    if (name.size() > kWidestKernelName) name.replace(kWidestKernelName - 3, name.npos, "...");
    std::vector<std::string> row = {labelOf(launch), hydrazine::printable(name)};
    const std::lock_guard lock(mutex_);
    for (const Cell& cell : cells) {
      if (std::holds_alternative<uint64_t>(cell) || std::holds_alternative<double>(cell)) {
        isNumeric_[row.size()] = true;
      }
      row.push_back(textOf(cell));
    }
    rows_.emplace(std::tuple(launch.process, launch.number, launch.child), std::move(row));
  }

  void close() override {
    const std::lock_guard lock(mutex_);
    std::vector<std::vector<std::string>> rows = {heading_};
    for (auto& [launch, row] : rows_) rows.push_back(std::move(row));
    file_.write(title_ + '\n' + (rows_.empty() ? "(nothing)\n" : alignedText(rows, isNumeric_)) +
                '\n');
  }

 private:
  OutputFile file_;
  std::string title_;
  std::vector<std::string> heading_;
  std::mutex mutex_;
  std::vector<bool> isNumeric_;
  std::multimap<std::tuple<uint32_t, uint64_t, uint64_t>, std::vector<std::string>> rows_;
};

Columns withLaunchColumns(const Columns& columns) {
  Columns all(std::begin(kLaunchColumns), std::end(kLaunchColumns));
  all.insert(all.end(), columns.begin(), columns.end());
  return all;
}

}  // namespace

std::string jsonOf(const Cell& cell) {
  if (const auto* count = std::get_if<uint64_t>(&cell)) return fmt::format_int(*count).str();
  if (const auto* text = std::get_if<std::string_view>(&cell)) return hydrazine::jsonString(*text);
  if (const auto* list = std::get_if<std::span<const uint64_t>>(&cell)) {
    return fmt::format("[{}]", fmt::join(*list, ","));
  }
  if (!std::holds_alternative<double>(cell)) return "null";
  // Readers that guess a column's type from its first rows must see that it is not whole numbers.
  const std::string number = fmt::to_string(std::get<double>(cell));
  return number.find_first_of(".e") == number.npos ? number + ".0" : number;
}

std::string textOf(const Cell& cell) {
  if (const auto* text = std::get_if<std::string_view>(&cell)) return hydrazine::printable(*text);
  if (const auto* number = std::get_if<double>(&cell)) {
    return *number >= 1000 ? fmt::format("{:.0f}", *number) : fmt::format("{:.4g}", *number);
  }
  return std::holds_alternative<std::monostate>(cell) ? "-" : jsonOf(cell);
}

std::string labelOf(const KernelLaunch& launch) {
  return fmt::format("{}{}{}", launch.process == 0 ? "" : fmt::format("{}:", launch.process),
                     launch.number, launch.child == 0 ? "" : fmt::format(".{}", launch.child));
}

std::string alignedText(const std::vector<std::vector<std::string>>& rows,
                        const std::vector<bool>& isNumeric) {
  std::vector<size_t> widths(isNumeric.size());
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - row[i].size(), ' ');
      text += "  " + (isNumeric[i] ? padding + row[i] : row[i] + padding);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string csvHeader(const Columns& columns) {
  return fmt::format("{}\n", fmt::join(withLaunchColumns(columns), ","));
}

std::unique_ptr<Table> csvTable(OutputFile file) {
  return std::make_unique<LineTable>(std::move(file), csvOf, std::vector<std::string>{""}, "\n");
}

std::unique_ptr<Table> jsonLinesTable(OutputFile file, const Columns& columns) {
  std::vector<std::string> prefixes;
  for (const std::string_view column : withLaunchColumns(columns)) {
    prefixes.push_back(fmt::format("{}\"{}\":", prefixes.empty() ? '{' : ',', column));
  }
  return std::make_unique<LineTable>(std::move(file), jsonOf, std::move(prefixes), "}\n");
}

std::unique_ptr<Table> textTable(OutputFile file, std::string title, const Columns& columns) {
  return std::make_unique<TextTable>(std::move(file), std::move(title), columns);
}

}  // namespace ocelot::generators
