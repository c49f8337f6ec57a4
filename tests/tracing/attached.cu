// A program that is linked with -locelot and adds trace generators of its own.
#include <cstdio>
#include <string>

#include "ocelot/api/ocelot.h"

namespace trace = ocelot::trace;

namespace kernels {
template <int Value>
__global__ void store(int* out) {
  *out = Value;
}
}  // namespace kernels

/// Notes each launch, and what its store's address holds before and after.
struct Witness : trace::TraceGenerator {
  void initialize(const trace::KernelLaunch& launch) override {
    code = launch.code;
    seen += " " + code->name();
  }
  void event(const trace::TraceEvent& event) override { look(event); }
  void postEvent(const trace::TraceEvent& event) override { look(event); }

  void look(const trace::TraceEvent& event) {
    for (const trace::MemoryRequest& request : event.requests) {
      seen += " " + std::to_string(*reinterpret_cast<int*>(request.addresses[0]));
    }
  }

  std::shared_ptr<const trace::KernelCode> code;
  std::string seen;
};

int main() {
  Witness once, always;
  ocelot::addTraceGenerator(always, true);
  int* out;
  cudaMalloc(&out, sizeof *out);
  cudaMemset(out, 0, sizeof *out);
  kernels::store<1><<<1, 1>>>(out);
  ocelot::addTraceGenerator(once);
  cudaMemsetAsync(out, 0, sizeof *out);
  kernels::store<2><<<1, 1>>>(out);
  kernels::store<3><<<1, 1>>>(out);
  ocelot::removeTraceGenerator(always);
  kernels::store<4><<<1, 1>>>(out);
  ocelot::addTraceGenerator(once);
  ocelot::clearTraceGenerators();
  kernels::store<5><<<1, 1>>>(out);
  const cudaError_t status = cudaDeviceReset();
  std::printf("once:%s\nalways:%s\nkept: %s\n", once.seen.c_str(), always.seen.c_str(),
              once.code->symbol().c_str());
  return status;
}
