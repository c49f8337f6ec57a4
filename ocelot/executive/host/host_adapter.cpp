#include "ocelot/executive/host/host_adapter.h"

#include <sys/mman.h>
#include <unistd.h>

#include "hydrazine/bits.h"
#include "ocelot/executive/host/address_space.h"
#include "ocelot/executive/host/host_device.h"
#include "ocelot/executive/observation.h"

namespace ocelot::executive {
namespace {

using Charge = HostAdapter::Charge;

/// Tells observers when some memory comes and goes.
class Announcement {
 public:
  explicit Announcement(const Memory& memory, std::string name = {}, bool isFile = false)
      : name_(std::move(name)),
        event_(eventFor(memory)),
        isArena_(memory.kind() == MemoryKind::Arena) {
    event_.name = name_;
    if (isFile) event_.kind = trace::MemoryKind::Mapped;
    if (!isArena_) notifyAll(&trace::Observer::allocated, event_);
  }
  Announcement(const Announcement&) = delete;
  ~Announcement() {
    if (!isArena_) notifyAll(&trace::Observer::freed, event_);
  }

 private:
  std::string name_;
  trace::AllocationEvent event_;
  /// Its pieces are announced instead.
  bool isArena_;
};

class AllocatedMemory final : public Memory {
 public:
  /// The addresses of `Isolated` memory stay unused for a while after it.
  enum class Origin : uint8_t { Plain, Isolated, File };

  AllocatedMemory(Charge charge, uint64_t address, HostAdapter::Request request, Origin origin)
      : Memory(request.kind, address, request.bytes),
        charge_(std::move(charge)),
        origin_(origin),
        announcement_(std::in_place, *this, std::move(request.name), origin == Origin::File) {}
  ~AllocatedMemory() override {
    announcement_.reset();
    if (origin_ == Origin::Isolated) {
      AddressSpace::instance().quarantine(address());
    } else {
      AddressSpace::instance().release(address());
    }
  }

  void discard() const override { AddressSpace::discard(address(), bytes()); }
  FilePosition share() const override { return AddressSpace::instance().share(address(), bytes()); }
  Charge& charge() const { return charge_; }

 private:
  mutable Charge charge_;
  Origin origin_;
  std::optional<Announcement> announcement_;
};

class RegisteredMemory final : public Memory {
 public:
  explicit RegisteredMemory(const AccessibleRange& range)
      : Memory(MemoryKind::Registered, range.begin, range.bytes), announcement_(*this) {
    AddressSpace::instance().registerHostRange(range);
  }
  ~RegisteredMemory() override { AddressSpace::instance().unregisterHostRange(address()); }

 private:
  Announcement announcement_;
};

class ReservedRange final : public Memory {
 public:
  ReservedRange(uint64_t address, uint64_t bytes) : Memory(MemoryKind::Mapped, address, bytes) {}
  ~ReservedRange() override { AddressSpace::instance().releaseReservation(address()); }
};

/// A file in memory, since only a file can be mapped at several addresses.
class MemoryFile final : public PhysicalMemory, public std::enable_shared_from_this<MemoryFile> {
 public:
  MemoryFile(Charge charge, hydrazine::Descriptor file)
      : charge_(std::move(charge)), file_(std::move(file)) {}

  int descriptor() const override { return file_.get(); }

  std::shared_ptr<Mapping> map(std::shared_ptr<const Memory> reservation, uint64_t address,
                               uint64_t bytes) override {
    AddressSpace::instance().mapFile(address, bytes, file_.get());
    return std::make_shared<View>(shared_from_this(), std::move(reservation), address, bytes);
  }

 private:
  class View final : public Mapping {
   public:
    View(std::shared_ptr<MemoryFile> file, std::shared_ptr<const Memory> reservation,
         uint64_t address, uint64_t bytes)
        : Mapping(address, bytes),
          file_(std::move(file)),
          reservation_(std::move(reservation)),
          announcement_(*this) {}
    ~View() override { AddressSpace::instance().unmapFile(address(), bytes()); }

    void protect(Protection protection) override {
      AddressSpace::instance().protect(address(), bytes(), protection);
    }

   private:
    std::shared_ptr<MemoryFile> file_;
    std::shared_ptr<const Memory> reservation_;
    Announcement announcement_;
  };

  Charge charge_;
  hydrazine::Descriptor file_;
};

}  // namespace

HostAdapter::HostAdapter(HostSettings settings, std::shared_ptr<Engine> engine)
    : settings_(std::move(settings)),
      properties_(describeHostDevice(settings_)),
      engine_(std::move(engine)),
      memory_(std::make_shared<MemoryBudget>(settings_.memoryBytes)) {}

Charge HostAdapter::charge(uint64_t bytes, bool onDevice) const {
  return {{memory_, onDevice ? bytes : 0}, {settings_.hostMemory, bytes}};
}

std::shared_ptr<Device> HostAdapter::open() {
  return std::make_shared<HostDevice>(shared_from_this());
}

std::shared_ptr<const Memory> HostAdapter::allocate(Request request) {
  const bool onDevice = request.kind == MemoryKind::Device ||
                        request.kind == MemoryKind::Variable || request.kind == MemoryKind::Arena;
  Charge held = charge(request.bytes, onDevice);
  AddressSpace& space = AddressSpace::instance();
  const bool ownsPages = settings_.isolatesAllocations && request.kind != MemoryKind::Device;
  const uint64_t unit = ownsPages ? sysconf(_SC_PAGESIZE) : 1;
  const uint64_t bytes = std::max(request.bytes, hydrazine::roundUp(request.bytes, unit));
  const uint64_t alignment = std::max(request.alignment, unit);
  const uint64_t address = request.constant ? space.allocateConstant(bytes, alignment)
                                            : space.allocate(bytes, alignment);
  using enum AllocatedMemory::Origin;
  return std::make_shared<AllocatedMemory>(std::move(held), address, std::move(request),
                                           settings_.isolatesAllocations ? Isolated : Plain);
}

std::shared_ptr<const Memory> HostAdapter::registerHostMemory(uint64_t address, uint64_t bytes,
                                                              bool writable) {
  const uint64_t offset = address % sysconf(_SC_PAGESIZE);
  const bool mapped =
      msync(reinterpret_cast<void*>(address - offset), offset + bytes, MS_ASYNC) == 0;
  require(mapped && address - kDeviceBase >= kDeviceBytes);
  return std::make_shared<RegisteredMemory>(AccessibleRange{address, bytes, writable});
}

void HostAdapter::adopt(const Memory& memory) {
  if (const auto* allocated = dynamic_cast<const AllocatedMemory*>(&memory)) {
    allocated->charge().onDevice.moveTo(memory_);
  }
}

std::shared_ptr<const Memory> HostAdapter::reserve(uint64_t bytes, uint64_t alignment,
                                                   uint64_t preferred) {
  return std::make_shared<ReservedRange>(
      AddressSpace::instance().reserve(bytes, alignment, preferred), bytes);
}

std::shared_ptr<PhysicalMemory> HostAdapter::createPhysicalMemory(uint64_t bytes) {
  Charge held = charge(bytes, true);
  return std::make_shared<MemoryFile>(std::move(held),
                                      hydrazine::createMemoryFile("ocelot-device-memory", bytes));
}

std::shared_ptr<PhysicalMemory> HostAdapter::importPhysicalMemory(int descriptor) {
  return std::make_shared<MemoryFile>(charge(0, false),
                                      hydrazine::Descriptor::duplicate(descriptor));
}

std::shared_ptr<const Memory> HostAdapter::mapFile(FilePosition start, uint64_t bytes) {
  return std::make_shared<AllocatedMemory>(charge(0, false),
                                           AddressSpace::instance().allocateInFile(start, bytes),
                                           Request{.bytes = bytes}, AllocatedMemory::Origin::File);
}

}  // namespace ocelot::executive
