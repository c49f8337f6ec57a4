#include "ocelot/semantics/texture/sampling.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <random>
#include <stdexcept>

#include "ocelot/semantics/avx2.h"
#include "ocelot/semantics/texture/filter.h"
#include "ocelot/semantics/texture/in_lanes.h"
#include "ocelot/semantics/texture/level.h"

// Expected values that are not evident were recorded on a GPU.
namespace ocelot::semantics {
namespace {

using testing::ElementsAre;

constexpr TexelFormat kFloat = {ChannelKind::Float, 4, 1};
constexpr float kInfinity = std::numeric_limits<float>::infinity();

/// A texture with its memory, which throws when a fetch leaves it.
class Fixture final : public TexelMemory {
 public:
  explicit Fixture(Geometry geometry, TexelFormat format = kFloat) : texture{format, geometry} {
    texture.sampler.addressModes.fill(AddressMode::Clamp);
  }

  template <typename T>
  void addLevel(const std::vector<T>& texels, uint32_t width, uint32_t height = 1) {
    const auto bytes = std::as_bytes(std::span(texels));
    const uint64_t pitch = uint64_t{width} * texture.format.bytes();
    texture.levels.push_back({bytes_.size(), pitch, width, height,
                              static_cast<uint32_t>(bytes.size() / pitch / height)});
    bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
  }

  /// Texel n holds n + 1.
  void addNumbered(uint32_t width, uint32_t height = 1, uint32_t slices = 1) {
    std::vector<float> texels(size_t{width} * height * slices);
    std::iota(texels.begin(), texels.end(), 1.0F);
    addLevel(texels, width, height);
  }

  const std::byte* locate(uint64_t address, unsigned bytes) override {
    if (address >= bytes_.size() || bytes > bytes_.size() - address) {
      throw std::out_of_range("a fetch left the texture");
    }
    return &bytes_[address];
  }

  const std::byte* tryLocate(uint64_t address, uint64_t bytes) override {
    return locate(address, bytes);
  }

  template <typename AnyFetch>
  float read(const AnyFetch& fetch) {
    return std::bit_cast<float>(sample(texture, fetch, *this)[0]);
  }
  float at(float x, float y = 0, float z = 0) { return read(Fetch{texture.geometry, {x, y, z}}); }

  Texture texture;

 private:
  std::vector<std::byte> bytes_;
};

TEST(Sampling, AddressModes) {
  const std::pair<AddressMode, std::array<float, 4>> cases[] = {
      {AddressMode::Wrap, {4, 1, 2, 1}},
      {AddressMode::Clamp, {1, 4, 4, 4}},
      {AddressMode::Mirror, {1, 4, 3, 1}},
      {AddressMode::Border, {-7, -7, -7, -7}},
  };
  for (const auto& [mode, expected] : cases) {
    Fixture line(Geometry::Line);
    line.addNumbered(4);
    line.texture.sampler = {.addressModes = {mode}, .normalizedCoordinates = true, .border = {-7}};
    EXPECT_EQ((std::array{line.at(-0.1F), line.at(1), line.at(1.3F), line.at(kInfinity)}),
              expected);
    EXPECT_EQ(line.at(std::nanf("")), 1);
  }
}

TEST(Sampling, TexelCoordinatesDoNotRepeat) {
  Fixture line(Geometry::Line);
  line.addNumbered(4);
  line.texture.sampler.addressModes.fill(AddressMode::Wrap);
  EXPECT_EQ(line.at(5), 4);
}

TEST(Sampling, NormalisedCoordinatesAreCutBeforeTheyAreScaled) {
  Fixture line(Geometry::Line);
  line.addNumbered(10);
  line.texture.sampler.normalizedCoordinates = true;
  EXPECT_EQ(line.at(0.1F), 1) << "0.1F is above a tenth, but its first 21 bits are below";
}

TEST(Sampling, WeightsAreMultiplesOfOne256th) {
  Fixture line(Geometry::Line);
  line.addLevel(std::vector<float>{0, 256}, 2);
  line.texture.sampler.linear = true;
  EXPECT_EQ(line.at(0.5F + 1.0F / 1024), 0);
  EXPECT_EQ(line.at(0.5F + 2.0F / 1024), 1);
  EXPECT_EQ(line.at(0.8F), 77);
  EXPECT_THAT(bilinearWeights(202, 166, 177), ElementsAre(22, 40, 49, 91));
  EXPECT_THAT(bilinearWeights(54, 166, 177), ElementsAre(6, 11, 13, 24));
}

TEST(Sampling, FilterFlushesSubnormalsAndSkipsTexelsOfNoWeight) {
  Fixture line(Geometry::Line);
  line.addLevel(std::vector<float>{1e-40F, kInfinity, -kInfinity}, 3);
  EXPECT_EQ(line.at(0.5F), 1e-40F);
  line.texture.sampler.linear = true;
  EXPECT_EQ(line.at(0.5F), 0);
  EXPECT_EQ(line.at(1), kInfinity);
  EXPECT_EQ(std::bit_cast<uint32_t>(line.at(2)), 0x7fffffffU);
}

TEST(Sampling, NormalisedBytesAreFilteredIn16Bits) {
  Fixture line(Geometry::Line, {ChannelKind::Signed, 1, 1, true});
  line.addLevel(std::vector<int8_t>{38, -128}, 2);
  EXPECT_EQ(line.at(0.5F), 38.0F / 127);
  EXPECT_EQ(line.at(1.5F), -1);
  line.texture.sampler.linear = true;
  EXPECT_EQ(line.at(0.5F), 9804.0F / 32767);
}

TEST(Sampling, SrgbSparesTheLastChannel) {
  Fixture line(Geometry::Line, {ChannelKind::Unsigned, 1, 2, true});
  line.addLevel(std::vector<uint8_t>{100, 100}, 1);
  line.texture.sampler.srgb = true;
  EXPECT_THAT(sample(line.texture, Fetch{}, line), ElementsAre(0x3e020000, 0x3ec8c8c9, 0, 0));
}

TEST(Sampling, GatherStartsAtTheLowerLeft) {
  Fixture plane(Geometry::Plane, {ChannelKind::Unsigned, 1, 1});
  plane.addLevel(std::vector<uint8_t>{1, 2, 3, 4}, 2, 2);
  EXPECT_THAT(gather(plane.texture, {.coordinates = {1, 1}}, 0, plane), ElementsAre(3, 4, 2, 1));
}

TEST(Sampling, IndexedFetchesGiveZeroOutside) {
  Fixture plane(Geometry::Plane);
  plane.addNumbered(2, 2, 2);
  EXPECT_EQ(plane.read(IndexedFetch{.coordinates = {1, 1}, .layer = 1}), 8);
  EXPECT_EQ(plane.read(IndexedFetch{.coordinates = {2, 0}}), 0);
  EXPECT_EQ(plane.read(IndexedFetch{.coordinates = {0, -1}}), 0);
  EXPECT_EQ(plane.read(IndexedFetch{.layer = 2}), 0);
  EXPECT_EQ(plane.read(IndexedFetch{.level = 1}), 0);
  EXPECT_EQ(plane.read(IndexedFetch{.geometry = Geometry::Buffer}), 0);
}

TEST(Sampling, CubeFaces) {
  const std::pair<Vector, unsigned> cases[] = {
      {{2, 1, 1}, 0}, {{-2, 1, 1}, 1}, {{1, 1, 0}, 2},    {{0, -1, 0}, 3},
      {{1, 0, 1}, 4}, {{0, 0, 0}, 4},  {{-1, -1, -1}, 5},
  };
  for (const auto& [direction, face] : cases) EXPECT_EQ(faceOf(direction), face);
}

TEST(Sampling, SeamlessCubesBlendTheirNeighbours) {
  Fixture cube(Geometry::Cube);
  cube.addNumbered(1, 1, kCubeFaces);
  cube.texture.sampler.linear = true;
  EXPECT_EQ(cube.at(1, 0, 1), 5);
  cube.texture.sampler.seamless = true;
  EXPECT_EQ(cube.at(1, 0, 1), (5 + 1) / 2);
}

TEST(Sampling, LevelOfDetail) {
  Fixture plane(Geometry::Plane);
  for (uint32_t size = 16; size != 0; size /= 2) plane.addNumbered(size, size);
  const auto explicitly = [&](float level) {
    return levelOfDetail(plane.texture, {.levelChoice = LevelChoice::Explicit, .level = level});
  };
  EXPECT_EQ(explicitly(2), 0) << "the greatest level is 0 unless it is set";
  plane.texture.sampler.maxLevel = 9;
  EXPECT_EQ(explicitly(0.999F), 255);
  EXPECT_EQ(explicitly(7), 4 * 256);
  EXPECT_EQ(levelOfDetail(plane.texture, {.levelChoice = LevelChoice::FromGradients,
                                          .gradients = {{{0.25F, 0}, {0, 0.125F}}}}),
            2 * 256);
  plane.texture.sampler.levelBias = -0.3F;
  EXPECT_EQ(explicitly(1), 180);
}

TEST(Sampling, NoOperandsLeadOutsideTheTexture) {
  std::mt19937 random(1);
  const auto anyFloat = [&] {
    const auto bits = static_cast<uint32_t>(random());
    return bits % 2 == 0 ? std::bit_cast<float>(bits) : static_cast<float>(bits % 64) / 8 - 4;
  };
  const auto anyVector = [&] { return Vector{anyFloat(), anyFloat(), anyFloat()}; };
  const auto flag = [&] { return random() % 2 == 0; };
  for (int i = 0; i < 20000; ++i) {
    Fixture fixture(static_cast<Geometry>(1 + random() % 4));
    fixture.addNumbered(3, 3, kCubeFaces);
    fixture.addNumbered(1, 1, kCubeFaces);
    const auto mode = static_cast<AddressMode>(random() % 4);
    fixture.texture.sampler = {
        {mode, mode, mode}, flag(),     flag(),    flag(), flag(), flag(), {},
        anyFloat(),         anyFloat(), anyFloat()};
    const Fetch fetch = {.geometry = fixture.texture.geometry,
                         .coordinates = anyVector(),
                         .layer = static_cast<uint32_t>(random() % 8),
                         .levelChoice = static_cast<LevelChoice>(random() % 3),
                         .level = anyFloat(),
                         .gradients = {anyVector(), anyVector()}};
    float value = 0;
    ASSERT_NO_THROW(value = fixture.read(fetch)) << "fetch " << i;
    ASSERT_TRUE(value >= 0 && value <= 9 * kCubeFaces) << "fetch " << i << " gave " << value;
  }
}

TEST(Surfaces, FormattedStoresSaturateIntegersAndTruncateHalves) {
  const auto stored = [](TexelFormat format, const Texel& texel) {
    uint64_t bits = 0;
    storeTexel(format, texel, reinterpret_cast<std::byte*>(&bits));
    return bits;
  };
  const Texel integers = {300, -5U, -300U, 7};
  EXPECT_EQ(stored({ChannelKind::Unsigned, 1, 4}, integers), 0x07ffffffU);
  EXPECT_EQ(stored({ChannelKind::Signed, 1, 4}, integers), 0x0780fb7fU);
  EXPECT_EQ(stored({ChannelKind::Float, 2, 4}, {0x3e99999a, 0xbf7fffff, 0x47c35000, 0x3f801800}),
            0x3c007bffbbff34ccU);
}

/// Any format, shape and sampler, with texels of similar size, or now and then of any.
Fixture randomTexture(std::mt19937& random) {
  const auto below = [&](uint32_t limit) { return static_cast<uint32_t>(random() % limit); };
  const auto kind = static_cast<ChannelKind>(below(3));
  const bool isReal = kind == ChannelKind::Float;
  const auto bytes = static_cast<uint8_t>(isReal ? 2 << below(2) : 1 << below(3));
  const auto geometry = static_cast<Geometry>(below(4));
  Fixture fixture(geometry, {kind, bytes, static_cast<uint8_t>(1 << below(3)),
                             !isReal && bytes < 4 && below(3) != 0});
  Sampler& sampler = fixture.texture.sampler;
  for (AddressMode& mode : sampler.addressModes) mode = static_cast<AddressMode>(below(4));
  sampler.linear = below(3) != 0;
  sampler.normalizedCoordinates = below(2) != 0;
  sampler.border = {0.3F, -1, 7, 0};

  const uint32_t height = geometry >= Geometry::Plane ? 1 + below(5) : 1;
  const uint32_t slices = geometry == Geometry::Buffer ? 1 : 1 + below(3);
  const uint32_t width = 1 + below(height * slices == 1 && below(8) == 0 ? 20000 : 9);
  std::vector<uint8_t> texels(size_t{width} * height * slices * fixture.texture.format.bytes());
  const uint32_t style = below(4);
  for (size_t i = 0; i < texels.size(); ++i) {
    const bool isTop = i % bytes == bytes - 1U;
    texels[i] = style == 0 || !isReal ? random()
                : isTop               ? (random() & 0x83) | (style == 3 ? 0 : 0x3c)
                : style == 1          ? random()
                                      : random() & 0x80;
  }
  fixture.addLevel(texels, width, height);
  return fixture;
}

/// Mostly within a few texels or periods of the texture.
uint32_t randomCoordinate(std::mt19937& random, float extent, bool indexed) {
  const float near = std::uniform_real_distribution<float>(-extent - 1, 2 * extent + 1)(random);
  if (random() % 8 == 0) return random();
  if (indexed) return static_cast<int>(near / 2);
  return std::bit_cast<uint32_t>(random() % 4 == 0 ? std::round(near * 4) / 4 : near);
}

TEST(Sampling, LanesAgreeWithSingleFetches) {
  if (!avx2::isAvailable()) GTEST_SKIP() << "this processor lacks AVX2";
  constexpr unsigned kRounds = 2000;
  constexpr uint32_t kUntouched = 0xdeadbeef;
  std::mt19937 random(1);
  unsigned done = 0;
  for (unsigned round = 0; round < kRounds; ++round) {
    Fixture fixture = randomTexture(random);
    const Texture& texture = fixture.texture;
    const Image& image = texture.levels.front();
    LaneFetch fetch = {texture.geometry, texture.geometry == Geometry::Buffer || random() % 5 == 0};
    std::array<std::array<uint32_t, kWarpSize>, 4> sources = {};
    std::array<std::array<uint32_t, kWarpSize>, 4> results;
    for (unsigned axis = 0; axis < std::max(static_cast<unsigned>(texture.geometry), 1U); ++axis) {
      const bool inTexels = fetch.indexed || !texture.sampler.normalizedCoordinates;
      const auto extent = static_cast<float>(
          inTexels ? std::array{image.width, image.height, image.slices}[axis] : 1);
      for (uint32_t& lane : sources[axis]) lane = randomCoordinate(random, extent, fetch.indexed);
      fetch.coordinates[axis] = sources[axis].data();
    }
    if (texture.geometry == Geometry::Line || texture.geometry == Geometry::Plane) {
      for (uint32_t& lane : sources[3]) lane = randomCoordinate(random, 3, true);
      fetch.layer = sources[3].data();
    }
    for (size_t i = 0; i < results.size(); ++i) {
      results[i].fill(kUntouched);
      fetch.results[i] = results[i].data();
    }

    const LaneMask mask = round % 2 == 0 ? kAllLanes : random();
    const LaneMask written = mask & ~sampleInLanes(texture, fetch, mask, fixture);
    done += std::popcount(written);
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const auto real = [&](size_t axis) { return std::bit_cast<float>(sources[axis][lane]); };
      const auto whole = [&](size_t axis) { return static_cast<int32_t>(sources[axis][lane]); };
      Texel expected =
          fetch.indexed
              ? sample(
                    texture,
                    IndexedFetch{fetch.geometry, {whole(0), whole(1), whole(2)}, sources[3][lane]},
                    fixture)
              : sample(texture,
                       Fetch{fetch.geometry, {real(0), real(1), real(2)}, sources[3][lane]},
                       fixture);
      if ((written >> lane & 1) == 0) expected.fill(kUntouched);
      ASSERT_EQ((Texel{results[0][lane], results[1][lane], results[2][lane], results[3][lane]}),
                expected)
          << "round " << round << ", lane " << lane;
    }
  }
  EXPECT_GT(done, kRounds * 20) << "of about 24 lanes in each round";
}

}  // namespace
}  // namespace ocelot::semantics
