// The workloads' device, on OpenCL. The kernels of the program PATH are in PATH.cl.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <stdexcept>
#include <string>

#include "bench/peers/cuda_in_cpp.h"
#include "tests/suites/harness/device.h"

namespace ocelot::bench {
namespace {

struct OpenCl {
  cl::Context context{CL_DEVICE_TYPE_CPU};
  cl::CommandQueue queue{context};
  /// Built at the first launch, as Ocelot's kernels are.
  cl::Program program;
  std::map<std::string, cl::Kernel, std::less<>> kernels;
  std::map<std::string, cl::Buffer> constants;
};

OpenCl& openCl() {
  // Never destroyed, since the implementation may be unloaded first.
  static auto* const state = new OpenCl;
  return *state;
}

cl::Program build() {
  const auto path = std::filesystem::read_symlink("/proc/self/exe").concat(".cl");
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  cl::Program program(openCl().context, std::string(std::istreambuf_iterator<char>(file), {}));
  try {
    // For pointers into any address space, which functions take in CUDA.
    program.build("-cl-std=CL3.0");
  } catch (const cl::BuildError& error) {
    throw std::runtime_error(error.getBuildLog().at(0).second);
  }
  return program;
}

cl::Kernel& kernelNamed(const char* name) {
  OpenCl& state = openCl();
  if (const auto found = state.kernels.find(name); found != state.kernels.end()) {
    return found->second;
  }
  if (!state.program()) state.program = build();
  return state.kernels.emplace(name, cl::Kernel(state.program, name)).first->second;
}

cl::Buffer bufferAt(const void* handle) {
  return cl::Buffer(static_cast<cl_mem>(const_cast<void*>(handle)), /*retainObject=*/true);
}

/// A handle that outlives `memory`.
cl_mem retained(const cl::Memory& memory) {
  clRetainMemObject(memory());
  return memory();
}

}  // namespace

void enqueue(const char* kernel, dim3 grid, dim3 block, std::initializer_list<Argument> arguments) {
  cl::Kernel& function = kernelNamed(kernel);
  cl_uint index = 0;
  for (const Argument& argument : arguments) {
    function.setArg(index++, argument.bytes, argument.value);
  }
  for (const auto& [name, buffer] : openCl().constants) function.setArg(index++, buffer);
  const cl::NDRange threads(size_t{grid.x} * block.x, size_t{grid.y} * block.y,
                            size_t{grid.z} * block.z);
  openCl().queue.enqueueNDRangeKernel(function, cl::NullRange, threads,
                                      {block.x, block.y, block.z});
}

void setConstant(const char* symbol, const void* values, size_t bytes) {
  cl::Buffer& buffer = openCl().constants[symbol];
  if (!buffer()) buffer = cl::Buffer(openCl().context, CL_MEM_READ_ONLY, bytes);
  workloads::device::upload(buffer(), values, bytes);
}

}  // namespace ocelot::bench

namespace ocelot::workloads::device {

using bench::bufferAt;
using bench::openCl;
using bench::retained;

void open() { openCl(); }

void* allocate(size_t bytes) {
  return retained(cl::Buffer(openCl().context, CL_MEM_READ_WRITE, bytes));
}

void release(void* memory) { clReleaseMemObject(static_cast<cl_mem>(memory)); }

void upload(void* to, const void* from, size_t bytes) {
  openCl().queue.enqueueWriteBuffer(bufferAt(to), CL_TRUE, 0, bytes, from);
}

void download(void* to, const void* from, size_t bytes) {
  openCl().queue.enqueueReadBuffer(bufferAt(from), CL_TRUE, 0, bytes, to);
}

void copy(void* to, const void* from, size_t bytes) {
  openCl().queue.enqueueCopyBuffer(bufferAt(from), bufferAt(to), 0, 0, bytes);
}

void clear(void* memory, size_t bytes) {
  openCl().queue.enqueueFillBuffer(bufferAt(memory), cl_uchar{0}, 0, bytes);
}

void synchronize() { openCl().queue.finish(); }

Texture makeTexture(const float* texels, int width, int height) {
  const cl::Image2D image(openCl().context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                          {CL_R, CL_FLOAT}, width, height, 0, const_cast<float*>(texels));
  return reinterpret_cast<Texture>(retained(image));
}

void destroyTexture(Texture texture) { release(reinterpret_cast<void*>(texture)); }

}  // namespace ocelot::workloads::device
