#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <fstream>
#include <iterator>
#include <stdexcept>

#include "bench/backend.h"

namespace ocelot::bench {
namespace {

cl::Program compile(const cl::Context& context) {
  std::ifstream file(OCELOT_SOURCE_DIR "/bench/kernels.cl");
  cl::Program program(context, std::string(std::istreambuf_iterator<char>(file), {}));
  try {
    program.build("-I " OCELOT_SOURCE_DIR);
  } catch (const cl::BuildError& error) {
    throw std::runtime_error(error.getBuildLog().at(0).second);
  }
  return program;
}

class OpenClLauncher final : public Launcher {
 public:
  OpenClLauncher(const std::string& kernel, const Workload& workload)
      : kernel_(compile(context_), kernel.c_str()),
        global_(size_t{workload.grid.x} * workload.block.x,
                size_t{workload.grid.y} * workload.block.y),
        local_(workload.block.x, workload.block.y) {
    cl_uint index = 0;
    for (const Argument& argument : workload.arguments) {
      std::visit([&](const auto& value) { kernel_.setArg(index++, place(value)); }, argument);
    }
  }

  void run() override {
    queue_.enqueueNDRangeKernel(kernel_, cl::NullRange, global_, local_);
    queue_.finish();
  }

  void readOutput(std::span<std::byte> output) override {
    queue_.enqueueReadBuffer(buffers_.front(), CL_TRUE, 0, output.size(), output.data());
  }

 private:
  template <typename Scalar>
  Scalar place(Scalar value) {
    return value;
  }

  cl::Buffer place(const Bytes& contents) {
    const cl::Buffer& buffer = buffers_.emplace_back(context_, CL_MEM_READ_WRITE, contents.size());
    queue_.enqueueWriteBuffer(buffer, CL_TRUE, 0, contents.size(), contents.data());
    return buffer;
  }

  cl::Context context_{CL_DEVICE_TYPE_CPU};
  cl::CommandQueue queue_{context_};
  cl::Kernel kernel_;
  cl::NDRange global_;
  cl::NDRange local_;
  std::vector<cl::Buffer> buffers_;
};

}  // namespace

std::unique_ptr<Launcher> prepare(const std::string& kernel, const Workload& workload) {
  return std::make_unique<OpenClLauncher>(kernel, workload);
}

}  // namespace ocelot::bench
