#include "trace-generators/file/headers.h"

#include <fmt/core.h>

#include <algorithm>

#include "ocelot/ir/printer.h"
#include "ocelot/parser/parser.h"
#include "ocelot/trace/geometry.h"
#include "trace-generators/file/encoding.h"
#include "trace-generators/file/records.h"

namespace ocelot::generators {
namespace {

constexpr uint64_t kMostClusterBlocks = 16;

/// Visits the line numbers of the defined functions, in an order that printing does not change.
template <typename MaybeConstModule, typename Visit>
void forEachPtxLine(MaybeConstModule& module, Visit visit) {
  std::vector<decltype(module.functions.data())> functions;
  for (auto& function : module.functions) {
    if (function.isDefined()) functions.push_back(&function);
  }
  std::ranges::stable_sort(functions, {}, &ir::Function::name);
  for (auto* function : functions) {
    for (auto& block : function->blocks) {
      for (auto& instruction : block.instructions) visit(instruction.line);
    }
  }
}

ir::Module parseTracedPtx(std::string_view text) try {
  return parser::parse(text, "its PTX");
} catch (const hydrazine::Error& error) {
  throw Damage(error.what());
}

trace::Coordinates readShape(FieldReader& fields, uint64_t most) {
  trace::Coordinates shape = {};
  for (uint32_t& size : shape) size = fields.numberIn(1, std::min<uint64_t>(most, UINT32_MAX));
  if (trace::volumeOf(shape) > most) throw Damage("a launch has an impossible shape");
  return shape;
}

}  // namespace

std::string encodeModule(const ir::Module& module) {
  std::string bytes;
  appendText(bytes, ir::print(module));
  uint64_t previous = 0;
  forEachPtxLine(module, [&](uint32_t line) {
    char field[kMostNumberBytes];
    FieldWriter writer{field};
    writer.difference(line - previous);
    bytes.append(field, writer.next);
    previous = line;
  });
  return bytes;
}

ir::Module decodeModule(std::string_view bytes) {
  FieldReader fields(bytes);
  ir::Module module = parseTracedPtx(fields.text());
  uint64_t previous = 0;
  forEachPtxLine(module, [&](uint32_t& line) { line = previous += fields.difference(); });
  if (!fields.atEnd()) throw Damage("it has more line numbers than instructions");
  return module;
}

std::string encodeLaunch(const LaunchHeader& header) {
  const trace::KernelLaunch& launch = header.launch;
  std::string bytes;
  appendNumber(bytes, header.module);
  appendText(bytes, header.symbol);
  appendNumber(bytes, launch.number);
  appendNumber(bytes, launch.child);
  appendNumber(bytes, launch.device);
  appendNumber(bytes, launch.stream);
  for (const trace::Coordinates& shape : {launch.grid, launch.block, launch.cluster}) {
    for (const uint32_t size : shape) appendNumber(bytes, size);
  }
  appendNumber(bytes, launch.dynamicSharedBytes);
  return bytes;
}

LaunchHeader decodeLaunch(std::string_view bytes) {
  FieldReader fields(bytes);
  LaunchHeader header;
  trace::KernelLaunch& launch = header.launch;
  header.module = fields.number();
  header.symbol = fields.text();
  launch.number = fields.number();
  launch.child = fields.number();
  launch.device = fields.numberIn(0, UINT32_MAX);
  launch.stream = fields.numberIn(0, UINT32_MAX);
  launch.grid = readShape(fields, UINT64_MAX);
  launch.block = readShape(fields, trace::kMostBlockThreads);
  launch.cluster = readShape(fields, kMostClusterBlocks);
  launch.dynamicSharedBytes = fields.numberIn(0, UINT32_MAX);
  return header;
}

std::string moduleFileName(uint64_t digest) {
  return fmt::format("{}{:016x}", kModulePrefix, digest);
}

}  // namespace ocelot::generators
