// The linker. What it calls a cubin is PTX text, which every loading function takes.

#include <mutex>
#include "ocelot/cuda/driver/api.h"
#include "ocelot/cuda/driver/jit_options.h"
#include "ocelot/ir/printer.h"
#include "ocelot/runtime/images.h"

using namespace ocelot::cuda;
using namespace ocelot::runtime;

namespace {

struct LinkState final : Object {
  explicit LinkState(const JitOptions& jitOptions) : options(jitOptions) {}

  JitOptions options;
  std::mutex mutex;
  std::vector<ocelot::ir::Module> inputs;
  std::string output;
};

CUresult addInput(CUlinkState handle, CUjitInputType type, const char* name,
                  const std::function<ocelot::ir::Module()>& read) {
  return driverCall([&] {
    const auto state = objectOf<LinkState>(handle);
    require(static_cast<unsigned>(type) < CU_JIT_NUM_INPUT_TYPES);
    // The devices have their own device runtime.
    if (type == CU_JIT_INPUT_LIBRARY && std::string_view(name).ends_with("libcudadevrt.a")) {
      return;
    }
    if (type > CU_JIT_INPUT_FATBINARY) {
      fail(reportUnsupported("linking a host object, an archive or NVVM IR"));
    }
    const std::lock_guard lock(state->mutex);
    state->options.run([&] { state->inputs.push_back(read()); });
  });
}

}  // namespace

extern "C" {

CUresult cuLinkCreate_v2(unsigned count, CUjit_option* options, void** values, CUlinkState* state) {
  return driverCall([&] {
    const auto context = usableContext();
    CUlinkState& result = deref(state);
    store(result,
          publish(std::make_shared<LinkState>(JitOptions(count, options, values)), context.get()));
  });
}

/// The options of one input can only steer ptxas.
CUresult cuLinkAddData_v2(CUlinkState state, CUjitInputType type, void* data, size_t bytes,
                          const char* name, unsigned /*count*/, CUjit_option* /*options*/,
                          void** /*values*/) {
  name = name ? name : "<ptx>";
  return addInput(state, type, name, [&] {
    require(data && bytes != 0);
    return readImage({static_cast<const char*>(data), bytes}, name);
  });
}

CUresult cuLinkAddFile_v2(CUlinkState state, CUjitInputType type, const char* path,
                          unsigned /*count*/, CUjit_option* /*options*/, void** /*values*/) {
  return path ? addInput(state, type, path, [&] { return readImageFile(path); })
              : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuLinkComplete(CUlinkState handle, void** image, size_t* bytes) {
  return driverCall([&] {
    const auto state = objectOf<LinkState>(handle);
    const std::lock_guard lock(state->mutex);
    require(image && !state->inputs.empty());
    state->options.run([&] {
      const ocelot::ir::Module linked = linkModules(state->inputs);
      checkCallsResolve(linked);
      state->output = ocelot::ir::print(linked);
    });
    *image = state->output.data();
    if (bytes) {
      *bytes = state->output.size() + 1;
    }
  });
}

CUresult cuLinkDestroy(CUlinkState state) {
  return driverCall([&] { withdraw(*objectOf<LinkState>(state)); });
}

}  // extern "C"
