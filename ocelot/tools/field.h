#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace YAML {  // NOLINT(readability-identifier-naming)
class Node;
}

namespace ocelot::tools {

/// A value in a YAML or JSON file that knows where it stands. Asking it for what it is not throws a
/// `hydrazine::Error` that names the file, line and key.
class Field {
 public:
  static Field load(const std::string& path);

  const std::string& key() const { return key_; }
  bool isNull() const;
  bool isList() const;
  bool isMap() const;

  [[noreturn]] void fail(std::string_view problem) const;

  /// Calls `function`, and gives any `hydrazine::Error` from it this field's place.
  auto locate(const auto& function) const {
    try {
      return function();
    } catch (const std::runtime_error& error) {
      fail(error.what());
    }
  }

  std::string text() const;
  double number(double least, double most) const;
  int64_t integer(int64_t least, int64_t most) const;
  /// The items of a list; anything else is a list of one.
  std::vector<Field> items() const;
  /// Those of a map, and of any that it merges with YAML's `<<`.
  std::vector<Field> entries() const;
  /// Fails at the first key that is not among these.
  void allowKeys(std::span<const std::string_view> keys) const;
  std::optional<Field> find(std::string_view key) const;
  Field require(std::string_view key) const;
  /// Fails unless the key `version` has this value.
  void requireVersion(std::string_view version) const;

 private:
  Field(const YAML::Node& node, std::string file, int line, std::string key);

  std::vector<Field> ownEntries() const;

  std::shared_ptr<const YAML::Node> node_;
  std::string file_;
  int line_;
  std::string key_;
};

}  // namespace ocelot::tools
