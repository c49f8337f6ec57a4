#include <gmock/gmock.h>

#include <fstream>
#include <random>

#include "hydrazine/host_resources.h"
#include "hydrazine/text.h"
#include "ocelot/executive/host/address_space.h"
#include "ocelot/executive/host/host_adapter.h"

namespace ocelot::executive {
namespace {

constexpr uint64_t kPage = AddressSpace::kPageBytes;

char readByte(uint64_t address) { return *reinterpret_cast<volatile char*>(address); }

size_t countMappings() { return std::ranges::count(hydrazine::readFile("/proc/self/maps"), '\n'); }

TEST(AddressSpace, AllocationsAreAlignedApartAndHaveSlack) {
  AddressSpace& space = AddressSpace::instance();
  std::mt19937_64 random(1);
  std::map<uint64_t, uint64_t> live;
  for (int step = 0; step < 2000; ++step) {
    if (!live.empty() && random() % 3 == 0) {
      space.release(live.extract(std::next(live.begin(), random() % live.size())).key());
      continue;
    }
    const uint64_t bytes = 1 + random() % (uint64_t{1} << random() % 23);
    const uint64_t alignment = uint64_t{1} << random() % 14;
    const uint64_t address = space.allocate(bytes, alignment);
    ASSERT_EQ(address % std::max<uint64_t>(alignment, 512), 0U);
    readByte(address - kAllocationSlack);
    readByte(address + bytes + kAllocationSlack - 1);
    ASSERT_TRUE(live.emplace(address, bytes).second);
  }
  uint64_t end = 0;
  for (const auto& [address, bytes] : live) {
    EXPECT_GE(address, end + 512);
    end = address + bytes;
    space.release(address);
  }
  for (const auto& [address, bytes] : live) {
    EXPECT_FALSE(space.accessibleRange(address).contains(address));
  }
}

TEST(AddressSpace, ManyLargeAllocationsShareMappings) {
#ifdef __SANITIZE_THREAD__
  GTEST_SKIP() << "ThreadSanitizer leaves too few addresses";
#endif
  AddressSpace& space = AddressSpace::instance();
  std::vector<uint64_t> addresses(20000);
  for (uint64_t& address : addresses) {
    address = space.allocate(kPage);
  }
  EXPECT_LT(countMappings(), addresses.size() / 2);
  for (const uint64_t address : addresses) {
    space.release(address);
  }
}

TEST(HostAdapter, DevicesShareTheHostsMemoryWithPinnedAndManagedMemory) {
  const HostSettings settings{.memoryBytes = 3 * kPage,
                              .hostMemory = std::make_shared<MemoryBudget>(4 * kPage)};
  const auto first = std::make_shared<HostAdapter>(settings, nullptr);
  const auto second = std::make_shared<HostAdapter>(settings, nullptr);
  const auto pinned = first->allocate({.kind = MemoryKind::Pinned, .bytes = kPage});
  EXPECT_EQ(first->freeMemory(), 3 * kPage);
  auto held = first->allocate({.bytes = 2 * kPage});
  EXPECT_EQ(second->freeMemory(), kPage);
  for (const MemoryKind kind : {MemoryKind::Device, MemoryKind::Managed, MemoryKind::Pinned}) {
    EXPECT_THROW(second->allocate({.kind = kind, .bytes = 2 * kPage}), StatusError);
  }
  held.reset();
  EXPECT_EQ(second->freeMemory(), 3 * kPage);
}

TEST(AddressSpace, MappingsHaveSlackToo) {
  const auto adapter = std::make_shared<HostAdapter>(HostSettings{.memoryBytes = kPage}, nullptr);
  const auto reservation = adapter->reserve(2 * kPage, 8 * kPage, 0);
  const uint64_t base = reservation->address();
  EXPECT_EQ(base % (8 * kPage), 0U);
  const auto mapping = adapter->createPhysicalMemory(kPage)->map(reservation, base, kPage);
  EXPECT_EQ(adapter->freeMemory(), 0U);
  mapping->protect(Protection::Read);
  EXPECT_EQ(readByte(base - kAllocationSlack) + readByte(base + kPage + kAllocationSlack - 1), 0);
  EXPECT_FALSE(AddressSpace::instance().accessibleRange(base).writable);
  EXPECT_EQ(AddressSpace::instance().accessibleRange(base + kPage).bytes, 0U);
}

TEST(HostDevice, ReportsNothingThatAnH100DoesNot) {
  const DeviceProperties properties = describeHostDevice({.multiprocessors = 132});
  std::ifstream recording(OCELOT_SOURCE_DIR "/tests/hardware/h100-attributes.txt");
  int compared = 0;
  for (std::string line; std::getline(recording, line);) {
    int attribute = 0;
    int value = 0;
    if (std::sscanf(line.c_str(), "CU_DEVICE_%*s (%d) = %d", &attribute, &value) == 2 &&
        properties.attributes.at(attribute) != 0) {
      // Of a set of handle types, any part will do.
      const int reported = properties.attributes.at(attribute);
      const bool isSet = line.find("HANDLE_TYPES") != std::string::npos;
      EXPECT_EQ(reported, isSet ? reported & value : value) << line;
      ++compared;
    }
  }
  EXPECT_GT(compared, 90);
}

TEST(ControlGroups, TheTightestAncestorCounts) {
  namespace fs = std::filesystem;
  const fs::path root = testing::TempDir() + "ocelot-cgroups-" + std::to_string(getpid());
  const auto write = [&](const fs::path& file, const char* text) {
    fs::create_directories((root / file).parent_path());
    std::ofstream(root / file) << text;
  };
  write("version2", "0::/a/b\n");
  write("a/cpu.max", "250000 100000\n");
  write("a/b/cpu.max", "max 100000\n");
  write("a/b/memory.max", "4096\n");
  write("version1", "5:memory:/x\n3:cpu,cpuacct:/x\n");
  write("cpu,cpuacct/x/cpu.cfs_quota_us", "50000\n");
  write("cpu,cpuacct/x/cpu.cfs_period_us", "100000\n");

  const auto second = hydrazine::ControlGroupLimits::read(root / "version2", root);
  EXPECT_EQ(second.cores, 3U);
  EXPECT_EQ(second.memoryBytes, 4096U);
  const auto first = hydrazine::ControlGroupLimits::read(root / "version1", root);
  EXPECT_EQ(first.cores, 1U);
  EXPECT_EQ(first.memoryBytes, std::nullopt);
  fs::remove_all(root);
}

}  // namespace
}  // namespace ocelot::executive
