#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "trace-generators/settings.h"

namespace ocelot::generators {

/// Reads "3,5-9,20-". Throws `hydrazine::Error`, which says what is expected.
std::vector<NumberRange> parseRanges(std::string_view text);

/// Splits at the commas that are outside brackets, and so not part of a name. Throws
/// `hydrazine::Error` for an empty name.
std::vector<std::string> parseKernelNames(std::string_view text);

/// A pattern may match any of `trace::namesOf(symbol)`.
bool selectsLaunch(const Selection& selection, const std::string& symbol, uint64_t number);

bool contains(const std::vector<NumberRange>& ranges, uint64_t number);

}  // namespace ocelot::generators
