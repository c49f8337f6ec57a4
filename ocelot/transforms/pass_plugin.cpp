#include "ocelot/transforms/pass_plugin.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <filesystem>
#include <memory>

#include "hydrazine/error.h"
#include "ocelot/transforms/user_pass.h"

namespace ocelot::transforms {

using hydrazine::Error;

std::function<void(ir::Module&)> loadPassPlugin(const std::string& path) {
  // A name without a slash would be looked for among the system's libraries.
  void* library = dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw Error(fmt::format("cannot load a pass: {}", dlerror()));
  const auto version = reinterpret_cast<uint32_t (*)()>(dlsym(library, "ocelot_pass_version"));
  const auto create = reinterpret_cast<PTXPass* (*)()>(dlsym(library, "ocelot_pass"));
  if (version == nullptr || create == nullptr) {
    throw Error(path + " holds no pass: its source must use OCELOT_PASS_PLUGIN(Pass)");
  }
  if (version() != kPassPluginVersion) {
    throw Error(fmt::format("{} is a pass of version {}, not {}; compile it again for this Ocelot",
                            path, version(), kPassPluginVersion));
  }
  return [create](ir::Module& module) { runPass(*std::unique_ptr<PTXPass>(create()), module); };
}

}  // namespace ocelot::transforms
