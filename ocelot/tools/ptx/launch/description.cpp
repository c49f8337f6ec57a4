#include "ocelot/tools/ptx/launch/description.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "hydrazine/bits.h"
#include "hydrazine/text.h"
#include "ocelot/tools/ptx/selection.h"
#include "ocelot/trace/source.h"
#include "ocelot/transforms/link.h"

namespace ocelot::tools::ptx {
namespace {

using hydrazine::counted;
using Keys = std::initializer_list<std::string_view>;

constexpr std::string_view kDescriptionVersion = "1";
constexpr unsigned kPointerBytes = 8;
constexpr unsigned kDeepestStructure = 16;
/// More than any kernel's parameters, or the constant bank, can hold.
constexpr size_t kLargestStructure = 1 << 20;
constexpr int kMostInt = std::numeric_limits<int>::max();

executive::Dim3 readDimensions(const Field& field) {
  const std::vector<Field> items = field.items();
  if (items.empty() || items.size() > 3) field.fail("expected a number, [x, y] or [x, y, z]");
  std::array<uint32_t, 3> extents = {1, 1, 1};
  for (size_t i = 0; i < items.size(); ++i) extents[i] = integerIn(items[i], 1, kMostInt);
  return {extents[0], extents[1], extents[2]};
}

executive::LaunchShape readLaunchShape(const Field& root) {
  executive::LaunchShape shape{.grid = readDimensions(root.require("grid")),
                               .block = readDimensions(root.require("block")),
                               .cooperative = isSet(root, "cooperative")};
  if (const auto field = root.find("cluster")) shape.cluster = readDimensions(*field);
  if (const auto field = root.find("shared")) {
    shape.dynamicSharedBytes = integerIn(*field, 0, kMostInt);
  }
  return shape;
}

/// Null for a `.b` type, which may hold anything.
const ElementType* declaredType(const ir::Variable& variable) {
  const auto types = ElementType::all();
  const auto found = std::ranges::find(types, ir::nameOf(variable.type), &ElementType::name);
  return found != types.end() ? &*found : nullptr;
}

std::string declarationOf(const ir::Variable& variable) {
  return fmt::format(".{} {}{}", ir::nameOf(variable.type), variable.name,
                     variable.isArray ? fmt::format("[{}]", variable.count) : "");
}

/// A bare number. Compilers declare signed integers as unsigned, so either range will do.
Array readBareNumber(const Field& field, const ir::Variable* declared) {
  const ElementType* type = declared && !declared->isArray ? declaredType(*declared) : nullptr;
  const std::string text = field.text();
  if (!type) field.fail(fmt::format("its type is not known; write {{type: ..., value: {}}}", text));
  Array array(*type, {});
  const WideInteger half = WideInteger{1} << (8 * type->bytes - 1);
  array.set(0, field.locate([&] {
    return type->isFloat() ? type->parse(text)
                           : static_cast<uint64_t>(parseInteger(text, -half, 2 * half - 1));
  }));
  return array;
}

/// Refuses what is sure to be misread: an integer as a float, or the reverse.
void checkKind(const Field& entry, bool isFloat, const ir::Variable* declared) {
  const ElementType* type = declared ? declaredType(*declared) : nullptr;
  // Compilers keep a half in a 16-bit integer.
  if (type && type->isFloat() != isFloat && (type->isFloat() || type->bytes > 2)) {
    entry.fail(fmt::format("expected {} for {}",
                           type->isFloat() ? "a floating-point number" : "an integer",
                           declarationOf(*declared)));
  }
}

class LaunchReader {
 public:
  LaunchReader(const Field& root, std::filesystem::path folder)
      : launch_{.shape = readLaunchShape(root)}, folder_(std::move(folder)) {}

  Launch take() { return std::move(launch_); }

  void readArguments(const Field& root, const ir::Function& kernel) {
    const std::optional<Field> list = root.find("arguments");
    if (list && list->isMap()) list->fail("expected a list, with a dash before each argument");
    const std::vector<Field> entries =
        list && !list->isNull() ? list->items() : std::vector<Field>();
    std::vector<const ir::Variable*> parameters;
    std::vector<std::string> types;
    for (const ir::Operand& each : kernel.parameters) {
      const ir::Variable& parameter = *parameters.emplace_back(&kernel.variables[each.id]);
      types.push_back(parameter.isArray ? counted(parameter.bytes(), "byte")
                                        : std::string(ir::nameOf(parameter.type)));
    }
    if (entries.size() != parameters.size()) {
      list.value_or(root).fail(fmt::format("{} takes {} ({}), not {}", trace::demangle(kernel.name),
                                           counted(types.size(), "argument"),
                                           fmt::join(types, ", "), entries.size()));
    }
    for (size_t i = 0; i < entries.size(); ++i) {
      Value value = readValue(entries[i], parameters[i], fmt::format("argument{}", i + 1), 0);
      if (value.bytes.size() != parameters[i]->bytes()) {
        entries[i].fail(fmt::format("this is {}of {}, but the parameter is {}",
                                    value.pointers.empty() ? "a value " : "a pointer or structure ",
                                    counted(value.bytes.size(), "byte"),
                                    declarationOf(*parameters[i])));
      }
      launch_.arguments.push_back(std::move(value));
    }
  }

  void readVariable(const Field& entry, const ir::Variable& variable) {
    const auto checkFits = [&](size_t bytes) {
      if (bytes <= variable.bytes()) return;
      entry.fail(fmt::format("{} bytes do not fit {}", bytes, declarationOf(variable)));
    };
    if (!entry.isMap()) {
      Array number = readBareNumber(entry, &variable);
      launch_.structures.emplace_back(variable.name, Value{std::move(number.bytes)});
    } else if (entry.find("fields")) {
      Value value = readValue(entry, &variable, entry.key(), 0);
      checkFits(value.bytes.size());
      launch_.structures.emplace_back(variable.name, std::move(value));
    } else {
      entry.allowKeys(Keys{"type", "shape", "value", "values", "fill", "range", "random", "load",
                           "print", "save"});
      Buffer& buffer = addBuffer(entry, entry.key(), &variable);
      checkKind(entry, buffer.array.type->isFloat(), &variable);
      checkFits(buffer.array.bytes.size());
      buffer.variable = variable.name;
      buffer.isCopiedIn = contentsOf(entry).has_value();
    }
  }

 private:
  /// `declared` is null for a field of a structure.
  Value readValue(const Field& entry, const ir::Variable* declared, std::string name,
                  unsigned depth) {
    if (!entry.isMap()) return {readBareNumber(entry, declared).bytes};
    if (const auto given = entry.find("name")) name = given->text();
    if (const auto fields = entry.find("fields")) {
      entry.allowKeys(Keys{"name", "fields", "align"});
      Value value = readStructure(*fields, name, depth);
      if (const auto align = entry.find("align")) {
        value.alignment = std::max<unsigned>(value.alignment, integerIn(*align, 1, 256));
      }
      value.bytes.resize(hydrazine::roundUp(value.bytes.size(), value.alignment));
      return value;
    }
    if (entry.find("value")) {
      entry.allowKeys(Keys{"name", "type", "value"});
      return readNumbers(entry, declared);
    }
    checkKind(entry, /*isFloat=*/false, declared);
    if (entry.find("into")) return readPointerInto(entry);
    entry.allowKeys(Keys{"name", "type", "shape", "value", "values", "fill", "range", "random",
                         "load", "print", "save", "into", "fields"});
    addBuffer(entry, name, nullptr);
    return pointerTo(launch_.buffers.size() - 1, 0);
  }

  Value readNumbers(const Field& entry, const ir::Variable* declared) const {
    const Field value = entry.require("value");
    if (value.isList() && declared && !declared->isArray) {
      value.fail("expected one number; the list for a buffer is called `values`");
    }
    if (!entry.find("type") && !value.isList()) return {readBareNumber(value, declared).bytes};
    Array array = readArray(entry, {});
    checkKind(entry, array.type->isFloat(), declared);
    return {std::move(array.bytes), array.type->bytes};
  }

  /// Lays the fields out as a C compiler does.
  Value readStructure(const Field& fields, const std::string& name, unsigned depth) {
    if (depth == kDeepestStructure) fields.fail("its structures are nested too deeply");
    Value whole;
    size_t number = 0;
    for (const Field& field : fields.items()) {
      const Value part = readValue(field, nullptr, fmt::format("{}.{}", name, ++number), depth + 1);
      whole.alignment = std::max(whole.alignment, part.alignment);
      whole.bytes.resize(hydrazine::roundUp(whole.bytes.size(), part.alignment));
      for (const auto [at, buffer] : part.pointers) {
        whole.pointers.push_back({whole.bytes.size() + at, buffer});
      }
      whole.bytes += part.bytes;
      if (whole.bytes.size() > kLargestStructure) fields.fail("the structure is too large");
    }
    // As in C++, an empty structure takes a byte.
    if (whole.bytes.empty()) whole.bytes.resize(1);
    return whole;
  }

  static Value pointerTo(size_t buffer, uint64_t offset) {
    return {std::string(reinterpret_cast<const char*>(&offset), kPointerBytes),
            kPointerBytes,
            {{0, buffer}}};
  }

  Value readPointerInto(const Field& entry) const {
    entry.allowKeys(Keys{"name", "into", "offset"});
    const Field into = entry.require("into");
    const auto found = std::ranges::find(launch_.buffers, into.text(), &Buffer::name);
    if (found == launch_.buffers.end()) {
      into.fail(fmt::format("no buffer before this one is called '{}'", into.text()));
    }
    const std::optional<Field> offset = entry.find("offset");
    const uint64_t index = offset ? integerIn(*offset, 0, found->array.count()) : 0;
    return pointerTo(found - launch_.buffers.begin(), index * found->array.type->bytes);
  }

  Buffer& addBuffer(const Field& entry, const std::string& name, const ir::Variable* variable) {
    if (std::ranges::count(launch_.buffers, name, &Buffer::name) != 0) {
      entry.fail(fmt::format("another buffer is called '{}' too", name));
    }
    ArrayDefaults defaults{.folder = folder_, .seed = launch_.buffers.size() + 1};
    if (variable) {
      defaults.type = declaredType(*variable);
      defaults.bytes = variable->bytes();
    }
    Buffer buffer{
        .name = name, .array = readArray(entry, defaults), .isPrinted = isSet(entry, "print")};
    if (const auto load = entry.find("load")) launch_.loadedFiles.push_back(folder_ / load->text());
    if (const auto save = entry.find("save")) buffer.savePath = readSavePath(*save, buffer.array);
    return launch_.buffers.emplace_back(std::move(buffer));
  }

  std::string readSavePath(const Field& field, const Array& array) const {
    if (!field.text().ends_with(".npy")) field.fail("expected the name of an .npy file");
    if (array.type->kind == ElementType::Kind::Brain) {
      field.fail("NumPy has no bf16; print it, or give its bits the type u16");
    }
    const std::string path = (folder_ / field.text()).lexically_normal();
    if (std::ranges::count(launch_.buffers, path, &Buffer::savePath) != 0) {
      field.fail("another buffer is saved there too");
    }
    return path;
  }

  Launch launch_;
  std::filesystem::path folder_;
};

const ir::Variable& findVariable(const ir::Module& module, const Field& entry) {
  std::vector<std::string> known;
  std::vector<const ir::Variable*> found;
  std::vector<std::string> symbols;
  for (const ir::Variable& variable : module.variables) {
    if (variable.space != ir::Space::Global && variable.space != ir::Space::Const) continue;
    if (variable.name == entry.key()) return variable;
    const auto names = trace::namesOf(std::string(transforms::originalName(variable.name)));
    known.push_back(trace::demangle(variable.name));
    if (std::ranges::count(names, entry.key()) == 0) continue;
    found.push_back(&variable);
    symbols.push_back(variable.name);
  }
  if (found.empty()) entry.fail("the module has no such variable; it has: " + someOf(known));
  if (found.size() > 1) entry.fail("several variables have this name: " + someOf(symbols));
  return *found.front();
}

}  // namespace

Description::Description(const std::string& path)
    : root_(Field::load(path == "-" ? "/dev/stdin" : path)),
      folder_(std::filesystem::path(path).parent_path()) {
  root_.requireVersion(kDescriptionVersion);
  root_.allowKeys(Keys{"version", "file", "kernel", "grid", "block", "cluster", "cooperative",
                       "shared", "arguments", "variables"});
}

std::vector<std::string> Description::files() const {
  std::vector<std::string> paths;
  if (const auto field = root_.find("file")) {
    for (const Field& item : field->items()) paths.push_back(folder_ / item.text());
  }
  return paths;
}

Launch Description::launchOf(const ir::Module& module, const ir::Function& kernel) const {
  LaunchReader reader(root_, folder_);
  reader.readArguments(root_, kernel);
  if (const auto variables = root_.find("variables"); variables && !variables->isNull()) {
    for (const Field& entry : variables->entries()) {
      reader.readVariable(entry, findVariable(module, entry));
    }
  }
  return reader.take();
}

}  // namespace ocelot::tools::ptx
