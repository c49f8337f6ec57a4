#include <deque>
#include <map>
#include <stdexcept>

#include "bench/backend.h"
#include "bench/kernels.cl"

namespace ocelot::bench {
namespace {

#define NAMED(kernel) {#kernel, reinterpret_cast<const void*>(kernel)}
const std::map<std::string, const void*> kKernels = {
    NAMED(saxpy),    NAMED(grid_stride), NAMED(sgemm_naive), NAMED(sgemm_tiled),
    NAMED(stencil),  NAMED(reduction),   NAMED(scan),        NAMED(black_scholes),
    NAMED(nbody),    NAMED(mandelbrot),  NAMED(spmv),        NAMED(histogram),
    NAMED(transpose)};

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

class CudaLauncher final : public Launcher {
 public:
  CudaLauncher(const std::string& kernel, const Workload& workload)
      : kernel_(kKernels.at(kernel)),
        grid_(workload.grid.x, workload.grid.y),
        block_(workload.block.x, workload.block.y) {
    for (const Argument& argument : workload.arguments) {
      arguments_.push_back(std::visit([&](const auto& value) { return place(value); }, argument));
    }
  }

  ~CudaLauncher() override {
    for (void* buffer : buffers_) cudaFree(buffer);
  }

  void run() override {
    check(cudaLaunchKernel(kernel_, grid_, block_, arguments_.data()));
    check(cudaDeviceSynchronize());
  }

  void readOutput(std::span<std::byte> output) override {
    check(cudaMemcpy(output.data(), buffers_.front(), output.size(), cudaMemcpyDeviceToHost));
  }

 private:
  template <typename Scalar>
  void* place(const Scalar& value) {
    return const_cast<Scalar*>(&value);
  }

  void* place(const Bytes& contents) {
    void*& buffer = buffers_.emplace_back();
    check(cudaMalloc(&buffer, contents.size()));
    check(cudaMemcpy(buffer, contents.data(), contents.size(), cudaMemcpyHostToDevice));
    return &buffer;
  }

  const void* kernel_;
  dim3 grid_;
  dim3 block_;
  std::deque<void*> buffers_;
  std::vector<void*> arguments_;
};

}  // namespace

std::unique_ptr<Launcher> prepare(const std::string& kernel, const Workload& workload) {
  return std::make_unique<CudaLauncher>(kernel, workload);
}

}  // namespace ocelot::bench
