#include "ocelot/runtime/setting_values.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <initializer_list>
#include <utility>

#include "hydrazine/error.h"
#include "hydrazine/text.h"
#include "ocelot/runtime/load_passes.h"

namespace ocelot::runtime {
namespace {

using hydrazine::Error;

template <typename T>
using Names = std::initializer_list<std::pair<std::string_view, T>>;

template <typename T>
T parseName(std::string_view text, Names<T> names, const char* expected) {
  const std::string word = hydrazine::lowerCase(hydrazine::trim(text));
  for (const auto& [name, value] : names) {
    if (word == name) {
      return value;
    }
  }
  throw Error(fmt::format("expected {}", expected));
}

uint64_t parseSize(std::string_view text, double least, const char* expected) {
  double number = 0;
  const char* end = std::from_chars(text.begin(), text.end(), number).ptr;
  const int shift = parseName<int>({end, text.end()},
                                   {{"", 0},
                                    {"k", 10},
                                    {"kb", 10},
                                    {"kib", 10},
                                    {"m", 20},  //
                                    {"mb", 20},
                                    {"mib", 20},
                                    {"g", 30},
                                    {"gb", 30},
                                    {"gib", 30}},
                                   expected);
  const double bytes = number * (1 << shift);
  if (!(bytes >= least && bytes <= 0x1p39)) {
    throw Error(fmt::format("expected {}", expected));
  }
  return static_cast<uint64_t>(bytes);
}

}  // namespace

bool parseSwitch(std::string_view text) {
  return parseName<bool>(text,
                         {{"true", true},
                          {"on", true},
                          {"yes", true},
                          {"1", true},  //
                          {"false", false},
                          {"off", false},
                          {"no", false},
                          {"0", false}},
                         "true or false");
}

unsigned parseCount(std::string_view text, unsigned most) {
  unsigned value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end() || value < 1 || value > most) {
    throw Error(fmt::format("expected a whole number from 1 to {}", most));
  }
  return value;
}

std::optional<unsigned> parseCountOrAuto(std::string_view text, unsigned most) {
  return text == "auto" || text == "-1" ? std::nullopt : std::optional(parseCount(text, most));
}

std::optional<uint64_t> parseBytes(std::string_view text) {
  if (text == "auto") {
    return std::nullopt;
  }
  return parseSize(text, 0x1p20, "a size from 1M to 512G, such as 512M or 8G");
}

uint64_t parseCacheBytes(std::string_view text) {
  return parseSize(text, 32, "a size such as 8192, 256K or 50M");
}

std::vector<std::string> parsePaths(std::string_view text) {
  std::vector<std::string> paths;
  for (const std::string_view path : hydrazine::split(text, ',')) {
    if (!hydrazine::trim(path).empty()) {
      paths.emplace_back(hydrazine::trim(path));
    }
  }
  return paths;
}

std::string parsePath(std::string_view text) {
  if (text.empty()) {
    throw Error("expected a path");
  }
  return std::string(text);
}

unsigned parseCapability(std::string_view text) {
  return parseName<unsigned>(text,
                             {{"5.0", 50},
                              {"5.2", 52},
                              {"6.0", 60},
                              {"6.1", 61},
                              {"7.0", 70},
                              {"7.5", 75},  //
                              {"8.0", 80},
                              {"8.6", 86},
                              {"8.9", 89},
                              {"9.0", 90},
                              {"10.0", 100},
                              {"12.0", 120}},
                             "5.0, 5.2, 6.0, 6.1, 7.0, 7.5, 8.0, 8.6, 8.9, 9.0, 10.0 or 12.0");
}

std::vector<DeviceKind> parseDevices(std::string_view text) {
  std::vector<DeviceKind> kinds;
  for (const std::string_view name : hydrazine::split(text, ',')) {
    kinds.push_back(parseName<DeviceKind>(name,
                                          {{"cpu", DeviceKind::Cpu},
                                           {"llvm", DeviceKind::Cpu},
                                           {"emulator", DeviceKind::Emulator},
                                           {"emulated", DeviceKind::Emulator},
                                           {"nvidia", DeviceKind::Nvidia}},
                                          "cpu, emulator or nvidia"));
  }
  return kinds;
}

bool parseOptimisation(std::string_view text) {
  return parseName<bool>(text,
                         {{"none", false},
                          {"debug", false},
                          {"basic", true},  //
                          {"aggressive", true},
                          {"space", true},
                          {"full", true}},
                         "none or full");
}

cpu::SimdLevel parseSimdLevel(std::string_view text) {
  using enum cpu::SimdLevel;
  return parseName<cpu::SimdLevel>(
      text, {{"native", Native}, {"sse4", Sse4}, {"avx2", Avx2}, {"avx512", Avx512}},
      "native, sse4, avx2 or avx512");
}

decltype(checkers::Settings::checks) parseChecks(std::string_view text) {
  decltype(checkers::Settings::checks) checks = {};
  for (const std::string_view word : hydrazine::split(text, ',')) {
    const std::string name = hydrazine::lowerCase(hydrazine::trim(word));
    const auto* known = std::ranges::find(checkers::kCheckNames, name);
    if (name == "all") {
      checks.fill(true);
    } else if (known != checkers::kCheckNames.end()) {
      checks[known - checkers::kCheckNames.begin()] = true;
    } else if (name != "none") {
      throw Error("expected all, none or a list of memory, race, init, sync and leak");
    }
  }
  return checks;
}

std::optional<double> parseTimeLimit(std::string_view text) {
  constexpr double kMostSeconds = 1e6;
  if (hydrazine::lowerCase(text) == "none") return std::nullopt;
  double seconds = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), seconds);
  const std::string_view unit = hydrazine::trim({end, text.end()});
  if (error != std::errc{} || !(unit.empty() || unit == "s") ||
      !(seconds > 0 && seconds <= kMostSeconds)) {
    throw Error("expected seconds above 0 and up to a million, such as 30 or 0.5, or none");
  }
  return seconds;
}

std::optional<uint64_t> parseSeed(std::string_view text) {
  if (text == "none") return std::nullopt;
  uint64_t seed = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), seed);
  if (error != std::errc{} || end != text.end()) throw Error("expected a whole number, or none");
  return seed;
}

std::optional<std::string> parseKernelFilter(std::string_view text) {
  const auto isAmong =
      [word = hydrazine::lowerCase(text)](std::initializer_list<std::string_view> words) {
        return std::ranges::find(words, word) != words.end();
      };
  if (isAmong({"none", "false", "off", "no", "0", ""})) return std::nullopt;
  return std::string(isAmong({"all", "true", "on", "yes", "1"}) ? "" : text);
}

std::string parsePasses(std::string_view text) {
  passesNamed(text);  // Throws if the list is bad.
  return hydrazine::lowerCase(text) == "none" ? "" : std::string(text);
}

std::optional<DeviceKind> parseSecondDevice(std::string_view text) {
  if (text == "none") return std::nullopt;
  const std::vector<DeviceKind> kinds = parseDevices(text);
  if (kinds.size() != 1) throw Error("expected one device");
  return kinds.front();
}

double parseTolerance(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end() || !(value >= 0 && value < 1e300)) {
    throw Error("expected a number that is not negative, such as 1e-5");
  }
  return value;
}

std::string parseNamePart(std::string_view text) {
  if (text.find('/') != text.npos) throw Error("expected a part of a file's name, without a slash");
  return std::string(text);
}

}  // namespace ocelot::runtime
