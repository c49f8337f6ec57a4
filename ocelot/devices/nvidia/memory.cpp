#include "ocelot/devices/nvidia/memory.h"

#include <unistd.h>

#include <cstring>

namespace ocelot::nvidia {
namespace {

using executive::Memory;
using executive::MemoryKind;

/// The start of the file that stands for a shared allocation.
struct SharedHeader {
  static constexpr uint64_t kMagic = 0x0ce107'6e76'01;

  uint64_t magic = kMagic;
  CUipcMemHandle handle = {};
};

/// Unregistered at once, and not when retired: the program may free or register it again.
class RegisteredMemory final : public GpuMemory {
 public:
  RegisteredMemory(std::shared_ptr<GpuDevice> device, uint64_t address, uint64_t bytes)
      : GpuMemory(std::move(device), MemoryKind::Registered, address, bytes) {}
  RegisteredMemory(const RegisteredMemory&) = delete;
  ~RegisteredMemory() override {
    device().enter();
    driver.MemHostUnregister(reinterpret_cast<void*>(address()));
  }
};

}  // namespace

GpuMemory::~GpuMemory() {
  if (release_) device_->retire(std::move(release_));
}

std::shared_ptr<executive::Device> GpuMemory::remoteDevice() const {
  return kind() == MemoryKind::Device || kind() == MemoryKind::Variable ? device_ : nullptr;
}

void GpuMemory::advise(uint64_t address, uint64_t bytes, int advice,
                       const executive::Adapter* place) const {
  if (device_) device_->enter();
  // The runtime has checked it, and a hint that this GPU cannot take changes no result.
  driver.MemAdvise(address, bytes, static_cast<CUmem_advise>(advice), locationOf(place));
}

executive::FilePosition GpuMemory::share() const {
  std::call_once(sharing_, [this] {
    SharedHeader header;
    device_->enter();
    device_->check(driver.IpcGetMemHandle(&header.handle, address()), "share memory");
    sharedFile_ = hydrazine::createMemoryFile("ocelot-gpu-memory", sizeof header + bytes());
    require(pwrite(sharedFile_.get(), &header, sizeof header, 0) == sizeof header,
            Status::OperatingSystem);
  });
  return {sharedFile_.get(), 0};
}

bool isKnownToDriver(const executive::Region& region) {
  return region.memory &&
         (dynamic_cast<const GpuMemory*>(region.memory.get()) || region.memory->remoteDevice());
}

std::shared_ptr<const Memory> GpuDevice::allocate(MemoryKind kind, uint64_t bytes) {
  if (kind == MemoryKind::Pinned || kind == MemoryKind::Internal) {
    constexpr unsigned kFlags = CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP;
    void* pointer = nullptr;
    checkAllocation([&] { return driver.MemHostAlloc(&pointer, bytes, kFlags); }, "pin memory");
    return std::make_shared<GpuMemory>(shared_from_this(), kind,
                                       reinterpret_cast<uint64_t>(pointer), bytes,
                                       [pointer] { driver.MemFreeHost(pointer); });
  }
  CUdeviceptr address = 0;
  checkAllocation(
      [&] {
        return kind == MemoryKind::Managed
                   ? driver.MemAllocManaged(&address, bytes, CU_MEM_ATTACH_GLOBAL)
                   : driver.MemAlloc(&address, bytes);
      },
      "allocate memory");
  return std::make_shared<GpuMemory>(shared_from_this(), kind, address, bytes,
                                     [address] { driver.MemFree(address); });
}

std::shared_ptr<const Memory> GpuDevice::registerHostMemory(uint64_t address, uint64_t bytes,
                                                            bool writable) {
  const unsigned flags = CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP |
                         (writable ? 0 : CU_MEMHOSTREGISTER_READ_ONLY);
  enter();
  check(driver.MemHostRegister(reinterpret_cast<void*>(address), bytes, flags));
  return std::make_shared<RegisteredMemory>(shared_from_this(), address, bytes);
}

std::shared_ptr<const Memory> GpuDevice::mapFile(executive::FilePosition start, uint64_t bytes) {
  SharedHeader header;
  if (start.offset != 0 || pread(start.descriptor, &header, sizeof header, 0) != sizeof header ||
      header.magic != SharedHeader::kMagic) {
    fail(Status::NotSupported, "external memory is not supported on the nvidia device");
  }
  CUdeviceptr address = 0;
  enter();
  sweep();
  check(driver.IpcOpenMemHandle(&address, header.handle, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS),
        "open another process's memory");
  return std::make_shared<GpuMemory>(shared_from_this(), MemoryKind::Device, address, bytes,
                                     [address] { driver.IpcCloseMemHandle(address); });
}

}  // namespace ocelot::nvidia
