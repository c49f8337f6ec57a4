#include "ocelot/executive/loader/module_variables.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "hydrazine/error.h"
#include "ocelot/executive/address_map.h"

namespace ocelot::executive {
namespace {

using Kind = VariableAllocator::Kind;

bool needsMemory(const ir::Variable& variable) {
  return (variable.space == ir::Space::Global || variable.space == ir::Space::Const) &&
         variable.linkage != ir::Linkage::Extern && !isOpaque(variable.type);
}

Kind kindOf(const ir::Variable& variable) {
  if (variable.space == ir::Space::Const) return Kind::Constant;
  return variable.managed ? Kind::Managed : Kind::Global;
}

/// Writes only where it must, so that the pages of a large array stay uncommitted.
void clear(const LoadedVariable& variable) {
  static constexpr std::array<std::byte, 4096> kZeros = {};
  for (uint64_t offset = 0; offset < variable.bytes; offset += kZeros.size()) {
    void* const chunk = reinterpret_cast<void*>(variable.address + offset);
    const size_t bytes = std::min(kZeros.size(), variable.bytes - offset);
    if (std::memcmp(chunk, kZeros.data(), bytes) != 0) std::memset(chunk, 0, bytes);
  }
}

}  // namespace

ModuleVariables::Memory::~Memory() {
  for (const std::optional<LoadedVariable>& variable : variables) {
    if (variable) allocator.release(variable->kind, variable->address);
  }
}

ModuleVariables::ModuleVariables(const ir::Module& module, VariableAllocator& allocator,
                                 uint64_t functionBase)
    : module_(module), memory_(allocator), missing_(module.variables.size()) {
  memory_.variables.resize(module.variables.size());
  for (uint32_t index = 0; index < module.variables.size(); ++index) {
    const ir::Variable& variable = module.variables[index];
    if (!needsMemory(variable)) continue;
    const Kind kind = kindOf(variable);
    const uint64_t address = allocator.allocate(kind, std::max<uint64_t>(variable.bytes(), 1),
                                                variable.alignment, variable.name);
    memory_.variables[index] = {address, variable.bytes(), kind};
  }
  findMissing();
  for (uint32_t index = 0; index < module.variables.size(); ++index) {
    if (memory_.variables[index] && !allocator.isInUse(module.variables[index].name)) {
      initialise(index, functionBase);
    }
  }
}

uint64_t ModuleVariables::constantBytes() const {
  uint64_t bytes = 0;
  for (const std::optional<LoadedVariable>& variable : memory_.variables) {
    if (variable && variable->kind == Kind::Constant) bytes += variable->bytes;
  }
  return bytes;
}

void ModuleVariables::findMissing() {
  std::vector<std::vector<uint32_t>> pointingTo(missing_.size());
  std::vector<uint32_t> pending;
  for (uint32_t index = 0; index < missing_.size(); ++index) {
    const ir::Variable& variable = module_.variables[index];
    for (const ir::Relocation& relocation : variable.relocations) {
      if (relocation.target.kind == ir::Operand::Kind::Global) {
        pointingTo[relocation.target.id].push_back(index);
      }
    }
    const bool isPlacedByKernels =
        variable.space == ir::Space::Shared || variable.space == ir::Space::Local;
    if (!isPlacedByKernels && !memory_.variables[index]) {
      missing_[index] = &variable;
      pending.push_back(index);
    }
  }
  while (!pending.empty()) {
    const uint32_t target = pending.back();
    pending.pop_back();
    for (const uint32_t holder : pointingTo[target]) {
      if (missing_[holder] != nullptr) continue;
      missing_[holder] = missing_[target];
      pending.push_back(holder);
    }
  }
}

uint64_t ModuleVariables::addressOf(const ir::Relocation& relocation, uint64_t functionBase) const {
  const ir::Operand& target = relocation.target;
  if (target.kind == ir::Operand::Kind::Function) return functionBase + target.id * kFunctionStride;
  const ir::Variable& variable = module_.variables[target.id];
  const std::optional<LoadedVariable>& loaded = memory_.variables[target.id];
  if (loaded) {
    return loaded->address + target.value - (relocation.generic ? 0 : windowOf(variable.space));
  }
  if (missing_[target.id] != nullptr) return 0;
  throw hydrazine::Error(module_.name + ": an initialiser holds the address of '" + variable.name +
                         "', which is not in global or constant memory");
}

void ModuleVariables::initialise(uint32_t index, uint64_t functionBase) const {
  const ir::Variable& variable = module_.variables[index];
  const auto write = [&](uint64_t offset, const uint8_t* source, uint64_t bytes) {
    if (offset > variable.bytes() || bytes > variable.bytes() - offset) {
      throw hydrazine::Error(module_.name + ": the initialiser of '" + variable.name +
                             "' is larger than the variable");
    }
    std::copy_n(source, bytes,
                reinterpret_cast<uint8_t*>(memory_.variables[index]->address + offset));
  };
  clear(*memory_.variables[index]);
  write(0, variable.initializer.data(), variable.initializer.size());
  for (const ir::Relocation& relocation : variable.relocations) {
    const uint64_t bits = addressOf(relocation, functionBase) >> (8 * relocation.firstByte);
    write(relocation.offset, reinterpret_cast<const uint8_t*>(&bits), relocation.bytes);
  }
}

}  // namespace ocelot::executive
