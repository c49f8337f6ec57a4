// Reads configure.ocelot. The classic format is JSON with bare words and trailing commas, which is
// very nearly YAML's flow style, so one reader takes that, strict JSON and block YAML.

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "hydrazine/error.h"
#include "hydrazine/text.h"
#include "ocelot/runtime/configuration.h"
#include "ocelot/runtime/yaml_documents.h"
#include "ocelot/transforms/catalogue.h"
#include "trace-generators/metrics/metric.h"

namespace ocelot::runtime {
namespace {

using hydrazine::Error;

/// A key of the original Ocelot, or a group of them, that does nothing here.
struct ClassicKey {
  std::string_view key;
  /// Values, besides "false", that ask for what happens anyway, and so need no warning.
  std::vector<std::string_view> harmless;
};

const std::vector<ClassicKey>& classicKeys() {
  static const std::vector<ClassicKey> keys = {
      {"ocelot", {"ocelot"}},
      {"version"},
      {"cuda.implementation", {"cudaruntime"}},
      {"cuda.runtimeApiTrace"},
      {"executive.defaultDeviceID", {"0"}},
      {"executive.enableAMD"},
      {"executive.enableRemote"},
      {"executive.host"},
      {"executive.port"},
      {"executive.preferredISA"},
      {"executive.reconvergenceMechanism"},
      {"executive.required"},
      {"executive.warpSize", {"-1", "32"}},
      {"checkpoint.verify"},
      {"optimizations"},
      {"trace"},
  };
  return keys;
}

/// The settings that the keys of the classic `checkpoint` group stand for.
const std::map<std::string, std::string_view>& checkpointKeys() {
  static const std::map<std::string, std::string_view> keys = {
      {"checkpoint.path", "capture.folder"},
      {"checkpoint.prefix", "capture.prefix"},
      {"checkpoint.suffix", "capture.suffix"},
      {"checkpoint.kernelFilter", "capture.kernels"}};
  return keys;
}

/// Rewrites what loose JSON has and YAML lacks: `//` comments, and a value directly after its key's
/// colon, which YAML would read as one word.
std::string looseJsonToYaml(std::string_view text) {
  std::string result;
  bool inKey = false;
  char closer = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool startsWord = i == 0 || std::string_view(" \t\n{[,").find(text[i - 1]) != text.npos;
    const char letter = closer == 0 && startsWord && text.substr(i, 2) == "//" ? '#' : text[i];
    result += letter;
    if (closer != 0) {
      closer = letter == closer ? '\0' : closer;
    } else if (letter == '"' || letter == '#') {
      closer = letter == '"' ? '"' : '\n';
    } else if (letter == '{' || letter == ',') {
      inKey = true;
    } else if (letter == ':' && std::exchange(inKey, false)) {
      result += ' ';
    }
  }
  return result;
}

constexpr std::pair<std::string_view, DeviceKind> kDeviceSwitches[] = {
    {"executive.enableNVIDIA", DeviceKind::Nvidia},
    {"executive.enableLLVM", DeviceKind::Cpu},
    {"executive.enableEmulated", DeviceKind::Emulator}};

/// Every key that means something: those of the settings, and the classic ones.
std::vector<std::string> knownKeys() {
  std::vector<std::string> keys = {"checkpoint.enabled", "trace.memoryChecker",
                                   "trace.raceDetector"};
  for (const Setting& setting : settings()) keys.emplace_back(setting.key);
  for (const ClassicKey& classic : classicKeys()) keys.emplace_back(classic.key);
  for (const auto& [key, setting] : checkpointKeys()) keys.push_back(key);
  for (const auto& [key, kind] : kDeviceSwitches) keys.emplace_back(key);
  for (const generators::MetricKind* kind : generators::metricKinds()) {
    if (!kind->classicKey.empty())
      keys.push_back(fmt::format("trace.{}.enabled", kind->classicKey));
  }
  for (const transforms::CatalogueRow& row : transforms::catalogue()) {
    if (!row.classicKey.empty()) keys.push_back(fmt::format("optimizations.{}", row.classicKey));
  }
  return keys;
}

bool sameButForCase(std::string_view left, std::string_view right) {
  return hydrazine::lowerCase(left) == hydrazine::lowerCase(right);
}

/// The key, or as much of it as is known, in the letter case that it is known by.
std::string spelledAsKnown(std::string key) {
  static const std::vector<std::string> kKnownKeys = knownKeys();
  for (const std::string_view known : kKnownKeys) {
    const size_t length = std::min(key.size(), known.size());
    const auto endsWord = [&](std::string_view text) {
      return text.size() == length || text[length] == '.';
    };
    if (endsWord(key) && endsWord(known) &&
        sameButForCase(key.substr(0, length), known.substr(0, length))) {
      key.replace(0, length, known.substr(0, length));
    }
  }
  return key;
}

/// The value of a group's key `enabled`, or an undefined node.
YAML::Node switchOf(const YAML::Node& group) {
  for (const auto& entry : group) {
    if (sameButForCase(entry.first.Scalar(), "enabled")) return entry.second;
  }
  return YAML::Node(YAML::NodeType::Undefined);
}

class FileReader {
 public:
  FileReader(Configuration& configuration, std::string_view name, const WarningSink& warn)
      : configuration_(configuration), name_(name), warn_(warn) {}

  void read(const YAML::Node& root) {
    if (!root.IsMap() && !root.IsNull()) {
      throw Error(fmt::format("{}: expected keys and values", name_));
    }
    readGroup(root, "");
    applyCheckpoint();
    if (!switchedDevices_.empty() && !seen_.contains("executive.devices")) {
      applyDeviceSwitches();
    }
    applyPassSwitches();
    std::vector<std::string>& chosen = configuration_.tracing.generators;
    chosen.insert(chosen.end(), switchedGenerators_.begin(), switchedGenerators_.end());
    chosen = generators::parseMetricNames(fmt::to_string(fmt::join(chosen, ",")));
  }

 private:
  static constexpr size_t kMaxKeyLength = 256;

  void readGroup(const YAML::Node& group, const std::string& prefix) {
    for (const auto& entry : group) {
      const std::string key = spelledAsKnown(prefix + entry.first.Scalar());
      const std::string origin = fmt::format("{}:{}: {}", name_, entry.first.Mark().line + 1, key);
      // The length also ends a cycle of aliases.
      if (key.size() > kMaxKeyLength) {
        throw Error(origin + " is too long for a key");
      }
      const auto setting = std::ranges::find(settings(), key, &Setting::key);
      if (key == "trace.memoryChecker" || key == "trace.raceDetector") {
        readClassicChecker(key, entry.second, origin);
      } else if (setting != settings().end()) {
        readSetting(*setting, entry.second, origin);
      } else if (key == "checkpoint.enabled" || checkpointKeys().contains(key)) {
        checkpoint_[key] = {entry.second.Scalar(), origin};
      } else if (!entry.second.IsMap()) {
        readOther(key, hydrazine::lowerCase(entry.second.Scalar()), origin);
      } else if (!isSwitchedOff(entry.second)) {
        readGroup(entry.second, key + ".");
      }
    }
  }

  static bool isSwitchedOff(const YAML::Node& group) { return !switchOf(group).as<bool>(true); }

  void readSetting(const Setting& setting, const YAML::Node& value, const std::string& origin) {
    if (!seen_.insert(setting.key).second) {
      throw Error(origin + " is set twice");
    }
    if (value.IsNull()) {
      throw Error(origin + " has no value");
    }
    if (setting.key == "executive.devices" && value.IsSequence()) {
      setting.apply(configuration_, availableDevices(value, origin), origin);
      noteWhetherGpuIsOptional();
    } else if (setting.key == "executive.optimizationLevel" && isClassicLevel(value.Scalar())) {
      warn_(
          fmt::format("{}: the level {} is not supported, and is ignored", origin, value.Scalar()));
    } else {
      setting.apply(configuration_, textOf(value), origin);
    }
  }

  /// A list is read as on the command line, with commas.
  static std::string textOf(const YAML::Node& value) {
    if (!value.IsSequence()) {
      return value.IsScalar() ? value.Scalar() : YAML::Dump(value);
    }
    std::vector<std::string> items;
    for (const YAML::Node& item : value) {
      if (!item.IsNull()) {
        items.push_back(item.IsScalar() ? item.Scalar() : YAML::Dump(item));
      }
    }
    return fmt::to_string(fmt::join(items, ","));
  }

  /// The original's memory checker was on unless it was switched off, and its race detector off.
  void readClassicChecker(const std::string& key, const YAML::Node& group,
                          const std::string& origin) {
    using checkers::Check;
    const bool isMemory = key == "trace.memoryChecker";
    const std::string option = isMemory ? "checkInitialization" : "ignoreIrrelevantWrites";
    const auto read = [&](const YAML::Node& value, bool byDefault) {
      if (value && value.as<bool>(true) != value.as<bool>(false))
        throw Error(origin + ": expected true or false");
      return value ? value.as<bool>() : byDefault;
    };
    if (!read(group.IsMap() ? switchOf(group) : group, isMemory)) return;
    checkers::Settings& checking = configuration_.checking;
    checking.set(isMemory ? Check::Memory : Check::Race, true);
    if (!group.IsMap()) return;
    for (const auto& entry : group) {
      const std::string name = entry.first.Scalar();
      if (sameButForCase(name, option) && isMemory) {
        checking.set(Check::Init, read(entry.second, false) || checking.has(Check::Init));
      } else if (sameButForCase(name, option)) {
        checking.sameValueRaces = !read(entry.second, true);
      } else if (!sameButForCase(name, "enabled")) {
        warn_(fmt::format("{}.{} is an unknown key, and is ignored", origin, name));
      }
    }
  }

  /// The group counts only if it is switched on, and gives way to the `capture` keys.
  void applyCheckpoint() {
    const auto enabled = checkpoint_.extract("checkpoint.enabled");
    if (!enabled || !isOn(hydrazine::lowerCase(enabled.mapped().text), enabled.mapped().origin)) {
      return;
    }
    if (configuration_.capturing.folder.empty()) configuration_.capturing.folder = "captures";
    for (const auto& [key, value] : checkpoint_) {
      const Setting& setting =
          *std::ranges::find(settings(), checkpointKeys().at(key), &Setting::key);
      if (!value.text.empty() && !seen_.contains(setting.key)) {
        setting.apply(configuration_, value.text, value.origin);
      }
    }
  }

  static bool isClassicLevel(std::string_view level) {
    return level == "report" || level == "instrument" || level == "memcheck";
  }

  /// The classic list names every back end that may be used, whether or not it is there.
  std::string availableDevices(const YAML::Node& list, const std::string& origin) const {
    std::vector<std::string> available;
    std::vector<std::string> lacking;
    for (const YAML::Node& item : list) {
      const std::string name = hydrazine::lowerCase(item.Scalar());
      if (!item.IsNull()) {
        (name == "amd" || name == "remote" ? lacking : available).push_back(name);
      }
    }
    if (!available.empty() && !lacking.empty()) {
      warn_(fmt::format("{}: not supported, and left out: {}", origin, fmt::join(lacking, ", ")));
    }
    return fmt::to_string(fmt::join(available.empty() ? lacking : available, ","));
  }

  void noteWhetherGpuIsOptional() {
    const auto gpus = std::ranges::count(configuration_.devices, DeviceKind::Nvidia);
    configuration_.nvidiaIsOptional = gpus != 0 && gpus != std::ssize(configuration_.devices);
  }

  static bool isOn(const std::string& value, const std::string& origin) {
    if (value != "true" && value != "false") {
      throw Error(fmt::format("{} is '{}': expected true or false", origin, value));
    }
    return value == "true";
  }

  void readOther(const std::string& key, const std::string& value, const std::string& origin) {
    for (const auto& [name, kind] : kDeviceSwitches) {
      if (key == name) {
        switchedDevices_[kind] = isOn(value, origin);
        return;
      }
    }
    if (const generators::MetricKind* kind = classicGenerator(key)) {
      if (isOn(value, origin)) {
        switchedGenerators_.emplace_back(kind->name);
      }
      return;
    }
    if (const transforms::CatalogueRow* pass = classicPass(key)) {
      if (isOn(value, origin)) {
        switchedPasses_.insert(pass);
      }
      return;
    }
    const auto classic = std::ranges::find_if(classicKeys(), [&](const ClassicKey& candidate) {
      return key == candidate.key || key.starts_with(std::string(candidate.key) + ".");
    });
    if (classic == classicKeys().end()) {
      warn_(origin + " is an unknown key, and is ignored");
    } else if (value != "false" && std::ranges::count(classic->harmless, value) == 0) {
      warn_(origin + " is not supported, and is ignored");
    }
  }

  /// The one that `trace.branch` or `trace.branch.enabled` switches, for instance.
  static const generators::MetricKind* classicGenerator(const std::string& key) {
    for (const generators::MetricKind* kind : generators::metricKinds()) {
      const std::string own = "trace." + std::string(kind->classicKey);
      if (!kind->classicKey.empty() && (key == own || key == own + ".enabled")) {
        return kind;
      }
    }
    return nullptr;
  }

  /// The one that `optimizations.simplifyCFG` switches, for instance.
  static const transforms::CatalogueRow* classicPass(const std::string& key) {
    for (const transforms::CatalogueRow& row : transforms::catalogue()) {
      if (!row.classicKey.empty() && key == "optimizations." + std::string(row.classicKey)) {
        return &row;
      }
    }
    return nullptr;
  }

  /// They follow those of `optimizations.passes`.
  void applyPassSwitches() {
    std::string& list = configuration_.passes;
    for (const transforms::CatalogueRow* pass : switchedPasses_) {
      list.append(list.empty() ? "" : ",").append(pass->name);
    }
  }

  /// A CPU device is on unless it is switched off.
  void applyDeviceSwitches() {
    configuration_.devices.clear();
    for (const auto& [name, kind] : kDeviceSwitches) {
      if (switchedDevices_.emplace(kind, kind != DeviceKind::Nvidia).first->second) {
        configuration_.devices.push_back(kind);
      }
    }
    noteWhetherGpuIsOptional();
    if (configuration_.devices.empty()) {
      throw Error(fmt::format("{}: enableLLVM and enableEmulated leave no device", name_));
    }
  }

  struct Value {
    std::string text;
    std::string origin;
  };

  Configuration& configuration_;
  std::string_view name_;
  const WarningSink& warn_;
  std::set<std::string_view> seen_;
  std::map<DeviceKind, bool> switchedDevices_;
  std::vector<std::string> switchedGenerators_;
  /// In the order of the catalogue.
  std::set<const transforms::CatalogueRow*> switchedPasses_;
  std::map<std::string, Value> checkpoint_;
};

}  // namespace

void applyConfigurationFile(Configuration& configuration, std::string_view text,
                            std::string_view name, const WarningSink& warn) {
  const std::string yaml =
      isWideText(text) ? std::string(text) : looseJsonToYaml(withKnownLineEnds(text));
  for (const YAML::Node& root : loadYamlDocuments(yaml, name)) {
    FileReader(configuration, name, warn).read(root);
  }
}

}  // namespace ocelot::runtime
