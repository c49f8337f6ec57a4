// The compact structures of the checks against plain ones, under random changes.

#include <gtest/gtest.h>

#include <map>
#include <random>

#include "ocelot/checkers/init/undefined_bytes.h"
#include "ocelot/checkers/model/run.h"
#include "ocelot/checkers/race/clock.h"
#include "ocelot/checkers/race/history.h"

namespace ocelot::checkers {
namespace {

constexpr unsigned kRounds = 2000;

class Shadows : public testing::Test {
 protected:
  unsigned below(unsigned limit) { return random_() % limit; }

 private:
  std::mt19937 random_{1};
};

TEST_F(Shadows, ClocksJoinLikeMaps) {
  std::array<Clock, 4> clocks;
  std::array<std::map<Clock::Key, uint32_t>, 4> plain;
  for (unsigned round = 0; round < kRounds; ++round) {
    const unsigned index = below(4);
    const Clock::Key key =
        Clock::key(1U << below(32), static_cast<Clock::Level>(below(3)), below(3));
    const uint32_t time = below(50);
    clocks[index].raise(key, time);
    plain[index][key] = std::max(plain[index][key], time);
    if (const unsigned other = below(40); other < 4) {
      clocks[index].join(clocks[other]);
      for (const auto& [each, known] : plain[other])
        plain[index][each] = std::max(plain[index][each], known);
    }
    const unsigned checked = below(4);
    for (const auto& [each, known] : plain[checked]) ASSERT_EQ(clocks[checked][each], known);
    ASSERT_EQ(clocks[checked][key], plain[checked][key]);
  }
}

TEST_F(Shadows, ALineHoldsWhatEachByteWasGiven) {
  HistoryLine line;
  std::array<BlockNumber, HistoryLine::kBytes> plain = {};
  for (unsigned round = 0; round < kRounds; ++round) {
    const unsigned from = below(HistoryLine::kBytes);
    const unsigned to = std::min(HistoryLine::kBytes, from + 1 + below(round % 50 == 0 ? 128 : 4));
    const Cell cell{.write = {.block = below(4)}};
    const size_t index = line.assign(line.find(from), line.find(to - 1), from, to, cell);
    std::fill(plain.begin() + from, plain.begin() + to, cell.write.block);
    ASSERT_EQ(line[index].end, to);
    for (unsigned byte = 0; byte < plain.size(); ++byte)
      ASSERT_EQ(line[line.find(byte)].cell.write.block, plain[byte]);
  }
}

TEST_F(Shadows, UndefinedBytesCrossLines) {
  constexpr unsigned kBytes = 300;
  UndefinedBytes shadow;
  shadow.reset(kBytes, true);
  std::vector<bool> plain(kBytes, true);
  for (unsigned round = 0; round < kRounds; ++round) {
    const unsigned bytes = 1 + below(64);
    const unsigned offset = below(kBytes - bytes + 1);
    uint64_t expected = 0;
    for (unsigned byte = 0; byte < bytes; ++byte)
      expected |= uint64_t{plain[offset + byte]} << byte;
    ASSERT_EQ(shadow.get(offset, bytes).bits, expected);
    ASSERT_EQ(shadow.any(offset, bytes), expected != 0);

    const uint64_t bits =
        below(2) * (uint64_t{below(1000)} << below(bytes)) & hydrazine::lowBits(bytes);
    shadow.set(offset, bytes, {bits, 1});
    for (unsigned byte = 0; byte < bytes; ++byte) plain[offset + byte] = (bits >> byte & 1) != 0;
  }
}

TEST_F(Shadows, RunsHoldEveryAccessOnce) {
  for (unsigned round = 0; round < kRounds; ++round) {
    std::vector<trace::Access> accesses;
    const unsigned stride = 4 * below(3);
    for (uint8_t lane = 0; lane < kWarpSize; ++lane) {
      if (below(40) != 0)
        accesses.push_back(
            {.address = stride * lane + (below(40) == 0 ? 512 : 0), .bytes = 4, .lane = lane});
    }
    std::array<checkers::Run, kWarpSize> runs;
    size_t next = 0;
    for (const checkers::Run& run : std::span(runs).first(findRuns(accesses, runs))) {
      for (const unsigned lane : hydrazine::SetBits{run.lanes()}) {
        ASSERT_EQ(accesses.at(next).lane, lane);
        ASSERT_EQ(accesses.at(next++).address, run.only(lane).first.address);
      }
    }
    ASSERT_EQ(next, accesses.size());
  }
}

}  // namespace
}  // namespace ocelot::checkers
