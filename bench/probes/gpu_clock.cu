// Preloaded by gpu.py. At each SIGUSR1 it prints the seconds that the GPU has spent in the
// process's kernels since the one before, by the GPU's own time stamps. It does nothing until the
// first.

#include <cupti.h>
#include <semaphore.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace {

constexpr size_t kBufferBytes = size_t{1} << 20;

sem_t requests;
std::atomic<uint64_t> nanoseconds = 0;

void giveBuffer(uint8_t** buffer, size_t* bytes, size_t* mostRecords) {
  *buffer = static_cast<uint8_t*>(std::malloc(kBufferBytes));
  *bytes = kBufferBytes;
  *mostRecords = 0;
}

void takeBuffer(CUcontext, uint32_t, uint8_t* buffer, size_t, size_t validBytes) {
  for (CUpti_Activity* record = nullptr;
       cuptiActivityGetNextRecord(buffer, validBytes, &record) == CUPTI_SUCCESS;) {
    if (record->kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) continue;
    const auto* kernel = reinterpret_cast<const CUpti_ActivityKernel9*>(record);
    nanoseconds += kernel->end - kernel->start;
  }
  std::free(buffer);
}

void serve() {
  for (bool started = false;; started = true) {
    while (sem_wait(&requests) != 0) continue;
    if (!started && (cuptiActivityRegisterCallbacks(giveBuffer, takeBuffer) != CUPTI_SUCCESS ||
                     cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) != CUPTI_SUCCESS)) {
      std::fputs("gpu_clock: CUPTI does not start\n", stderr);
      std::_Exit(1);
    }
    cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    dprintf(1, "%.9f\n", 1e-9 * static_cast<double>(nanoseconds.exchange(0)));
  }
}

[[gnu::constructor]] void start() {
  sem_init(&requests, 0, 0);
  std::signal(SIGUSR1, [](int) { sem_post(&requests); });
  std::thread(serve).detach();
}

}  // namespace
