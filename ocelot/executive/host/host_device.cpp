#include "ocelot/executive/host/host_device.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <mutex>
#include <thread>

#include "hydrazine/bits.h"
#include "hydrazine/log.h"
#include "ocelot/executive/failure.h"
#include "ocelot/executive/fault.h"
#include "ocelot/executive/host/address_space.h"
#include "ocelot/executive/host/host_module.h"
#include "ocelot/executive/host/host_queue.h"
#include "ocelot/executive/host/transfer.h"
#include "ocelot/executive/launch_event.h"
#include "ocelot/executive/observation.h"
#include "ocelot/trace/observer.h"

namespace ocelot::executive {
namespace {

constexpr uint64_t kMaxStackLimit = uint64_t{512} << 10;
constexpr uint64_t kLowestHostAddress = 0x10000;
constexpr uint64_t kHostAddressEnd = uint64_t{1} << 47;

Status statusOf(FaultKind kind) {
  switch (kind) {
    case FaultKind::IllegalAddress:
    case FaultKind::StackOverflow:
      return Status::IllegalAddress;
    case FaultKind::MisalignedAddress:
      return Status::MisalignedAddress;
    case FaultKind::InvalidAddressSpace:
      return Status::InvalidAddressSpace;
    case FaultKind::IllegalInstruction:
      return Status::IllegalInstruction;
    case FaultKind::InvalidFunction:
      return Status::InvalidProgramCounter;
    case FaultKind::Assert:
      return Status::Assert;
    case FaultKind::Deadlock:
    case FaultKind::OutOfTime:
      return Status::LaunchTimeout;
    case FaultKind::Unsupported:
      return Status::NotSupported;
    case FaultKind::OutOfMemory:
      return Status::OutOfMemory;
    default:
      return Status::LaunchFailed;
  }
}

bool holds(const WaitValueCommand& command) {
  const uint64_t address = command.word.address;
  const uint64_t word = command.valueBytes == 4
                            ? std::atomic_ref(*reinterpret_cast<uint32_t*>(address)).load()
                            : std::atomic_ref(*reinterpret_cast<uint64_t*>(address)).load();
  const unsigned bits = 8 * command.valueBytes;
  switch (command.test) {
    case WaitValueCommand::Test::CyclicAtLeast:
      return hydrazine::signExtend(word - command.value, bits) >= 0;
    case WaitValueCommand::Test::AnyBitInBoth:
      return (word & command.value) != 0;
    case WaitValueCommand::Test::AnyBitInNeither:
      return (word | command.value) != hydrazine::lowBits(bits);
    default:
      return word == command.value;
  }
}

/// `event` holds what the regions and the extent do not say.
void announce(void (trace::Observer::*hook)(const trace::CopyEvent&), trace::CopyEvent event,
              const Region& destination, const Region& source, const Extent& extent) {
  const auto observers = Turn::observers();
  for (uint64_t slice = 0; !observers.empty() && slice < extent.depth; ++slice) {
    event.destination = destination.address + slice * destination.slicePitch;
    event.source = source.address + slice * source.slicePitch;
    event.bytes = extent.width;
    event.rows = extent.height;
    event.destinationPitch = destination.pitch;
    event.sourcePitch = source.pitch;
    event.order = Turn::order();
    trace::notify(observers, hook, event);
  }
}

/// Leaves a command to the GPU whose memory it uses, if there is one, and says so.
template <typename Kind>
bool runRemotely(const Kind& command, std::initializer_list<const Region*> regions) {
  for (const Region* region : regions) {
    if (const auto device = region->memory ? region->memory->remoteDevice() : nullptr) {
      device->createQueue(0)->submit(command, Completion::Ended);
      return true;
    }
  }
  return false;
}

void sortObservers(Launch& launch) {
  if (Turn::observers().empty()) return;
  const LaunchDescription description(launch);
  for (trace::Observer* observer : Turn::observers()) {
    (observer->looksInside(description.event()) ? launch.observers : launch.bystanders)
        .push_back(observer);
  }
}

}  // namespace

HostDevice::HostDevice(std::shared_ptr<HostAdapter> adapter)
    : adapter_(std::move(adapter)),
      runner_(adapter_->settings().runner),
      heap_([this](uint64_t bytes) { return takeHeapArena(bytes); }) {
  printfBuffer_.setCapacity(limit(Limit::PrintfBytes));
}

std::shared_ptr<const Memory> HostDevice::allocate(MemoryKind kind, uint64_t bytes) {
  return adapter_->allocate({.kind = kind, .bytes = bytes});
}

std::shared_ptr<const Memory> HostDevice::registerHostMemory(uint64_t address, uint64_t bytes,
                                                             bool writable) {
  return adapter_->registerHostMemory(address, bytes, writable);
}

std::shared_ptr<DeviceModule> HostDevice::load(std::shared_ptr<const ir::Module> module,
                                               Variables& managed) {
  return loadHostModule(adapter_, std::move(module), managed);
}

std::unique_ptr<Queue> HostDevice::createQueue(int /*priority*/) {
  return createHostQueue(shared_from_this());
}

uint64_t HostDevice::limit(Limit limit) const {
  require(limit != Limit::SynchronisationDepth, Status::UnsupportedLimit);
  return limits_.at(static_cast<size_t>(limit));
}

void HostDevice::setLimit(Limit limit, uint64_t value) {
  require(limit != Limit::SynchronisationDepth, Status::UnsupportedLimit);
  if (limit == Limit::StackBytes) {
    require(value <= kMaxStackLimit);
    value = hydrazine::roundUp(value, 16);
  } else if (limit == Limit::PrintfBytes) {
    printfBuffer_.setCapacity(value);
  } else if (limit == Limit::HeapBytes) {
    require(value <= adapter_->properties().totalMemory, Status::OutOfMemory);
    require(heap_.setCapacity(value));
  }
  limits_.at(static_cast<size_t>(limit)) = value;
}

Status HostDevice::takeError() {
  const Status failure = failure_;
  return failure != Status::Success ? failure : uncollected_.exchange(Status::Success);
}

AccessibleRange HostDevice::accessibleRange(uint64_t address) const {
  if (adapter_->settings().hostPointers) {
    constexpr uint64_t kDeviceEnd = kDeviceBase + kDeviceBytes;
    for (const AccessibleRange host :
         {AccessibleRange{kLowestHostAddress, kFunctionWindow - kLowestHostAddress},
          AccessibleRange{kDeviceEnd, kHostAddressEnd - kDeviceEnd}}) {
      if (host.contains(address)) {
        return host;
      }
    }
  }
  return AddressSpace::instance().accessibleRange(address);
}

bool HostDevice::hasScatteredMemory() const { return AddressSpace::instance().hasHostRanges(); }

std::string HostDevice::explainAddress(uint64_t address) const {
  return AddressSpace::instance().explain(address);
}

uint64_t HostDevice::takeHeapArena(uint64_t bytes) {
  try {
    heapArena_ = allocate(MemoryKind::Arena, bytes);
    return heapArena_->address();
  } catch (const StatusError&) {
    return 0;
  }
}

void HostDevice::execute(Command command) noexcept {
  if (failure_ != Status::Success && !std::holds_alternative<HostCommand>(command)) {
    return;
  }
  try {
    std::visit([this](auto& alternative) { this->run(alternative); }, command);
  } catch (const Fault& fault) {
    report(statusOf(fault.kind()), fault.what());
  } catch (const StatusError& error) {
    report(error.status(), error.what());
  } catch (const std::bad_alloc&) {
    report(Status::OutOfMemory, "the host ran out of memory during a launch");
  } catch (...) {
    const auto [status, text] = currentFailure();
    report(status == Status::OutOfMemory ? status : Status::LaunchFailed, text);
  }
}

void HostDevice::report(Status status, std::string_view text) {
  ++failedCommands_;
  // A kernel that needs something we lack is no fault of the program's, so its others may still
  // run.
  if (status == Status::NotSupported) {
    hydrazine::logErrorOnce(text);
    uncollected_ = status;
    return;
  }
  static std::mutex reporting;
  const std::lock_guard lock(reporting);
  if (failure_ == Status::Success) {
    if (!text.empty()) {
      hydrazine::logError(text);
    }
    failure_ = status;
    runner_.abandonWaits();
  }
}

void HostDevice::runAlone(Command& command, uint64_t gridId, trace::Parent parent) {
  require(failure_ == Status::Success, failure_);
  if (auto* launch = std::get_if<LaunchCommand>(&command)) {
    runGrid(*launch, gridId, parent);
  } else if (const auto* copy = std::get_if<CopyCommand>(&command)) {
    run(*copy, parent);
  } else {
    run(std::get<FillCommand>(command), parent);
  }
}

std::shared_ptr<const DeviceFunction> HostDevice::functionAt(uint64_t address) const {
  const Kernel* kernel = LoadedModule::kernelAt(address);
  return kernel ? borrowFunction(*kernel) : nullptr;
}

void HostDevice::runGrid(LaunchCommand& command, uint64_t gridId, trace::Parent parent) {
  const HostSettings& settings = adapter_->settings();
  const LaunchShape& shape = command.shape;
  Launch launch{.kernel = &kernelOf(*command.function),
                .grid = shape.grid,
                .block = shape.block,
                .cluster = shape.cluster.value_or(Dim3{}),
                .explicitCluster = shape.cluster.has_value(),
                .cooperative = shape.cooperative,
                .dynamicSharedBytes = static_cast<uint32_t>(shape.dynamicSharedBytes),
                .stackBytes = static_cast<uint32_t>(limit(Limit::StackBytes)),
                .multiprocessors = settings.multiprocessors,
                .gridId = gridId,
                .parameters = std::move(command.parameters),
                .services = this,
                .seed = settings.seed,
                .device = ordinal(),
                .parentGridId = parent.launch,
                .indexInParent = parent.index};
  std::shared_ptr<const Memory> workspace;
  if (shape.cooperative) {
    // Cooperative groups find it through two environment registers: its size, then their barrier.
    constexpr std::array<uint32_t, 2> kWorkspace = {8, 0};
    workspace = allocate(MemoryKind::Internal, sizeof kWorkspace);
    std::memcpy(reinterpret_cast<void*>(workspace->address()), &kWorkspace, sizeof kWorkspace);
    launch.environment[1] = static_cast<uint32_t>(workspace->address() >> 32);
    launch.environment[2] = static_cast<uint32_t>(workspace->address());
  }
  Turn::countGrid();
  sortObservers(launch);
  const bool emulates = !launch.observers.empty() || launch.seed;
  runner_.run(emulates ? adapter_->emulator() : adapter_->engine(), launch);
}

void HostDevice::run(const CopyCommand& command, trace::Parent parent) const {
  const trace::CopyEvent event{.device = ordinal(), .parent = parent};
  announce(&trace::Observer::copied, event, command.destination, command.source, command.extent);
  if (!runRemotely(command, {&command.destination, &command.source})) copyBytes(command);
  announce(&trace::Observer::copyEnd, event, command.destination, command.source, command.extent);
}

void HostDevice::run(const FillCommand& command, trace::Parent parent) const {
  const trace::CopyEvent event{.value = command.value,
                               .valueBytes = command.valueBytes,
                               .device = ordinal(),
                               .parent = parent};
  announce(&trace::Observer::copied, event, command.destination, {}, command.extent);
  if (!runRemotely(command, {&command.destination})) fillBytes(command);
  announce(&trace::Observer::copyEnd, event, command.destination, {}, command.extent);
}

void HostDevice::run(const HostCommand& command) {
  printfBuffer_.flush();
  command.function(failure_);
}

void HostDevice::run(const WaitValueCommand& command) const {
  if (runRemotely(command, {&command.word})) return;
  while (!holds(command) && failure_ == Status::Success) {
    std::this_thread::sleep_for(std::chrono::microseconds(20));
  }
  Turn::learnEverything();
}

}  // namespace ocelot::executive
