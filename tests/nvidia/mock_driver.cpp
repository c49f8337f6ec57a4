// A MOCK of NVIDIA's driver, so that the nvidia device's own code runs where there is no GPU. It is
// a second copy of Ocelot, on the emulator, in a namespace of its own. It says nothing about how a
// real driver behaves.

#include <cudaTypedefs.h>
#include <dlfcn.h>
#include <pthread.h>

#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

template <typename Pointer>
Pointer symbolOf(void* library, const char* name) {
  return reinterpret_cast<Pointer>(dlsym(library, name));
}

void* loadSecondCopy() {
  void* library = dlmopen(LM_ID_NEWLM, OCELOT_STAND_IN, RTLD_NOW);
  if (!library) {
    std::fprintf(stderr, "mock driver: %s\n", dlerror());
    std::abort();
  }
  // The copy has its own libc, and so can have its own settings.
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  static const std::string kVisible =
      std::string("CUDA_VISIBLE_DEVICES=") + (visible ? visible : "0");
  static const char* environment[] = {"OCELOT_DEVICE=emulator", "OCELOT_CONFIG=/dev/null",
                                      "OCELOT_DEVICE_COUNT=2", kVisible.c_str(), nullptr};
  *symbolOf<const char***>(library, "environ") = environment;
  // Both copies of libc number their keys from 0, and keep the values in the same place.
  for (int i = 0; i < 16; ++i) {
    pthread_key_t key = 0;
    symbolOf<decltype(&pthread_key_create)>(library, "pthread_key_create")(&key, nullptr);
  }
  return library;
}

}  // namespace

extern "C" CUresult cuGetProcAddress_v2(const char* symbol, void** pfn, int cudaVersion,
                                        cuuint64_t flags,
                                        CUdriverProcAddressQueryResult* symbolStatus) {
  static const auto kLookUp =
      symbolOf<PFN_cuGetProcAddress_v12000>(loadSecondCopy(), "cuGetProcAddress_v2");
  return kLookUp(symbol, pfn, cudaVersion, flags, symbolStatus);
}
