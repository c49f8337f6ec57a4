#include <gtest/gtest.h>

#include <random>
#include <sstream>

#include "hydrazine/bits.h"
#include "ocelot/parser/parser.h"
#include "trace-generators/file/recorder.h"
#include "trace-generators/file/replay.h"
#include "trace-generators/metrics/metric.h"

namespace ocelot::generators {
namespace {

using trace::KernelLaunch;
using trace::MemoryRequest;
using trace::TraceEvent;
using trace::TraceGenerator;

constexpr uint32_t kInstructions = 300;

KernelLaunch makeLaunch() {
  std::string text = ".version 8.5\n.target sm_90\n.address_size 64\n.entry k() { .reg .b32 r;";
  for (uint32_t pc = 1; pc < kInstructions; ++pc) text += "add.u32 r, r, 1;";
  const auto module = std::make_shared<ir::Module>(parser::parse(text + "ret; }"));
  return {.code = std::make_shared<trace::KernelCode>(module, module->functions.front()),
          .grid = {INT32_MAX, 3, 2},
          .block = {1000, 1, 1}};
}

/// Keeps every field that it is shown.
struct Log final : TraceGenerator {
  void event(const TraceEvent& event) override {
    endBlock(event.block);
    fields.insert(fields.end(),
                  {event.pc, event.warp, event.active, event.executing, event.targets});
    for (const MemoryRequest& request : event.requests) {
      fields.insert(fields.end(),
                    {static_cast<uint64_t>(request.space), static_cast<uint64_t>(request.kind),
                     request.clusterRank, request.bytes, request.lanes});
      fields.insert(fields.end(), request.addresses.begin(), request.addresses.end());
    }
  }
  void endBlock(const trace::Coordinates& block) override {
    fields.insert(fields.end(), block.begin(), block.end());
  }

  std::vector<uint64_t> fields;
};

/// Events in which each field changes once in so many.
class RandomEvents {
 public:
  RandomEvents(uint32_t seed, uint32_t rarity) : random_(seed), rarity_(rarity) {}

  void show(const KernelLaunch& launch, TraceGenerator& generator, int count) {
    generator.initialize(launch);
    for (TraceEvent event; count > 0; --count) {
      event.pc = (rarely() ? random_() : event.pc + 1) % kInstructions;
      if (rarely()) event.block = {below(INT32_MAX), below(3), below(2)};
      if (rarely()) event.warp = below(32);
      if (rarely()) event.active = random_();
      event.executing = rarely() ? random_() : event.active;
      event.targets = rarely() ? 1 + below(32) : 0;
      event.requests = {requests_.data(), rarely() ? size_t{1} + below(3) : 0};
      for (size_t i = 0; i < event.requests.size(); ++i) change(requests_[i]);
      generator.event(event);
      if (rarely()) generator.endBlock({below(INT32_MAX), 0, 1});
    }
    generator.finish();
  }

 private:
  uint32_t below(uint32_t limit) { return random_() % limit; }
  bool rarely() { return below(rarity_) == 0; }

  void change(MemoryRequest& request) {
    if (request.lanes == 0 || below(400) == 0) {
      request = {below(2) != 0 ? ir::Space::Shared : ir::Space::Global,
                 static_cast<trace::AccessKind>(below(3)), static_cast<uint8_t>(below(2)),
                 uint32_t{1} << below(6), below(2) != 0 ? ~0U : below(~0U) + 1};
    }
    const uint64_t shift = random_() >> below(64);
    for (const unsigned lane : hydrazine::SetBits{request.lanes}) {
      request.addresses[lane] += below(5000) == 0 ? random_() : shift;
    }
  }

  std::mt19937_64 random_;
  uint32_t rarity_;
  std::array<MemoryRequest, 3> requests_;
};

std::string record(const KernelLaunch& launch, RandomEvents events, int count) {
  std::string bytes;
  Recorder recorder(ChunkWriter([&](std::string_view chunk) { bytes += chunk; }));
  events.show(launch, recorder, count);
  return bytes;
}

void play(const std::string& bytes, KernelLaunch& launch, TraceGenerator& generator) {
  std::istringstream input(bytes);
  ChunkReader chunks(input);
  replay(chunks, launch, generator);
}

TEST(Recording, GivesBackEveryField) {
  KernelLaunch launch = makeLaunch();
  for (const uint32_t rarity : {1, 3, 20, 2000}) {
    Log shown;
    Log replayed;
    RandomEvents(rarity, rarity).show(launch, shown, 20000);
    play(record(launch, {rarity, rarity}, 20000), launch, replayed);
    EXPECT_TRUE(shown.fields == replayed.fields) << rarity;
    EXPECT_EQ(launch.outcome, KernelLaunch::Outcome::Completed);
  }
}

TEST(Recording, AChangedByteIsRefusedOrHarmless) {
  KernelLaunch launch = makeLaunch();
  const std::string bytes = record(launch, {1, 8}, 60);
  Log original;
  play(bytes, launch, original);
  for (size_t i = 0; i < bytes.size(); ++i) {
    std::string changed = bytes;
    changed[i] ^= 1 << i % 8;
    try {
      Log log;
      play(changed, launch, log);
      EXPECT_TRUE(log.fields == original.fields) << "byte " << i;
      EXPECT_EQ(launch.outcome, KernelLaunch::Outcome::Completed) << "byte " << i;
    } catch (const hydrazine::Error& error) {
      EXPECT_STRNE(error.what(), "");
    }
  }
}

struct NoTable final : Table {
  void add(const KernelLaunch& /*launch*/, std::span<const Cell> /*cells*/) override {}
  void close() override {}
};

// Such records have sound checksums, as if another writer had made them.
TEST(Recording, GeneratorsSurviveWhateverRecordsAreAccepted) {
  KernelLaunch launch = makeLaunch();
  std::istringstream input(record(launch, {2, 4}, 30));
  const std::string records(ChunkReader(input).next()->bytes);
  Pipeline pipeline;
  for (const MetricKind* kind : metricKinds()) {
    pipeline.add(createMetricConsumer(*kind, std::make_unique<NoTable>(), {}));
  }
  std::mt19937 random(3);
  int refused = 0;
  for (int round = 0; round < 500; ++round) {
    std::string changed = records;
    changed[random() % changed.size()] = static_cast<char>(random());
    std::string bytes;
    ChunkWriter([&](std::string_view chunk) {
      bytes += chunk;
    }).write({ChunkType::Events, 0, changed});
    try {
      play(bytes, launch, *pipeline.generatorFor(launch));
    } catch (const Damage&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 50);
  EXPECT_LT(refused, 450);
}

}  // namespace
}  // namespace ocelot::generators
