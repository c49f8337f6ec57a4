#include "trace-generators/selection.h"

#include <algorithm>

#include "hydrazine/error.h"
#include "hydrazine/numbers.h"
#include "hydrazine/text.h"
#include "ocelot/trace/source.h"

namespace ocelot::generators {
namespace {

constexpr const char* kExpectedRanges = "expected numbers from 0 and ranges, such as 0,4-7,20-";

uint64_t parseRangeEnd(std::string_view text) {
  const auto number = hydrazine::wholeNumber<uint64_t>(hydrazine::trim(text));
  if (!number) throw hydrazine::Error(kExpectedRanges);
  return *number;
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
  const auto fits = [&](const std::string& pattern) { return trace::isNamed(symbol, pattern); };
  return contains(selection.launches, number) &&
         (selection.kernels.empty() || std::ranges::any_of(selection.kernels, fits));
}

}  // namespace ocelot::generators
