#include "ocelot/tools/suite/manifest.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "hydrazine/error.h"
#include "ocelot/tools/suite/case_keys.h"

namespace ocelot::tools::suite {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kVersion = "1";
constexpr std::string_view kTopKeys[] = {"version", "folders",  "variables",
                                         "matrix",  "defaults", "cases"};
constexpr std::string_view kMatrixKeys[] = {"devices", "checks"};
constexpr std::string_view kChecked = "checked";
constexpr std::string_view kConditions[] = {kCpu, kEmulator, kNvidia, kChecked};
constexpr std::string_view kBuiltIn[] = {"here", "prefix", "name", "device", "scratch"};

/// The keys of the table, those that merge, and `more`.
std::vector<std::string_view> layerKeys(std::vector<std::string_view> more) {
  for (const CaseKey& key : caseKeys()) {
    more.push_back(key.name);
  }
  more.insert(more.end(), {"variables", "environment"});
  return more;
}

std::vector<Field> entriesUnder(const Field& parent, std::string_view key) {
  const std::optional<Field> field = parent.find(key);
  return field && !field->isNull() ? field->entries() : std::vector<Field>();
}

bool isMadeOf(std::string_view word, std::string_view punctuation) {
  return !word.empty() && std::ranges::all_of(word, [&](unsigned char letter) {
    return std::isalnum(letter) || punctuation.find(letter) != punctuation.npos;
  });
}

/// Adds a case or the defaults, and then those parts of its `when` that hold.
void addLayers(std::vector<Field>& layers, const Field& layer, const Column& column) {
  layers.push_back(layer);
  const std::vector<Field> conditions = entriesUnder(layer, "when");
  for (const std::string_view name : {std::string_view(column.device), kChecked}) {
    const auto found = std::ranges::find(conditions, name, &Field::key);
    if (found != conditions.end() && (name != kChecked || !column.checks.empty())) {
      layers.push_back(*found);
    }
  }
}

/// A shell leaves the `~` in `--set NAME=~/folder` alone unless it is bash.
fs::path withHomeFolder(const std::string& path) {
  const char* home = std::getenv("HOME");
  return home && (path == "~" || path.starts_with("~/")) ? home + path.substr(1) : path;
}

}  // namespace

Manifest::Manifest(const std::string& path, const Assignments& assignments)
    : root_(Field::load(path)), home_(fs::canonical(fs::absolute(path).parent_path())) {
  root_.requireVersion(kVersion);
  root_.allowKeys(kTopKeys);
  if (const auto matrix = root_.find("matrix")) {
    readMatrix(*matrix);
  }
  variables_.set("here", home_);
  variables_.set("prefix", fs::read_symlink("/proc/self/exe").parent_path().parent_path());
  for (const Field& variable : entriesUnder(root_, "variables")) {
    declare(variable);
    variables_.define(variable);
  }
  const std::vector<Field> folders = entriesUnder(root_, "folders");
  for (const Field& folder : folders) {
    declare(folder);
  }
  readCases();
  for (const auto& [name, value] : assignments) {
    if (std::ranges::count(declared_, name) == 0) {
      throw hydrazine::Error(fmt::format("--set: {} has no folder or variable '{}'", path, name));
    }
    variables_.set(name, value);
  }
  for (const Field& folder : folders) {
    setFolder(folder, assignments);
  }
}

void Manifest::readMatrix(const Field& matrix) {
  matrix.allowKeys(kMatrixKeys);
  for (const Field& entry : matrix.entries()) {
    for (const Field& item : entry.items()) {
      const std::string text = item.text();
      item.locate(
          [&] { entry.key() == "devices" ? matrix_.addDevices(text) : matrix_.addChecks(text); });
    }
  }
}

void Manifest::readCases() {
  defaults_ = root_.find("defaults");
  if (defaults_) {
    defaults_->allowKeys(layerKeys({"when"}));
    checkLayer(*defaults_);
  }
  cases_ = root_.require("cases").items();
  if (cases_.empty()) {
    root_.require("cases").fail("the list is empty");
  }
  std::set<std::string> names;
  for (const Field& entry : cases_) {
    entry.allowKeys(layerKeys({"name", "when"}));
    const Field name = entry.require("name");
    if (!isMadeOf(name.text(), "_.+-/")) {
      name.fail(fmt::format("expected letters, digits and _ . + - /, not '{}'", name.text()));
    }
    if (!names.insert(name.text()).second) {
      name.fail(fmt::format("an earlier case is also named '{}'", name.text()));
    }
    checkLayer(entry);
  }
}

void Manifest::declare(const Field& variable) {
  if (!isMadeOf(variable.key(), "_-")) {
    variable.fail("a variable's name is made of letters, digits, _ and -");
  }
  if (std::ranges::count(kBuiltIn, variable.key()) != 0) {
    variable.fail("this variable is built in");
  }
  declared_.push_back(variable.key());
}

void Manifest::checkLayer(const Field& layer) {
  for (const Field& variable : entriesUnder(layer, "variables")) {
    declare(variable);
  }
  for (const Field& variable : entriesUnder(layer, "environment")) {
    if (!isMadeOf(variable.key(), "_.-")) {
      variable.fail("this is not the name of an environment variable");
    }
  }
  if (const auto when = layer.find("when")) {
    when->allowKeys(kConditions);
    std::vector<std::string_view> keys = layerKeys({});
    std::erase(keys, "tags");
    for (const Field& condition : when->entries()) {
      condition.allowKeys(keys);
      checkLayer(condition);
    }
  }
}

void Manifest::setFolder(const Field& folder, const Assignments& assignments) {
  const auto given = assignments.find(folder.key());
  const std::string advice = fmt::format("name it with --set {}=FOLDER", folder.key());
  if (given == assignments.end() && folder.isNull()) {
    folder.fail("this folder has no default; " + advice);
  }
  const fs::path path = given != assignments.end()
                            ? fs::current_path() / withHomeFolder(given->second)
                            : home_ / withHomeFolder(variables_.expand(folder));
  if (std::error_code ignored; !fs::is_directory(path, ignored)) {
    folder.fail(fmt::format("there is no folder {}; {}", path.string(), advice));
  }
  variables_.set(folder.key(), fs::canonical(path));
}

Run Manifest::resolve(const Field& entry, const Column& column, const fs::path& logs) const {
  Run run = Run::make(entry.require("name").text(), column, home_, logs);
  std::vector<Field> layers;
  if (defaults_) {
    addLayers(layers, *defaults_, column);
  }
  addLayers(layers, entry, column);

  Variables variables = variables_;
  variables.set("name", run.name);
  variables.set("device", column.device);
  variables.set("scratch", run.scratch);
  std::map<std::string, Field, std::less<>> values;
  std::map<std::string, Field> environment;
  for (const Field& layer : layers) {
    for (const Field& value : layer.entries()) {
      values.insert_or_assign(value.key(), value);
    }
    for (const Field& variable : entriesUnder(layer, "variables")) {
      variables.define(variable);
    }
    for (const Field& variable : entriesUnder(layer, "environment")) {
      environment.insert_or_assign(variable.key(), variable);
    }
  }

  for (const CaseKey& key : caseKeys()) {
    if (const auto value = values.find(key.name); value != values.end()) {
      key.read(run, value->second, variables);
    }
  }
  for (const auto& [name, value] : environment) {
    run.environment[name] = variables.expand(value);
  }
  if (!values.contains("command") && run.skip.empty()) {
    entry.fail(fmt::format("the key 'command' is missing for {} on {}", run.name, column.device));
  }
  return run;
}

std::vector<Run> Manifest::runs(const std::vector<Column>& columns, const fs::path& logs) const {
  std::vector<Run> result;
  for (const Field& entry : cases_) {
    // A mistake under any `when` shows now, and not on the day when that column is asked for.
    for (const Column& column :
         {Column{kCpu}, Column{kEmulator}, Column{kNvidia}, Column{kEmulator, "all"}}) {
      resolve(entry, column, logs);
    }
    for (const Column& column : columns) {
      result.push_back(resolve(entry, column, logs));
    }
  }
  return result;
}

}  // namespace ocelot::tools::suite
