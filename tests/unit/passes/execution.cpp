#include "tests/unit/passes/execution.h"

#include <cstring>
#include <stdexcept>

#include "ocelot/devices/emulator/emulator.h"
#include "ocelot/executive/device_services.h"
#include "ocelot/executive/grid_runner.h"
#include "ocelot/executive/loaded_module.h"

namespace ocelot::test {
namespace {

/// A device whose only memory is the results.
struct Device : executive::DeviceServices, executive::VariableAllocator {
  executive::AccessibleRange accessibleRange(uint64_t) const override {
    return {reinterpret_cast<uint64_t>(results.data()), sizeof results};
  }
  executive::DeviceHeap& heap() override { throw std::logic_error("no heap"); }
  executive::PrintfBuffer& printfBuffer() override { throw std::logic_error("no printf"); }
  const executive::TextureTable& textures() const override {
    throw std::logic_error("no textures");
  }
  uint64_t allocate(Kind, uint64_t, uint32_t, std::string_view) override {
    throw std::logic_error("no variables");
  }
  void release(Kind, uint64_t) noexcept override {}

  Results results = {};
};

}  // namespace

Results runKernel(const ir::Module& module, bool optimise) {
  Device device;
  const executive::LoadedModule loaded(std::make_shared<ir::Module>(module), device);
  executive::Launch launch{
      .kernel = loaded.findKernel("k"), .block = {kThreads}, .services = &device};
  const uint32_t* out = device.results.data();
  launch.parameters.resize(sizeof out);
  std::memcpy(launch.parameters.data(), &out, sizeof out);
  executive::GridRunner({}).run(*emulator::createEngine({.optimise = optimise}), launch);
  return device.results;
}

}  // namespace ocelot::test
