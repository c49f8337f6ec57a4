#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ocelot/runtime/configuration.h"

/// From the text of a setting to its value. Everything here throws `hydrazine::Error`, which says
/// what is expected.
namespace ocelot::runtime {

bool parseSwitch(std::string_view text);
unsigned parseCount(std::string_view text, unsigned most);
/// Nothing for "auto", and for the classic file's -1.
std::optional<unsigned> parseCountOrAuto(std::string_view text, unsigned most);
/// Nothing for "auto".
std::optional<uint64_t> parseBytes(std::string_view text);
uint64_t parseCacheBytes(std::string_view text);
std::optional<double> parseTimeLimit(std::string_view text);
std::optional<uint64_t> parseSeed(std::string_view text);
double parseTolerance(std::string_view text);

std::string parsePath(std::string_view text);
std::vector<std::string> parsePaths(std::string_view text);
std::string parseNamePart(std::string_view text);

unsigned parseCapability(std::string_view text);
std::vector<DeviceKind> parseDevices(std::string_view text);
std::optional<DeviceKind> parseSecondDevice(std::string_view text);
bool parseOptimisation(std::string_view text);
cpu::SimdLevel parseSimdLevel(std::string_view text);
decltype(checkers::Settings::checks) parseChecks(std::string_view text);
/// Nothing for no kernel, and an empty text for all.
std::optional<std::string> parseKernelFilter(std::string_view text);
std::string parsePasses(std::string_view text);

}  // namespace ocelot::runtime
