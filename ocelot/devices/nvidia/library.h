#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "ocelot/devices/nvidia/gpu_device.h"

namespace ocelot::nvidia {

/// Code that the driver holds for all contexts, which then share its managed variables.
class Library {
 public:
  /// Compiles the printed module. `image` is what it came from, or null.
  Library(GpuDevice& device, std::shared_ptr<const ir::Module> source, const void* image);
  /// Passes an image on untouched.
  Library(GpuDevice& device, const void* image);
  Library(const Library&) = delete;
  ~Library();

  /// Null for machine code.
  const ir::Module* source() const { return source_.get(); }
  /// The names of its variables, and perhaps of some things that are none.
  const std::vector<std::string>& variableNames() const { return variableNames_; }
  /// In the current context, which is the device's.
  CUmodule moduleIn(const GpuDevice& device) const;

 private:
  void load(const GpuDevice& device, const void* code);
  void link(const GpuDevice& device, std::string ptx, const void* image);
  void check(const GpuDevice& device, CUresult result) const;

  std::shared_ptr<const ir::Module> source_;
  std::vector<std::string> variableNames_;
  CUlibrary handle_ = nullptr;
  /// The driver compiles when a context first needs the code, and uses these then.
  std::array<char, 2048> log_ = {};
  std::vector<CUjit_option> options_ = {CU_JIT_ERROR_LOG_BUFFER,
                                        CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::vector<void*> values_ = {log_.data(), reinterpret_cast<void*>(log_.size() - 1)};
};

}  // namespace ocelot::nvidia
