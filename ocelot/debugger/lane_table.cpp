#include "ocelot/debugger/lane_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "hydrazine/bits.h"
#include "hydrazine/error.h"
#include "ocelot/debugger/words.h"

namespace ocelot::debugger {

std::string tabulateLanes(const std::string& title, LaneMask lanes,
                          const std::function<std::string(unsigned)>& textOf) {
  constexpr size_t kRowColumns = 88;
  std::array<std::string, kWarpSize> texts;
  std::string failure = "no lane of the warp is running";
  LaneMask known = 0;
  size_t width = 0;
  for (const unsigned lane : hydrazine::SetBits{lanes}) {
    try {
      texts[lane] = textOf(lane);
      known |= laneBit(lane);
      width = std::max(width, texts[lane].size());
    } catch (const hydrazine::Error& error) {
      failure = error.what();
    }
  }
  if (known == 0) throw hydrazine::Error(failure);
  const std::string& first = texts[std::countr_zero(known)];
  if (std::ranges::count(texts, first) == std::popcount(known)) {
    return fmt::format("{} = {} in lane{} {}", title, first, std::has_single_bit(known) ? "" : "s",
                       describeLanes(known));
  }

  std::string table = title + ':';
  const unsigned perRow = std::bit_floor(std::clamp<size_t>(kRowColumns / (width + 1), 1, 8));
  for (unsigned lane = 0; lane < static_cast<unsigned>(std::bit_width(lanes)); ++lane) {
    if (lane % perRow == 0) table += fmt::format("\n  lane {:>2}:", lane);
    table += fmt::format(" {:>{}}", hasLane(known, lane) ? texts[lane] : "-", width);
  }
  return table;
}

}  // namespace ocelot::debugger
