#include "ocelot/devices/nvidia/machine_code.h"

#include "hydrazine/elf.h"
#include "ocelot/devices/nvidia/gpus.h"
#include "ocelot/parser/fat_binary.h"

namespace ocelot::nvidia {
namespace {

using Entry = parser::FatBinaryEntry;

/// Followed by a kernel's name, the section of its parameters.
constexpr std::string_view kParameterSection = ".nv.constant0.";

MachineCodeSymbols symbolsOf(parser::Bytes cubin) {
  const hydrazine::ElfFile file(cubin);
  MachineCodeSymbols symbols;
  for (const auto& section : file.sections()) {
    if (section.name.starts_with(kParameterSection)) {
      symbols.kernels.emplace_back(section.name.substr(kParameterSection.size()));
    }
  }
  for (const auto& symbol : file.symbols(".symtab")) {
    if (symbol.isDefined && !symbol.isFunction && symbol.size != 0) {
      symbols.data.emplace_back(symbol.name);
    }
  }
  return symbols;
}

}  // namespace

std::optional<MachineCodeSymbols> readMachineCode(const void* image, unsigned capability) {
  const parser::Bytes bytes = parser::containerOf(image);
  if (parser::kindOf(bytes) == parser::ImageKind::Cubin) return symbolsOf(bytes);
  if (parser::kindOf(bytes) != parser::ImageKind::FatBinary) return std::nullopt;
  std::optional<Entry> best;
  for (const Entry& entry : parser::entriesOf(bytes)) {
    const bool runs = entry.kind == Entry::Kind::Cubin && entry.architecture <= capability &&
                      entry.architecture / 10 == capability / 10;
    if (runs && (!best || entry.architecture > best->architecture)) best = entry;
  }
  if (!best) return std::nullopt;
  const std::string cubin = best->contents();
  return symbolsOf({reinterpret_cast<const uint8_t*>(cubin.data()), cubin.size()});
}

std::vector<std::string> machineCodeKernels(const void* image, unsigned capability) {
  return readMachineCode(image, capability).value_or(MachineCodeSymbols{}).kernels;
}

}  // namespace ocelot::nvidia
