#include "ocelot/runtime/capture/address_claim.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "hydrazine/bits.h"
#include "hydrazine/log.h"
#include "ocelot/executive/host/address_space.h"

namespace ocelot::runtime::capture {
namespace {

using executive::AddressSpace;
using executive::kAllocationSlack;
using executive::Memory;
using executive::Protection;

constexpr uint64_t kPage = executive::Adapter::kGranularity;
/// What the CPU devices map on both sides of an allocation. An overrun that went unnoticed in the
/// program is to go unnoticed in the replay.
constexpr uint64_t kMargin = uint64_t{512} << 10;
/// NVIDIA's driver heeds a wish for an address only in whole units of this size.
constexpr uint64_t kReservationUnit = uint64_t{32} << 20;
/// The system keeps the last small page for itself.
constexpr uint64_t kMappableEnd = (uint64_t{1} << 47) - 4096;
constexpr int kFreshMemory = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

bool isInDeviceRange(uint64_t address) {
  return address - executive::kDeviceBase < executive::kDeviceBytes;
}

Span widened(Span span, uint64_t margin, uint64_t unit) {
  return {(span.begin - margin) / unit * unit,
          std::min(hydrazine::roundUp(span.end + margin, unit), kMappableEnd)};
}

std::vector<Span> joined(std::vector<Span> spans) {
  std::ranges::sort(spans, {}, &Span::begin);
  std::vector<Span> result;
  for (const Span& span : spans) {
    if (result.empty() || span.begin > result.back().end) result.push_back(span);
    result.back().end = std::max(result.back().end, span.end);
  }
  return result;
}

/// What kernels may use: whole pages as on a GPU, but of registered memory `registeredUnit`s.
std::vector<Span> reachOf(const LaunchRecord& record, uint64_t registeredUnit) {
  std::vector<Span> spans;
  const auto add = [&](uint64_t address, uint64_t bytes, BufferKind kind) {
    const bool hasMargin = isInDeviceRange(address) && kind != BufferKind::Mapped;
    spans.push_back(widened({address, address + std::max<uint64_t>(bytes, 1)},
                            hasMargin ? kMargin : 0,
                            kind == BufferKind::Registered ? registeredUnit : kPage));
  };
  for (const Buffer& buffer : record.buffers) {
    if (buffer.kind != BufferKind::Array) add(buffer.address, buffer.bytes, buffer.kind);
  }
  if (record.heapAddress != 0) add(record.heapAddress, record.heapBytes, BufferKind::Heap);
  return joined(std::move(spans));
}

/// In the device range, compiled code may read a little beyond the pages.
Span withSlack(Span span) {
  return isInDeviceRange(span.begin) ? widened(span, kAllocationSlack, 1) : span;
}

void* mapAt(Span span, int protection, int flags) {
  return mmap(reinterpret_cast<void*>(span.begin), span.end - span.begin, protection,
              kFreshMemory | flags, -1, 0);
}

Collision collisionAt(Span span, std::string_view cause) {
  return Collision(
      fmt::format("the addresses from {:#x} to {:#x} are needed: {}", span.begin, span.end, cause));
}

class HostPages final : public Memory {
 public:
  /// Outside the device range, kernels may use only those of `reach` that lie within.
  HostPages(Span span, std::span<const Span> reach)
      : Memory(executive::MemoryKind::Device, span.begin, span.end - span.begin), span_(span) {
    if (mapAt(withSlack(span), PROT_READ, MAP_FIXED) == MAP_FAILED ||
        mapAt(span, PROT_READ | PROT_WRITE, MAP_FIXED) == MAP_FAILED) {
      throw hydrazine::Error(fmt::format("cannot map {} bytes: {}", bytes(), std::strerror(errno)));
    }
    if (isInDeviceRange(address())) {
      AddressSpace::instance().admit(address(), bytes(), Protection::ReadWrite);
      return;
    }
    for (const Span& part : reach) {
      if (part.begin - address() >= bytes()) continue;
      AddressSpace::instance().registerHostRange({part.begin, part.end - part.begin});
      registered_.push_back(part.begin);
    }
  }

  ~HostPages() override {
    AddressSpace& space = AddressSpace::instance();
    if (isInDeviceRange(address())) space.admit(address(), bytes(), Protection::None);
    for (const uint64_t begin : registered_) space.unregisterHostRange(begin);
    mapAt(withSlack(span_), PROT_NONE, MAP_FIXED);
  }

 private:
  Span span_;
  std::vector<uint64_t> registered_;
};

class HostClaim final : public AddressClaim {
 public:
  ~HostClaim() override {
    for (const Span& span : spans_)
      munmap(reinterpret_cast<void*>(span.begin), span.end - span.begin);
  }

  void add(Span span) {
    void* mapped = mapAt(span, PROT_NONE, MAP_FIXED_NOREPLACE);
    if (mapped == MAP_FAILED) {
      throw collisionAt(span, errno == EEXIST ? "they are in use" : std::strerror(errno));
    }
    // Before Linux 4.17 an occupied address is not refused, but replaced by another.
    const auto begin = reinterpret_cast<uint64_t>(mapped);
    spans_.push_back({begin, begin + span.end - span.begin});
    if (begin != span.begin) throw collisionAt(span, "they are in use");
  }

  Backing back(const LaunchRecord& record, executive::Device& /*device*/) override {
    const std::vector<Span> reach = reachOf(record, 1);
    Backing backing;
    for (const Span& span : pagesOf(record)) {
      backing.push_back(std::make_shared<HostPages>(span, reach));
    }
    return backing;
  }

  bool isHostMemory() const override { return true; }

 private:
  std::vector<Span> spans_;
};

/// Slow for a GPU, but its kernels can use registered memory by the host's addresses.
class RegisteredClaim final : public AddressClaim {
 public:
  explicit RegisteredClaim(std::unique_ptr<AddressClaim> host) : host_(std::move(host)) {}

  Backing back(const LaunchRecord& record, executive::Device& device) override {
    struct Layers {
      std::shared_ptr<const Memory> pages;
      std::shared_ptr<const Memory> registered;
    };
    Backing backing = host_->back(record, device);
    for (auto& memory : backing) {
      const auto layers = std::make_shared<Layers>(
          Layers{memory, device.registerHostMemory(memory->address(), memory->bytes(), true)});
      memory = {layers, layers->registered.get()};
    }
    return backing;
  }

  bool isHostMemory() const override { return false; }

 private:
  std::unique_ptr<AddressClaim> host_;
};

class DeviceClaim final : public AddressClaim {
 public:
  DeviceClaim(executive::Adapter& adapter, std::vector<Span> pages) : adapter_(adapter) {
    for (Span& span : pages) span = widened(span, 0, kReservationUnit);
    for (const Span& span : joined(std::move(pages))) {
      reservations_[span.begin] = adapter.reserve(span.end - span.begin, kPage, span.begin);
      if (reservations_[span.begin]->address() != span.begin) {
        throw collisionAt(span, "the device does not give them");
      }
    }
  }

  Backing back(const LaunchRecord& record, executive::Device& /*device*/) override {
    Backing backing;
    for (const auto& [begin, end] : pagesOf(record)) {
      const auto& reservation = std::prev(reservations_.upper_bound(begin))->second;
      const auto mapping =
          adapter_.createPhysicalMemory(end - begin)->map(reservation, begin, end - begin);
      mapping->protect(Protection::ReadWrite);
      backing.push_back(mapping);
    }
    return backing;
  }

  bool isHostMemory() const override { return false; }

 private:
  executive::Adapter& adapter_;
  std::map<uint64_t, std::shared_ptr<const Memory>> reservations_;
};

}  // namespace

std::vector<Span> pagesOf(const LaunchRecord& record) {
  std::vector<Span> pages = reachOf(record, kPage);
  for (const auto& [begin, end] : pages) {
    const bool isApart = end <= executive::kFunctionWindow ||
                         begin >= executive::kDeviceBase + executive::kDeviceBytes;
    if (begin == 0 || !(isApart || AddressSpace::canSetAside(begin, end - begin))) {
      throw hydrazine::Error(fmt::format(
          "it needs the addresses from {:#x} to {:#x}, which Ocelot keeps for itself", begin, end));
    }
  }
  return pages;
}

std::unique_ptr<AddressClaim> claimOnHost(std::vector<Span> pages) {
  AddressSpace::instance().setAside();
  std::ranges::transform(pages, pages.begin(), withSlack);
  auto claim = std::make_unique<HostClaim>();
  for (const Span& span : joined(std::move(pages))) claim->add(span);
  return claim;
}

std::unique_ptr<AddressClaim> claimOn(executive::Adapter& adapter, std::vector<Span> pages) {
  try {
    return std::make_unique<DeviceClaim>(adapter, pages);
  } catch (const hydrazine::Error& error) {
    auto claim = std::make_unique<RegisteredClaim>(claimOnHost(std::move(pages)));
    hydrazine::logWarning(textOf(error) + "; the replay uses host memory, which is slow");
    return claim;
  }
}

}  // namespace ocelot::runtime::capture
