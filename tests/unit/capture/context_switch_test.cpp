#include "ocelot/runtime/context_switch.h"

#include <gmock/gmock.h>

#include "ocelot/parser/parser.h"
#include "ocelot/runtime/allocations.h"
#include "ocelot/runtime/array.h"
#include "ocelot/runtime/context.h"
#include "ocelot/runtime/launch.h"
#include "ocelot/runtime/platform.h"
#include "ocelot/runtime/program.h"

namespace ocelot::runtime {
namespace {

constexpr uint64_t kDeviceMemory = 64 << 20;

/// Adds a constant, what a variable points to and a texel to `*sum`.
constexpr const char* kAddsEverything = R"(
.version 8.0
.target sm_80
.address_size 64
.const .u32 constant = 1;
.global .u32 pair[2] = {0, 2};
.global .u64 second = generic(pair)+4;
.entry add(.param .u64 sum, .param .u64 texture) {
  .reg .b32 %r<8>;
  .reg .b64 %d<3>;
  ld.param.u64 %d0, [sum];
  ld.param.u64 %d1, [texture];
  ld.global.u64 %d2, [second];
  ld.const.u32 %r0, [constant];
  ld.u32 %r1, [%d2];
  mov.u32 %r2, 0;
  tex.1d.v4.u32.f32 {%r3, %r4, %r5, %r6}, [%d1, {%r2}];
  red.global.add.u32 [%d0], %r0;
  red.global.add.u32 [%d0], %r1;
  red.global.add.u32 [%d0], %r3;
  ret;
})";

uint32_t& wordAt(uint64_t address) { return *reinterpret_cast<uint32_t*>(address); }

class ContextSwitch : public testing::TestWithParam<Addresses> {
 public:
  static VisibleDevice& device(int ordinal) {
    overrideConfiguration([](Configuration& configuration) {
      configuration = {.devices = {DeviceKind::Emulator, DeviceKind::Emulator},
                       .memoryBytes = kDeviceMemory};
    });
    return Platform::initialise().device(ordinal);
  }

  void TearDown() override {
    device(0).resetPrimary();
    device(1).resetPrimary();
  }

  uint64_t variable(Context& context, const char* name) const {
    return context.moduleOf(program)->findVariable(name)->address();
  }

  uint64_t textureOf(Context& context, uint32_t texel) {
    array = Array::create(context, {.format = {.channelBytes = 4}, .width = 1});
    wordAt(find<Array>(array)->image().address) = texel;
    return context.textureObjects().createTexture({.resource = {.array = array}});
  }

  void add(Context& context, uint64_t sum, uint64_t texture) const {
    void* arguments[] = {&sum, &texture};
    context.legacyStream()->enqueue(
        makeLaunch(context.moduleOf(program)->findFunction("add"), {}, arguments));
  }

  std::shared_ptr<Context> source = device(0).usePrimary();
  std::shared_ptr<Context> destination = device(1).usePrimary();
  std::shared_ptr<Program> program = std::make_shared<Program>(parser::parse(kAddsEverything));
  Handle array = 0;
};

TEST_P(ContextSwitch, AKernelGoesOnWhereItWasOnceTheSourceIsGone) {
  const uint64_t sum = allocate(*source, MemoryKind::Device, 1 << 20);
  const uint64_t pinned = allocate(*source, MemoryKind::Pinned, 4);
  const uint64_t pair = variable(*source, "pair");
  const uint64_t texture = textureOf(*source, 300);
  wordAt(sum) = 4000;
  wordAt(pair + 4) = 20;
  wordAt(variable(*source, "constant")) = 5;
  add(*source, sum, texture);

  const auto moved = switchContext(device(1), device(0), GetParam());
  EXPECT_GT(device(0).adapter().freeMemory(), kDeviceMemory - (1 << 20));
  EXPECT_LT(device(1).adapter().freeMemory(), kDeviceMemory - (1 << 20));
  source.reset();
  device(0).resetPrimary();

  EXPECT_EQ(moved.at(sum) == sum, GetParam() == Addresses::KeepIfPossible);
  EXPECT_EQ(moved.at(pinned), pinned);
  EXPECT_EQ(moved.at(pair), variable(*destination, "pair"));
  EXPECT_FALSE(moved.contains(texture));
  EXPECT_EQ(Allocations::instance().find(moved.at(sum))->device, 1);
  wordAt(moved.at(pair) + 4) = 30;
  add(*destination, moved.at(sum), texture);
  destination->synchronize();
  EXPECT_EQ(wordAt(moved.at(sum)), 4000 + 325 + 335);
  Array::destroy(*destination, array);
  release(*destination, moved.at(sum), {MemoryKind::Device});
}

TEST_P(ContextSwitch, AHandleThatIsTakenIsReplaced) {
  const uint64_t own = textureOf(*destination, 100);
  const uint64_t texture = textureOf(*source, 200);
  ASSERT_EQ(own, texture);
  const auto moved = switchContext(device(1), device(0), GetParam());
  const uint64_t sum = allocate(*destination, MemoryKind::Device, 4);
  wordAt(sum) = 0;
  add(*destination, sum, own);
  add(*destination, sum, moved.at(texture));
  destination->synchronize();
  EXPECT_EQ(wordAt(sum), 103 + 203);
}

TEST_P(ContextSwitch, WithoutRoomNothingIsLost) {
  const uint64_t small = allocate(*source, MemoryKind::Device, 4);
  allocate(*source, MemoryKind::Device, kDeviceMemory / 2);
  allocate(*destination, MemoryKind::Device, kDeviceMemory / 4 * 3);
  wordAt(small) = 7;
  EXPECT_THROW(switchContext(device(1), device(0), GetParam()), StatusError);
  EXPECT_THROW(switchContext(device(0), device(0), GetParam()), StatusError);
  EXPECT_EQ(Allocations::instance().find(small)->device, 0);
  EXPECT_EQ(wordAt(small), 7);
}

INSTANTIATE_TEST_SUITE_P(Each, ContextSwitch,
                         testing::Values(Addresses::KeepIfPossible, Addresses::Renew),
                         [](const auto& each) { return each.index == 0 ? "InPlace" : "Copied"; });

}  // namespace
}  // namespace ocelot::runtime
