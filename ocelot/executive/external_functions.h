#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ocelot/executive/host_type.h"

/// The host's functions that kernels may call by name: one set for the process. Thread-safe.
namespace ocelot::executive {

struct HostSignature {
  std::optional<HostType> result;
  std::vector<HostType> parameters;
};

struct ExternalFunction {
  /// Absent if the declaration in the PTX has to say.
  std::optional<HostSignature> signature;
  /// Each value is in the low bytes of a word. A signed result is extended.
  std::function<uint64_t(const HostSignature& signature, const uint64_t* arguments)> call;
};

/// Throws `hydrazine::Error` if the name is taken, by another such function or by Ocelot.
void addExternalFunction(const std::string& name, ExternalFunction function);
/// Returns whether there was one. Calls that are under way go on.
bool removeExternalFunction(std::string_view name);
/// Null if there is none.
std::shared_ptr<const ExternalFunction> findExternalFunction(std::string_view name);

/// For a device that cannot call the host: throws `Status::NotSupported` if the module would.
void refuseExternalCalls(const ir::Module& module, std::string_view device);

}  // namespace ocelot::executive
