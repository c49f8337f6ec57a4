#include "trace-generators/selection.h"

#include <fnmatch.h>

#include <algorithm>
#include <charconv>

#include "hydrazine/error.h"
#include "hydrazine/text.h"
#include "ocelot/trace/source.h"

namespace ocelot::generators {
namespace {

constexpr const char* kExpectedRanges = "expected numbers from 0 and ranges, such as 0,4-7,20-";

uint64_t parseRangeEnd(std::string_view text) {
  text = hydrazine::trim(text);
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{} || end != text.end()) throw hydrazine::Error(kExpectedRanges);
  return number;
}

bool selectsKernel(const std::vector<std::string>& patterns, const std::string& symbol) {
  for (const std::string& name : trace::namesOf(symbol)) {
    for (const std::string& pattern : patterns) {
      if (pattern == name || fnmatch(pattern.c_str(), name.c_str(), 0) == 0) return true;
    }
  }
  return false;
}

}  // namespace

std::vector<NumberRange> parseRanges(std::string_view text) {
  std::vector<NumberRange> ranges;
  for (const std::string_view item : hydrazine::split(text, ',')) {
    const size_t dash = item.find('-');
    const uint64_t first = parseRangeEnd(item.substr(0, dash));
    const std::string_view rest = dash == item.npos ? item : hydrazine::trim(item.substr(dash + 1));
    ranges.push_back({first, rest.empty() ? UINT64_MAX : parseRangeEnd(rest)});
    if (ranges.back().last < first) throw hydrazine::Error(kExpectedRanges);
  }
  return ranges;
}

std::vector<std::string> parseKernelNames(std::string_view text) {
  std::vector<std::string> names(1);
  int depth = 0;
  for (const char letter : text) {
    depth += int{letter == '<' || letter == '('} - int{letter == '>' || letter == ')'};
    if (letter == ',' && depth == 0) {
      names.emplace_back();
    } else {
      names.back() += letter;
    }
  }
  for (std::string& name : names) {
    name = std::string(hydrazine::trim(name));
    if (name.empty()) throw hydrazine::Error("expected kernel names, such as scan,reduce_*");
  }
  return names;
}

bool contains(const std::vector<NumberRange>& ranges, uint64_t number) {
  return ranges.empty() || std::ranges::any_of(ranges, [&](const NumberRange& range) {
           return range.first <= number && number <= range.last;
         });
}

bool selectsLaunch(const Selection& selection, const std::string& symbol, uint64_t number) {
  return contains(selection.launches, number) &&
         (selection.kernels.empty() || selectsKernel(selection.kernels, symbol));
}

}  // namespace ocelot::generators
