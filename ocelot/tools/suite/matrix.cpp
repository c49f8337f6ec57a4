#include "ocelot/tools/suite/matrix.h"

#include <fmt/format.h>

#include <algorithm>

#include "hydrazine/text.h"
#include "ocelot/runtime/configuration.h"

namespace ocelot::tools::suite {
namespace {

/// What `ocelot run --FLAG VALUE` would make of it.
runtime::Configuration tryFlag(std::string_view flag, std::string_view value) {
  const auto setting = std::ranges::find(runtime::settings(), flag, &runtime::Setting::flag);
  runtime::Configuration configuration;
  setting->apply(configuration, value, fmt::format("the {}", flag));
  return configuration;
}

std::string nameOf(runtime::DeviceKind kind) {
  if (kind == runtime::DeviceKind::Nvidia) return kNvidia;
  return kind == runtime::DeviceKind::Cpu ? kCpu : kEmulator;
}

std::string listOf(const checkers::Settings& settings) {
  std::vector<std::string_view> names;
  for (size_t i = 0; i < settings.checks.size(); ++i) {
    if (settings.checks[i]) {
      names.push_back(checkers::kCheckNames[i]);
    }
  }
  return fmt::to_string(fmt::join(names, ","));
}

template <typename T>
void addOnce(std::vector<T>& list, const T& item) {
  if (std::ranges::count(list, item) == 0) {
    list.push_back(item);
  }
}

}  // namespace

void Matrix::addDevices(std::string_view list) {
  for (const runtime::DeviceKind kind : tryFlag("device", list).devices) {
    addOnce(devices_, nameOf(kind));
  }
}

void Matrix::addChecks(std::string_view list) {
  std::string checks = hydrazine::lowerCase(list);
  std::erase(checks, ' ');
  if (checks == "none") {
    checks.clear();
  } else {
    tryFlag("check", checks);
  }
  addOnce(checks_, checks);
}

std::vector<Column> Matrix::columns(const Matrix& fallback) const {
  std::vector<std::string> devices = devices_.empty() ? fallback.devices_ : devices_;
  std::vector<std::string> checks = checks_.empty() ? fallback.checks_ : checks_;
  const runtime::Configuration configured = runtime::loadConfiguration([](std::string_view) {});
  if (devices.empty()) {
    devices = {nameOf(configured.devices.front())};
  }
  if (checks.empty()) {
    checks = {listOf(configured.checking)};
  }
  std::vector<Column> result;
  for (const std::string& list : checks) {
    for (const std::string& device : devices) {
      addOnce(result, {list.empty() || !devices_.empty() ? device : kEmulator, list});
    }
  }
  return result;
}

}  // namespace ocelot::tools::suite
