#include "ocelot/tools/ptx/launch/npy.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "hydrazine/bits.h"
#include "hydrazine/byte_reader.h"
#include "hydrazine/quoting.h"
#include "hydrazine/text.h"

namespace ocelot::tools::ptx {
namespace {

using hydrazine::Error;

constexpr std::string_view kNpyMagic = "\x93NUMPY";
/// The data starts at a multiple of this.
constexpr size_t kNpyAlignment = 64;

struct RefusedKind {
  char letter;
  std::string_view what;
};

constexpr RefusedKind kRefusedKinds[] = {
    {'c', "complex numbers; save a .view() of it with a real type"},
    {'O', "pickled Python objects"},
    {'S', "strings"},
    {'U', "strings"},
    {'V', "raw bytes, or a type from outside NumPy; save a .view() of it with an integer type"},
    {'M', "dates"},
    {'m', "durations"},
    {'f', "long doubles"},
};

/// The header is a Python dictionary with three keys. Returns all that follows a key's colon.
std::string_view headerValue(std::string_view header, std::string_view key) {
  for (const char quote : {'\'', '"'}) {
    const size_t colon = header.find(':', header.find(fmt::format("{0}{1}{0}", quote, key)));
    if (colon != header.npos) return hydrazine::trim(header.substr(colon + 1));
  }
  throw Error(fmt::format("its header has no '{}'", key));
}

/// "<f4" for `'descr': '<f4'`.
std::string_view descriptorIn(std::string_view header) {
  const std::string_view value = headerValue(header, "descr");
  if (value.starts_with('[')) {
    throw Error("it holds a structured array; save each field, or a .view(numpy.uint8) of it");
  }
  const size_t end = value.find_first_of("'\"", 1);
  if (end == value.npos || end < 3) throw Error("its header names no type");
  return value.substr(1, end - 1);
}

std::string descriptorOf(const ElementType& type) {
  return fmt::format("{}{}", static_cast<char>(type.kind), type.bytes);
}

const ElementType& typeDescribed(std::string_view descriptor) {
  const std::string_view code = descriptor.substr(descriptor.find_first_of("<>|=") == 0);
  for (const ElementType& type : ElementType::all()) {
    if (type.kind != ElementType::Kind::Brain && code == descriptorOf(type)) return type;
  }
  const auto* refused = std::ranges::find(kRefusedKinds, code.front(), &RefusedKind::letter);
  throw Error(fmt::format("its type '{}' is not supported{}{}", hydrazine::printable(descriptor),
                          refused == std::end(kRefusedKinds) ? "" : ": it holds ",
                          refused == std::end(kRefusedKinds) ? "" : refused->what));
}

std::vector<uint64_t> shapeIn(std::string_view header) {
  const std::string_view value = headerValue(header, "shape");
  const size_t end = value.find(')');
  if (!value.starts_with('(') || end == value.npos) throw Error("its shape is no tuple");
  std::vector<uint64_t> shape;
  for (std::string_view item : hydrazine::split(value.substr(1, end - 1), ',')) {
    item = hydrazine::trim(item);
    // Python 2 marks long integers.
    item.remove_suffix(item.ends_with('L'));
    if (!item.empty()) shape.push_back(parseInteger(item, 0, std::numeric_limits<int64_t>::max()));
  }
  if (shape.size() > kMostDimensions) throw Error("it has too many dimensions");
  return shape;
}

/// Fills `array` from elements in which the first index varies fastest.
void copyFromFortranOrder(std::string_view data, Array& array) {
  const std::vector<uint64_t>& shape = array.shape;
  const unsigned size = array.type->bytes;
  for (uint64_t from = 0; from < array.count(); ++from) {
    uint64_t to = 0;
    uint64_t rest = from;
    for (const uint64_t extent : shape) {
      to = to * extent + rest % extent;
      rest /= extent;
    }
    data.copy(&array.bytes[to * size], size, from * size);
  }
}

Array decodeNpy(std::string_view file) {
  if (file.starts_with("PK")) throw Error("it is an .npz archive; save one array with numpy.save");
  if (!file.starts_with(kNpyMagic)) throw Error("it is not an .npy file");
  const hydrazine::ByteReader reader({reinterpret_cast<const uint8_t*>(file.data()), file.size()},
                                     ".npy file");
  const unsigned version = reader.read<uint8_t>(6);
  if (version < 1 || version > 3) {
    throw Error(fmt::format("it has version {} of the format; expected 1 to 3", version));
  }
  const size_t start = version == 1 ? 10 : 12;
  const size_t length = version == 1 ? reader.read<uint16_t>(8) : reader.read<uint32_t>(8);
  const std::string_view header = hydrazine::textOf(reader.slice(start, length));
  const std::string_view data = file.substr(start + length);

  const std::string_view descriptor = descriptorIn(header);
  const ElementType& type = typeDescribed(descriptor);
  std::vector<uint64_t> shape = shapeIn(header);
  if (const uint64_t expected = Array::bytesFor(type, shape); expected != data.size()) {
    throw Error(
        fmt::format("its header promises {} bytes of data, but it has {}", expected, data.size()));
  }
  Array array(type, std::move(shape));
  const std::string_view order = headerValue(header, "fortran_order");
  if (order.starts_with("True")) {
    copyFromFortranOrder(data, array);
  } else if (order.starts_with("False")) {
    array.bytes = data;
  } else {
    throw Error("its fortran_order is neither True nor False");
  }
  if (descriptor.starts_with('>')) {
    for (auto at = array.bytes.begin(); at != array.bytes.end(); at += type.bytes) {
      std::reverse(at, at + type.bytes);
    }
  }
  return array;
}

}  // namespace

Array loadNpy(const std::string& path) {
  const std::string file = hydrazine::readFile(path);
  try {
    return decodeNpy(file);
  } catch (const Error& error) {
    throw Error(path + ": " + error.what());
  }
}

std::string encodeNpy(const Array& array) {
  std::string header =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                  array.type->bytes == 1 ? '|' : '<', descriptorOf(*array.type),
                  fmt::join(array.shape, ", "), array.shape.size() == 1 ? "," : "");
  const size_t start = kNpyMagic.size() + 4;
  header.resize(hydrazine::roundUp(start + header.size() + 1, kNpyAlignment) - start, ' ');
  header.back() = '\n';
  std::string file(kNpyMagic);
  file += {1, 0, static_cast<char>(header.size()), static_cast<char>(header.size() >> 8)};
  return file.append(header).append(array.bytes);
}

}  // namespace ocelot::tools::ptx
