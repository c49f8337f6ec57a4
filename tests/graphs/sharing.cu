// Memory, events and semaphores between two processes, each forked before its first CUDA call.

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstring>
#include <thread>

#include "../api/scenario.h"

__global__ void append(int* digits, int digit) { *digits = *digits * 10 + digit; }

namespace {

/// One process's end of a socket to the other.
struct Peer {
  template <typename T>
  void send(const T& value) const {
    EXPECT(sizeof value, write(socket, &value, sizeof value));
  }

  template <typename T>
  T receive() const {
    T value;
    EXPECT(sizeof value, read(socket, &value, sizeof value));
    return value;
  }

  /// Sends a descriptor, or with none receives one.
  int pass(int descriptor = -1) const {
    char byte = 0;
    iovec data = {&byte, 1};
    alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
    msghdr message = {nullptr, 0, &data, 1, control, sizeof control};
    cmsghdr* header = CMSG_FIRSTHDR(&message);
    *header = {CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
    std::memcpy(CMSG_DATA(header), &descriptor, sizeof(int));
    EXPECT(1, descriptor < 0 ? recvmsg(socket, &message, 0) : sendmsg(socket, &message, 0));
    std::memcpy(&descriptor, CMSG_DATA(header), sizeof(int));
    return descriptor;
  }

  int socket;
};

template <typename Parent, typename Child>
void inTwoProcesses(const Parent& parent, const Child& child) {
  int ends[2];
  OK(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends));
  const pid_t pid = fork();
  close(ends[pid == 0 ? 0 : 1]);
  if (pid == 0) {
    child(Peer{ends[1]});
    std::exit(0);
  }
  parent(Peer{ends[0]});
  int status = -1;
  waitpid(pid, &status, 0);
  OK(status);
}

int newFile(size_t bytes) {
  const int file = memfd_create("test", 0);
  OK(ftruncate(file, bytes));
  return file;
}

cudaError_t importMemory(cudaExternalMemory_t& memory, int file, size_t bytes,
                         cudaExternalMemoryHandleType type = cudaExternalMemoryHandleTypeOpaqueFd) {
  const cudaExternalMemoryHandleDesc description = {type, {file}, bytes};
  return cudaImportExternalMemory(&memory, &description);
}

cudaError_t importSemaphore(cudaExternalSemaphore_t& semaphore, int file,
                            cudaExternalSemaphoreHandleType type) {
  const cudaExternalSemaphoreHandleDesc description = {type, {file}};
  return cudaImportExternalSemaphore(&semaphore, &description);
}

cudaError_t mapBuffer(int*& pointer, cudaExternalMemory_t memory, size_t offset, size_t bytes) {
  const cudaExternalMemoryBufferDesc part = {offset, bytes};
  return cudaExternalMemoryGetMappedBuffer(reinterpret_cast<void**>(&pointer), memory, &part);
}

cudaError_t signal(cudaExternalSemaphore_t semaphore, unsigned value, cudaStream_t stream) {
  const cudaExternalSemaphoreSignalParams parameters = {{{value}}};
  return cudaSignalExternalSemaphoresAsync(&semaphore, &parameters, 1, stream);
}

cudaError_t await(cudaExternalSemaphore_t semaphore, unsigned value, cudaStream_t stream) {
  const cudaExternalSemaphoreWaitParams parameters = {{{value}}};
  return cudaWaitExternalSemaphoresAsync(&semaphore, &parameters, 1, stream);
}

/// The processes append the digits 1 to 6 in turn, the second by way of a graph.
void takeTurns(cudaExternalSemaphoreHandleType type) {
  constexpr size_t kBytes = 8192;
  const int data = newFile(kBytes);
  const int turns[2] = {newFile(8), newFile(8)};
  const auto play = [&](int player) {
    cudaExternalMemory_t memory = nullptr;
    cudaExternalSemaphore_t mine = nullptr;
    cudaExternalSemaphore_t theirs = nullptr;
    int* digits = nullptr;
    OK(importMemory(memory, data, kBytes));
    OK(importSemaphore(mine, turns[player], type));
    OK(importSemaphore(theirs, turns[1 - player], type));
    OK(mapBuffer(digits, memory, 4100, 4));
    const cudaStream_t stream = cudaStreamPerThread;
    if (player == 1) OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int digit = 1 + player; digit <= 6; digit += 2) {
      if (digit > 1) OK(await(mine, digit, stream));
      append<<<1, 1, 0, stream>>>(digits, digit);
      OK(signal(theirs, digit + 1, stream));
    }
    if (player == 1) {
      cudaGraph_t graph = nullptr;
      cudaGraphExec_t exec = nullptr;
      OK(cudaStreamEndCapture(stream, &graph));
      OK(cudaGraphInstantiate(&exec, graph));
      OK(cudaGraphLaunch(exec, stream));
    } else {
      OK(await(mine, 7, stream));
    }
    EXPECT(123456, peek(digits));
    OK(cudaFree(digits));
    OK(cudaDestroyExternalMemory(memory));
    OK(cudaDestroyExternalSemaphore(mine));
    OK(cudaDestroyExternalSemaphore(theirs));
    EXPECT(-1, fcntl(data, F_GETFD));
  };
  inTwoProcesses([&](Peer) { play(0); }, [&](Peer) { play(1); });
}

int* mapped(CUmemGenericAllocationHandle handle, size_t bytes) {
  CUdeviceptr address = 0;
  const CUmemAccessDesc access = {{CU_MEM_LOCATION_TYPE_DEVICE},
                                  CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  OK(cuMemAddressReserve(&address, bytes, 0, 0, 0));
  OK(cuMemMap(address, bytes, 0, handle, 0));
  OK(cuMemSetAccess(address, bytes, &access, 1));
  return reinterpret_cast<int*>(address);
}

}  // namespace

SCENARIO(anEventOrdersTwoProcesses) {
  // A small allocation shares its pages with its neighbours, and a large one does not.
  constexpr size_t kCounts[] = {1, 3, 3 << 20};
  const auto parent = [&](Peer child) {
    int* buffers[3];
    int* neighbour = zeroed();
    append<<<1, 1>>>(neighbour, 8);
    for (int i = 0; i < 3; ++i) {
      buffers[i] = zeroed(kCounts[i]);
      append<<<1, 1>>>(buffers[i] + kCounts[i] - 1, 1);
      cudaIpcMemHandle_t handle;
      OK(cudaIpcGetMemHandle(&handle, buffers[i]));
      child.send(handle);
    }
    cudaEvent_t event = nullptr;
    cudaIpcEventHandle_t handle;
    OK(cudaEventCreate(&event, cudaEventInterprocess | cudaEventDisableTiming));
    OK(cudaIpcGetEventHandle(&handle, event));
    const auto waitForChild = [](void* peer) { static_cast<Peer*>(peer)->receive<bool>(); };
    OK(cudaLaunchHostFunc(nullptr, waitForChild, &child));
    for (int i = 0; i < 3; ++i) append<<<1, 1>>>(buffers[i] + kCounts[i] - 1, 2);
    OK(cudaEventRecord(event));
    child.send(handle);
    OK(cudaDeviceSynchronize());
    child.receive<bool>();
    for (int i = 0; i < 3; ++i) EXPECT(123, peek(buffers[i] + kCounts[i] - 1));
    EXPECT(8, peek(neighbour));
  };
  inTwoProcesses(parent, [&](Peer parent) {
    int* buffers[3];
    for (int*& buffer : buffers) {
      OK(cudaIpcOpenMemHandle(reinterpret_cast<void**>(&buffer),
                              parent.receive<cudaIpcMemHandle_t>(),
                              cudaIpcMemLazyEnablePeerAccess));
    }
    cudaEvent_t event = nullptr;
    OK(cudaIpcOpenEventHandle(&event, parent.receive<cudaIpcEventHandle_t>()));
    EXPECT(cudaErrorNotReady, cudaEventQuery(event));
    OK(cudaStreamWaitEvent(nullptr, event));
    for (int i = 0; i < 3; ++i) append<<<1, 1>>>(buffers[i] + kCounts[i] - 1, 3);
    parent.send(true);
    for (int* buffer : buffers) OK(cudaIpcCloseMemHandle(buffer));
    parent.send(true);
  });
}

SCENARIO(staleIpcHandles) {
  const auto parent = [](Peer child) {
    int* memory = zeroed(1 << 20);
    cudaIpcMemHandle_t handle;
    OK(cudaIpcGetMemHandle(&handle, memory));
    OK(cudaFree(memory));
    // It is likely to get the number of the descriptor that has just been closed.
    newFile(8 << 20);
    child.send(handle);
    child.receive<bool>();
  };
  inTwoProcesses(parent, [](Peer parent) {
    void* memory = nullptr;
    cudaEvent_t event = nullptr;
    const auto handle = parent.receive<cudaIpcMemHandle_t>();
    cudaIpcEventHandle_t foreign;
    std::memcpy(&foreign, &handle, sizeof foreign);
    EXPECT(cudaErrorInvalidResourceHandle,
           cudaIpcOpenMemHandle(&memory, handle, cudaIpcMemLazyEnablePeerAccess));
    EXPECT(cudaErrorInvalidValue, cudaIpcOpenEventHandle(&event, foreign));
    EXPECT(cudaErrorInvalidValue, cudaIpcCloseMemHandle(zeroed()));
    parent.send(true);
  });
}

SCENARIO(shareablePhysicalMemory) {
  constexpr size_t kBytes = 2 << 20;
  constexpr auto kType = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
  const auto parent = [&](Peer child) {
    OK(cudaSetDevice(0));
    CUmemAllocationProp properties = {
        CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_HANDLE_TYPE_NONE, {CU_MEM_LOCATION_TYPE_DEVICE}};
    CUmemGenericAllocationHandle handle = 0;
    int file = -1;
    OK(cuMemCreate(&handle, kBytes, &properties, 0));
    EXPECT(CUDA_ERROR_INVALID_VALUE, cuMemExportToShareableHandle(&file, handle, kType, 0));
    properties.requestedHandleTypes = CU_MEM_HANDLE_TYPE_FABRIC;
    EXPECT(CUDA_ERROR_NOT_SUPPORTED, cuMemCreate(&handle, kBytes, &properties, 0));
    properties.requestedHandleTypes = kType;
    OK(cuMemCreate(&handle, kBytes, &properties, 0));
    OK(cuMemExportToShareableHandle(&file, handle, kType, 0));
    int* digits = mapped(handle, kBytes);
    append<<<1, 1>>>(digits, 1);
    OK(cudaDeviceSynchronize());
    child.pass(file);
    child.receive<bool>();
    EXPECT(12, peek(digits));
  };
  inTwoProcesses(parent, [&](Peer parent) {
    OK(cudaSetDevice(0));
    CUmemGenericAllocationHandle handle = 0;
    const auto import = [&](intptr_t file) {
      return cuMemImportFromShareableHandle(&handle, reinterpret_cast<void*>(file), kType);
    };
    EXPECT(CUDA_ERROR_INVALID_VALUE, import(newFile(100)));
    const int file = parent.pass();
    OK(import(file));
    OK(close(file));
    append<<<1, 1>>>(mapped(handle, kBytes), 2);
    OK(cudaDeviceSynchronize());
    parent.send(true);
  });
}

SCENARIO(compressiblePhysicalMemory) {
  constexpr size_t kBytes = 2 << 20;
  OK(cudaSetDevice(0));
  int supported = 0;
  OK(cuDeviceGetAttribute(&supported, CU_DEVICE_ATTRIBUTE_GENERIC_COMPRESSION_SUPPORTED, 0));
  EXPECT(1, supported);
  for (const auto type : {CU_MEM_ALLOCATION_COMP_NONE, CU_MEM_ALLOCATION_COMP_GENERIC}) {
    CUmemAllocationProp asked = {
        CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_HANDLE_TYPE_NONE, {CU_MEM_LOCATION_TYPE_DEVICE}};
    asked.allocFlags.compressionType = type;
    CUmemGenericAllocationHandle handle = 0;
    OK(cuMemCreate(&handle, kBytes, &asked, 0));
    CUmemAllocationProp given;
    OK(cuMemGetAllocationPropertiesFromHandle(&given, handle));
    EXPECT(type, given.allocFlags.compressionType);
    int* digits = mapped(handle, kBytes);
    append<<<1, 1>>>(digits, 7);
    EXPECT(7, peek(digits));
  }
}

SCENARIO(shareablePool) {
  constexpr auto kType = cudaMemHandleTypePosixFileDescriptor;
  const auto parent = [&](Peer child) {
    const cudaMemPoolProps properties = {
        cudaMemAllocationTypePinned, kType, {cudaMemLocationTypeDevice}};
    cudaMemPool_t pool = nullptr;
    cudaMemPoolPtrExportData data;
    int* digits = nullptr;
    int file = -1;
    OK(cudaMallocAsync(&digits, 4, nullptr));
    EXPECT(cudaErrorInvalidValue, cudaMemPoolExportPointer(&data, digits));
    OK(cudaMemPoolCreate(&pool, &properties));
    OK(cudaMallocAsync(&digits, 4, pool, nullptr));
    OK(cudaMemset(digits, 0, 4));
    OK(cudaMemPoolExportToShareableHandle(&file, pool, kType, 0));
    OK(cudaMemPoolExportPointer(&data, digits));
    append<<<1, 1>>>(digits, 1);
    OK(cudaDeviceSynchronize());
    child.pass(file);
    child.send(data);
    child.receive<bool>();
    EXPECT(12, peek(digits));
  };
  inTwoProcesses(parent, [&](Peer parent) {
    cudaMemPool_t pool = nullptr;
    cudaMemPool_t own = nullptr;
    void* digits = nullptr;
    OK(cudaMemPoolImportFromShareableHandle(&pool, reinterpret_cast<void*>(intptr_t{parent.pass()}),
                                            kType, 0));
    auto data = parent.receive<cudaMemPoolPtrExportData>();
    OK(cudaDeviceGetDefaultMemPool(&own, 0));
    EXPECT(cudaErrorInvalidValue, cudaMemPoolImportPointer(&digits, own, &data));
    EXPECT(cudaErrorInvalidValue, cudaMallocFromPoolAsync(&digits, 4, pool, nullptr));
    OK(cudaMemPoolImportPointer(&digits, pool, &data));
    append<<<1, 1>>>(static_cast<int*>(digits), 2);
    OK(cudaFreeAsync(digits, nullptr));
    OK(cudaDeviceSynchronize());
    parent.send(true);
  });
}

SCENARIO(binarySemaphores) { takeTurns(cudaExternalSemaphoreHandleTypeOpaqueFd); }

SCENARIO(timelineSemaphores) { takeTurns(cudaExternalSemaphoreHandleTypeTimelineSemaphoreFd); }

SCENARIO(aPeerWithoutCuda) {
  const int file = newFile(4096);
  auto* words = static_cast<std::atomic<uint64_t>*>(
      mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
  const auto parent = [&](Peer child) {
    cudaExternalSemaphore_t timeline = nullptr;
    cudaExternalMemory_t memory = nullptr;
    int* digits = nullptr;
    OK(importSemaphore(timeline, dup(file), cudaExternalSemaphoreHandleTypeTimelineSemaphoreFd));
    OK(importMemory(memory, file, 4096));
    OK(mapBuffer(digits, memory, 8, 4));
    OK(await(timeline, 5, nullptr));
    append<<<1, 1>>>(digits, 2);
    OK(signal(timeline, 6, nullptr));
    EXPECT(cudaErrorNotReady, cudaStreamQuery(nullptr));
    child.send(true);
    OK(cudaDeviceSynchronize());
  };
  inTwoProcesses(parent, [&](Peer parent) {
    parent.receive<bool>();
    words[1] = 1;
    words[0] = 5;
    while (words[0] != 6) std::this_thread::yield();
    EXPECT(12, words[1]);
  });
}

SCENARIO(badExternalHandles) {
  cudaExternalMemory_t memory = nullptr;
  cudaExternalSemaphore_t semaphore = nullptr;
  int* pointer = nullptr;
  int ends[2];
  OK(pipe(ends));
  const int file = newFile(4096);
  const auto binary = cudaExternalSemaphoreHandleTypeOpaqueFd;
  EXPECT(cudaErrorNotSupported,
         importMemory(memory, file, 4096, cudaExternalMemoryHandleTypeD3D12Heap));
  EXPECT(cudaErrorNotSupported,
         importSemaphore(semaphore, file, cudaExternalSemaphoreHandleTypeD3D11Fence));
  EXPECT(cudaErrorInvalidValue, importMemory(memory, file, 4096, cudaExternalMemoryHandleType{}));
  EXPECT(cudaErrorInvalidValue, importMemory(memory, file, 4097));
  for (const int bad : {-1, ends[0], newFile(0)}) {
    EXPECT(cudaErrorInvalidValue, importMemory(memory, bad, 8));
    EXPECT(cudaErrorInvalidValue, importSemaphore(semaphore, bad, binary));
  }
  OK(importSemaphore(semaphore, dup(file), binary));
  OK(importMemory(memory, file, 4096));
  EXPECT(cudaErrorInvalidValue, mapBuffer(pointer, memory, 4000, 100));
  EXPECT(cudaErrorInvalidValue, mapBuffer(pointer, memory, 0, 0));

  const auto invalid = cudaErrorInvalidResourceHandle;
  EXPECT(invalid, cudaDestroyExternalMemory(nullptr));
  EXPECT(invalid, signal(reinterpret_cast<cudaExternalSemaphore_t>(memory), 0, nullptr));
  OK(cudaDestroyExternalMemory(memory));
  OK(cudaDestroyExternalSemaphore(semaphore));
  EXPECT(invalid, mapBuffer(pointer, memory, 0, 4));
  EXPECT(invalid, await(semaphore, 0, nullptr));
  EXPECT(invalid, cudaDestroyExternalSemaphore(semaphore));
}
