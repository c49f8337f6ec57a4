#pragma once

#include <filesystem>
#include <optional>

#include "ocelot/tools/field.h"
#include "ocelot/tools/ptx/launch/array.h"

/// The keys of a launch description that make an array. Mistakes are thrown with their line.
namespace ocelot::tools::ptx {

/// Stricter than `Field::integer`: see `parseInteger`.
WideInteger integerIn(const Field& field, WideInteger least, WideInteger most);

/// False if the key is absent.
bool isSet(const Field& entry, std::string_view key);

/// What an entry need not say.
struct ArrayDefaults {
  /// Files are named from here.
  std::filesystem::path folder;
  uint64_t seed = 0;
  /// Of the variable that the array is for, if any.
  const ElementType* type = nullptr;
  std::optional<uint64_t> bytes;
};

/// The one of `value`, `values`, `fill`, `range`, `random` and `load` that an entry has, if any.
std::optional<Field> contentsOf(const Field& entry);

/// From `type`, `shape` and those keys; zeros if it has none of them.
Array readArray(const Field& entry, const ArrayDefaults& defaults);

}  // namespace ocelot::tools::ptx
