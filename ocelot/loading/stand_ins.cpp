#include "ocelot/loading/stand_ins.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include "hydrazine/error.h"

namespace ocelot::loading {

std::filesystem::path standInFolder() {
  static const char kAnchor = 0;
  Dl_info core{};
  dladdr(&kAnchor, &core);
  return std::filesystem::weakly_canonical(core.dli_fname).replace_filename("ocelot");
}

std::filesystem::path runtimeStandIn(int major) {
  if (major != 12 && major != 13) {
    throw hydrazine::Error("Ocelot has the runtimes of CUDA 12 and 13 only. Rebuild with either");
  }
  auto path = standInFolder() / fmt::format("libcudart.so.{}", major);
  if (!std::filesystem::exists(path)) {
    throw hydrazine::Error(fmt::format("{} is missing. Build Ocelot with the headers of CUDA {}",
                                       path.string(), major));
  }
  return path;
}

}  // namespace ocelot::loading
