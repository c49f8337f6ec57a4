#include "ocelot/tools/ptx/launch/contents.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "ocelot/tools/ptx/launch/npy.h"

namespace ocelot::tools::ptx {
namespace {

constexpr WideInteger kMostUnsigned = std::numeric_limits<uint64_t>::max();
constexpr std::string_view kContentKeys[] = {"value", "values", "fill", "range", "random", "load"};

uint64_t elementIn(const Field& field, const ElementType& type) {
  const std::string text = field.text();
  return field.locate([&] { return type.parse(text); });
}

/// The keys of `range` or `random`, which may all be left out.
class Parameters {
 public:
  Parameters(const Field& field, std::initializer_list<std::string_view> keys) : field_(field) {
    if (!field.isMap() && !field.isNull()) {
      field.fail(fmt::format("expected {{{}: ...}}", fmt::join(keys, ": ..., ")));
    }
    if (field.isMap()) field.allowKeys(keys);
  }

  WideInteger integer(std::string_view key, WideInteger otherwise, WideInteger least,
                      WideInteger most) const {
    const std::optional<Field> found = find(key);
    return found ? integerIn(*found, least, most) : otherwise;
  }

  double real(std::string_view key, double otherwise) const {
    const std::optional<Field> found = find(key);
    if (!found) return otherwise;
    const std::string text = found->text();
    const double value = found->locate([&] { return parseReal(text); });
    if (!std::isfinite(value)) found->fail("expected a finite number");
    return value;
  }

 private:
  std::optional<Field> find(std::string_view key) const {
    return field_.isNull() ? std::nullopt : field_.find(key);
  }

  const Field& field_;
};

/// Sets each element to the bits that `element` gives for its index.
void generate(Array& array, const Field& field, const auto& element) {
  field.locate([&] {
    for (uint64_t i = 0, count = array.count(); i < count; ++i) array.set(i, element(i));
  });
}

void fillWithRange(Array& array, const Field& field) {
  const ElementType& type = *array.type;
  const Parameters given(field, {"start", "step"});
  if (type.isFloat()) {
    const double start = given.real("start", 0);
    const double step = given.real("step", 1);
    generate(array, field,
             [&](uint64_t i) { return type.fromReal(start + step * static_cast<double>(i)); });
  } else {
    const WideInteger start = given.integer("start", 0, type.least(), type.most());
    const WideInteger step = given.integer("step", 1, -kMostUnsigned, kMostUnsigned);
    generate(array, field, [&](uint64_t i) { return type.fromInteger(start + step * i); });
  }
}

/// The standard fixes this engine's numbers but not its distributions', so the scaling is our own.
void fillAtRandom(Array& array, const Field& field, uint64_t seed) {
  const ElementType& type = *array.type;
  const Parameters given(field, {"min", "max", "seed"});
  std::mt19937_64 engine(given.integer("seed", seed, 0, kMostUnsigned));
  if (type.isFloat()) {
    const double least = given.real("min", 0);
    const double most = given.real("max", 1);
    if (least > most) field.fail("min is above max");
    generate(array, field, [&](uint64_t) {
      const double share = static_cast<double>(engine() >> 11) * 0x1p-53;
      return type.fromReal(std::clamp(least * (1 - share) + most * share, least, most));
    });
  } else {
    const WideInteger least = given.integer("min", type.least(), type.least(), type.most());
    const WideInteger most = given.integer("max", type.most(), type.least(), type.most());
    if (least > most) field.fail("min is above max");
    generate(array, field,
             [&](uint64_t) { return type.fromInteger(least + engine() % (most - least + 1)); });
  }
}

/// A number, a list, or lists of lists that are all as long as the first.
Array readLiteral(const Field& field, const ElementType& type) {
  std::vector<uint64_t> shape;
  for (Field first = field; first.isList();) {
    const std::vector<Field> items = first.items();
    shape.push_back(items.size());
    if (shape.size() > kMostDimensions) field.fail("its lists are nested too deeply");
    if (items.empty()) break;
    first = items.front();
  }
  Array array = field.locate([&] { return Array(type, shape); });
  uint64_t next = 0;
  const auto read = [&](const auto& self, const Field& item, size_t depth) -> void {
    if (depth == shape.size()) return array.set(next++, elementIn(item, type));
    if (!item.isList() || item.items().size() != shape[depth]) {
      item.fail(fmt::format("expected a list of {}, like the first", shape[depth]));
    }
    for (const Field& inner : item.items()) self(self, inner, depth + 1);
  };
  read(read, field, 0);
  return array;
}

std::vector<uint64_t> readShape(const Field& field) {
  std::vector<uint64_t> shape;
  for (const Field& item : field.items()) shape.push_back(integerIn(item, 0, kMostUnsigned));
  if (shape.size() > kMostDimensions) field.fail("has too many dimensions");
  return shape;
}

const ElementType& readType(const Field& entry, const ElementType* otherwise) {
  if (otherwise && !entry.find("type")) return *otherwise;
  const Field field = entry.require("type");
  const std::string name = field.text();
  return *field.locate([&] { return &ElementType::named(name); });
}

Array readFromFile(const Field& entry, const Field& field, const std::filesystem::path& folder) {
  const std::string path = folder / field.text();
  Array array = field.locate([&] { return loadNpy(path); });
  if (&readType(entry, array.type) != array.type) {
    entry.require("type").fail(
        fmt::format("{} holds {}; convert it with NumPy's .astype()", path, array.type->name));
  }
  return array;
}

/// Gives data that has a shape of its own the entry's, if that has one.
Array reshaped(Array array, const Field& entry) {
  if (const std::optional<Field> field = entry.find("shape")) {
    array.shape = readShape(*field);
    if (Array::bytesFor(*array.type, array.shape) != array.bytes.size()) {
      field->fail(fmt::format("does not match the {} elements that are given", array.count()));
    }
  }
  return array;
}

}  // namespace

WideInteger integerIn(const Field& field, WideInteger least, WideInteger most) {
  const std::string text = field.text();
  return field.locate([&] { return parseInteger(text, least, most); });
}

bool isSet(const Field& entry, std::string_view key) {
  const std::optional<Field> field = entry.find(key);
  return field && elementIn(*field, ElementType::named("bool")) != 0;
}

std::optional<Field> contentsOf(const Field& entry) {
  std::optional<Field> found;
  for (const Field& field : entry.entries()) {
    if (std::ranges::count(kContentKeys, field.key()) == 0) continue;
    if (found) field.fail(fmt::format("cannot be given together with {}", found->key()));
    found = field;
  }
  return found;
}

Array readArray(const Field& entry, const ArrayDefaults& defaults) {
  const std::optional<Field> contents = contentsOf(entry);
  const std::string key = contents ? contents->key() : "";
  if (key == "load") return reshaped(readFromFile(entry, *contents, defaults.folder), entry);
  const ElementType& type = readType(entry, defaults.type);
  if (key == "values" && !contents->isList()) contents->fail("expected a list, such as [1, 2, 3]");
  if (key == "value" || key == "values") return reshaped(readLiteral(*contents, type), entry);

  std::vector<uint64_t> shape;
  if (!defaults.bytes || entry.find("shape")) {
    shape = readShape(entry.require("shape"));
  } else if (*defaults.bytes != type.bytes) {
    shape = {(*defaults.bytes + type.bytes - 1) / type.bytes};
  }
  Array array = entry.find("shape").value_or(entry).locate([&] { return Array(type, shape); });
  if (key == "range") fillWithRange(array, *contents);
  if (key == "random") fillAtRandom(array, *contents, defaults.seed);
  if (key == "fill")
    generate(array, *contents, [bits = elementIn(*contents, type)](uint64_t) { return bits; });
  return array;
}

}  // namespace ocelot::tools::ptx
