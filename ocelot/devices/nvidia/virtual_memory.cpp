// Reserved addresses, physical memory and mappings, which belong to no context.

#include "hydrazine/descriptor.h"
#include "ocelot/devices/nvidia/gpu_device.h"

namespace ocelot::nvidia {
namespace {

using executive::Memory;

class Reservation final : public Memory {
 public:
  Reservation(std::shared_ptr<const GpuAdapter> adapter, uint64_t address, uint64_t bytes)
      : Memory(executive::MemoryKind::Mapped, address, bytes), adapter_(std::move(adapter)) {}
  Reservation(const Reservation&) = delete;
  ~Reservation() override { driver.MemAddressFree(address(), bytes()); }

  std::shared_ptr<executive::Device> remoteDevice() const override { return adapter_->anyDevice(); }

 private:
  std::shared_ptr<const GpuAdapter> adapter_;
};

class GpuMapping final : public executive::Mapping {
 public:
  GpuMapping(std::shared_ptr<const GpuAdapter> adapter, std::shared_ptr<const Memory> reservation,
             uint64_t address, uint64_t bytes)
      : Mapping(address, bytes),
        adapter_(std::move(adapter)),
        reservation_(std::move(reservation)) {}
  GpuMapping(const GpuMapping&) = delete;
  ~GpuMapping() override { driver.MemUnmap(address(), bytes()); }

  std::shared_ptr<executive::Device> remoteDevice() const override { return adapter_->anyDevice(); }

  /// The runtime gives every device the most that any has, so it goes for all GPUs that can.
  void protect(executive::Protection protection) override {
    int count = 0;
    checkResult(driver.DeviceGetCount(&count));
    for (CUdevice user = 0; user < count; ++user) {
      int reaches = user == adapter_->handle();
      if (!reaches) driver.DeviceCanAccessPeer(&reaches, user, adapter_->handle());
      if (!reaches) continue;
      const CUmemAccessDesc access{{CU_MEM_LOCATION_TYPE_DEVICE, user},
                                   static_cast<CUmemAccess_flags>(protection)};
      checkResult(driver.MemSetAccess(address(), bytes(), &access, 1), "give access to a mapping");
    }
  }

 private:
  std::shared_ptr<const GpuAdapter> adapter_;
  std::shared_ptr<const Memory> reservation_;
};

class GpuPhysicalMemory final : public executive::PhysicalMemory {
 public:
  GpuPhysicalMemory(std::shared_ptr<const GpuAdapter> adapter, CUmemGenericAllocationHandle handle)
      : adapter_(std::move(adapter)), handle_(handle) {}
  GpuPhysicalMemory(const GpuPhysicalMemory&) = delete;
  ~GpuPhysicalMemory() override { driver.MemRelease(handle_); }

  int descriptor() const override {
    std::call_once(exporting_, [this] {
      int file = -1;
      checkResult(driver.MemExportToShareableHandle(&file, handle_,
                                                    CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0),
                  "export memory");
      file_ = hydrazine::Descriptor(file);
    });
    return file_.get();
  }

  std::shared_ptr<executive::Mapping> map(std::shared_ptr<const Memory> reservation,
                                          uint64_t address, uint64_t bytes) override {
    checkResult(driver.MemMap(address, bytes, 0, handle_, 0), "map memory");
    return std::make_shared<GpuMapping>(adapter_, std::move(reservation), address, bytes);
  }

 private:
  std::shared_ptr<const GpuAdapter> adapter_;
  CUmemGenericAllocationHandle handle_;
  mutable std::once_flag exporting_;
  mutable hydrazine::Descriptor file_;
};

}  // namespace

std::shared_ptr<const Memory> GpuAdapter::reserve(uint64_t bytes, uint64_t alignment,
                                                  uint64_t preferred) {
  CUdeviceptr address = 0;
  checkResult(driver.MemAddressReserve(&address, bytes, alignment, preferred, 0));
  return std::make_shared<Reservation>(shared_from_this(), address, bytes);
}

std::shared_ptr<executive::PhysicalMemory> GpuAdapter::createPhysicalMemory(uint64_t bytes) {
  const bool shareable =
      properties_[executive::DeviceAttribute::HandleTypePosixFileDescriptorSupported] != 0;
  const CUmemAllocationProp wanted{
      .type = CU_MEM_ALLOCATION_TYPE_PINNED,
      .requestedHandleTypes =
          shareable ? CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR : CU_MEM_HANDLE_TYPE_NONE,
      .location = locationOf(this)};
  CUmemGenericAllocationHandle handle = 0;
  checkResult(driver.MemCreate(&handle, bytes, &wanted, 0), "create physical memory");
  return std::make_shared<GpuPhysicalMemory>(shared_from_this(), handle);
}

std::shared_ptr<executive::PhysicalMemory> GpuAdapter::importPhysicalMemory(int descriptor) {
  CUmemGenericAllocationHandle handle = 0;
  checkResult(driver.MemImportFromShareableHandle(&handle,
                                                  reinterpret_cast<void*>(intptr_t{descriptor}),
                                                  CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR));
  return std::make_shared<GpuPhysicalMemory>(shared_from_this(), handle);
}

}  // namespace ocelot::nvidia
