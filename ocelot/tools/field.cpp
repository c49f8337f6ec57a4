#include "ocelot/tools/field.h"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "hydrazine/error.h"
#include "hydrazine/text.h"
#include "ocelot/runtime/yaml_documents.h"

namespace ocelot::tools {
namespace {

using hydrazine::Error;

YAML::Node parse(const std::string& path, const std::string& text) {
  std::optional<YAML::Node> root;
  for (const YAML::Node& document : runtime::loadYamlDocuments(text, path)) {
    if (document.IsNull()) {
      continue;
    }
    if (root) {
      throw Error(fmt::format("{}:{}: a second document starts here; expected one", path,
                              document.Mark().line + 1));
    }
    root.emplace(document);
  }
  return root.value_or(YAML::Node());
}

}  // namespace

Field::Field(const YAML::Node& node, std::string file, int line, std::string key)
    : node_(std::make_shared<YAML::Node>(node)),
      file_(std::move(file)),
      line_(line),
      key_(std::move(key)) {}

Field Field::load(const std::string& path) {
  const std::string text = hydrazine::readFile(path);
  if (text.starts_with("\177ELF")) {
    throw Error(path + " is a program; name a folder, or a manifest that runs it");
  }
  return {parse(path, text), path, 1, ""};
}

bool Field::isNull() const { return node_->IsNull(); }

bool Field::isList() const { return node_->IsSequence(); }

bool Field::isMap() const { return node_->IsMap(); }

void Field::fail(std::string_view problem) const {
  throw Error(fmt::format("{}:{}: {}{}{}", file_, line_, key_, key_.empty() ? "" : ": ", problem));
}

std::string Field::text() const {
  if (isNull()) {
    fail("has no value");
  }
  if (!node_->IsScalar()) {
    fail(isMap() ? "expected a single value; one that holds \": \" needs quotes"
                 : "expected a single value, not a list");
  }
  return node_->Scalar();
}

double Field::number(double least, double most) const {
  const std::string word = text();
  const char* last = word.data() + word.size();
  double value = 0;
  const auto [end, error] = std::from_chars(word.data() + word.starts_with('+'), last, value);
  if (error != std::errc() || end != last || !(value >= least && value <= most)) {
    fail(fmt::format("expected a number from {:g} to {:g}, not '{}'", least, most, word));
  }
  return value;
}

int64_t Field::integer(int64_t least, int64_t most) const {
  const double value = number(static_cast<double>(least), static_cast<double>(most));
  if (value != std::floor(value)) {
    fail(fmt::format("expected a whole number, not '{}'", text()));
  }
  return static_cast<int64_t>(value);
}

std::vector<Field> Field::items() const {
  if (isNull()) {
    fail("has no value; an empty list is written []");
  }
  if (!isList()) {
    return {*this};
  }
  std::vector<Field> result;
  for (const YAML::Node& item : *node_) {
    result.push_back({item, file_, item.IsNull() ? line_ : item.Mark().line + 1, key_});
  }
  return result;
}

std::vector<Field> Field::ownEntries() const {
  if (!isMap()) {
    fail("expected keys and values, such as `name: value`");
  }
  std::vector<Field> result;
  for (const auto& entry : *node_) {
    Field field(entry.second, file_, entry.first.Mark().line + 1, entry.first.Scalar());
    if (std::ranges::count(result, field.key_, &Field::key_) != 0) {
      field.fail("is given twice");
    }
    result.push_back(std::move(field));
  }
  return result;
}

std::vector<Field> Field::entries() const {
  constexpr int kMostMerges = 100;
  std::vector<Field> result;
  std::vector<Field> maps = {*this};
  for (size_t i = 0; i < maps.size(); ++i) {
    for (const Field& entry : maps[i].ownEntries()) {
      if (entry.key_ == "<<") {
        const std::vector<Field> merged = entry.items();
        maps.insert(maps.begin() + i + 1, merged.begin(), merged.end());
      } else if (std::ranges::count(result, entry.key_, &Field::key_) == 0) {
        result.push_back(entry);
      }
    }
    if (maps.size() > kMostMerges) {
      fail("its << never ends");
    }
  }
  return result;
}

void Field::allowKeys(std::span<const std::string_view> keys) const {
  for (const Field& entry : entries()) {
    if (std::ranges::count(keys, entry.key_) == 0) {
      entry.fail(fmt::format("unknown key; expected one of {}", fmt::join(keys, ", ")));
    }
  }
}

std::optional<Field> Field::find(std::string_view key) const {
  const std::vector<Field> all = entries();
  const auto found = std::ranges::find(all, key, &Field::key_);
  return found != all.end() ? std::optional(*found) : std::nullopt;
}

Field Field::require(std::string_view key) const {
  if (const std::optional<Field> found = find(key)) {
    return *found;
  }
  for (const Field& entry : entries()) {
    if (hydrazine::lowerCase(entry.key_) == key) {
      entry.fail(fmt::format("unknown key; it is written '{}'", key));
    }
  }
  fail(fmt::format("the key '{}' is missing", key));
}

void Field::requireVersion(std::string_view version) const {
  if (const Field found = require("version"); found.text() != version) {
    found.fail(fmt::format("this Ocelot reads version {}, not {}", version, found.text()));
  }
}

}  // namespace ocelot::tools
