#include "ocelot/executive/loader/binder.h"

#include <map>
#include <optional>
#include <utility>

#include "hydrazine/bits.h"
#include "ocelot/executive/address_map.h"
#include "ocelot/executive/fault.h"
#include "ocelot/executive/loader/frame_layout.h"
#include "ocelot/executive/loader/module_variables.h"
#include "ocelot/ir/printer.h"
#include "ocelot/transforms/emitter.h"

namespace ocelot::executive {
namespace {

using ir::Opcode;
using ir::Operand;
using Kind = ir::Operand::Kind;

/// Whether a variable named here stands for its generic address.
bool isGeneric(const ir::Instruction& instruction, const Operand& operand) {
  const Opcode opcode = instruction.opcode();
  if (opcode == Opcode::Isspacep) return true;
  return instruction.mnemonic->spaces.empty() &&
         (operand.address || opcode == Opcode::Mapa || opcode == Opcode::Getctarank);
}

void makeImmediate(Operand& operand, uint64_t address) {
  if (operand.address || operand.type == ir::Type::None) operand.type = ir::Type::U64;
  operand.kind = Kind::Immediate;
  operand.id = 0;
  operand.value = address & hydrazine::lowBits(ir::bitsOf(operand.type));
}

class Binder {
 public:
  Binder(const ir::Module& module, BoundFunction& bound, const FrameLayout& frame,
         const Symbols& symbols)
      : module_(module),
        code_(bound.code),
        frame_(frame),
        symbols_(symbols),
        table_(bound.symbols) {}

  void run() {
    for (const Operand& formal : code_.parameters) table_.parameters.push_back(symbolOf(formal));
    for (const Operand& formal : code_.results) table_.results.push_back(symbolOf(formal));
    uint32_t earlier = 0;
    for (ir::BasicBlock& block : code_.blocks) {
      std::vector<ir::Instruction> unbound = std::exchange(block.instructions, {});
      block.instructions.reserve(unbound.size());
      for (ir::Instruction& instruction : unbound) {
        transforms::Emitter before(code_, block.instructions, instruction);
        const size_t firstUse = table_.uses.size();
        noteUses(instruction);
        for (Operand& operand : instruction.operands) bindOperand(instruction, operand, before);
        for (trace::SymbolUse& use : std::span(table_.uses).subspan(firstUse)) {
          use.instruction = earlier + block.instructions.size();
        }
        block.instructions.push_back(std::move(instruction));
      }
      earlier += block.instructions.size();
    }
    if (frameBase_) loadFrameBase();
  }

 private:
  void noteUses(const ir::Instruction& instruction) {
    for (uint32_t index = 0; index < instruction.operands.size(); ++index) {
      const Operand& operand = instruction.operands[index];
      if (operand.kind != Kind::Variable && operand.kind != Kind::Global) continue;
      refuseReference(instruction, operand);
      table_.uses.push_back({.operand = index, .symbol = symbolOf(operand)});
    }
  }

  uint32_t symbolOf(const Operand& operand) {
    const auto [entry, isNew] = indices_.try_emplace({operand.kind, operand.id}, indices_.size());
    if (isNew) table_.symbols.push_back(describe(operand));
    return entry->second;
  }

  trace::Symbol describe(const Operand& operand) const {
    if (operand.kind == Kind::Global) {
      const ir::Variable& variable = module_.variables[operand.id];
      const bool isUnsized = variable.linkage == ir::Linkage::Extern || variable.count == 0;
      return {variable.name,    variable.space, symbols_.variables.at(operand.id),
              variable.bytes(), false,          variable.space == ir::Space::Shared && isUnsized};
    }
    const bool isParameter = frame_.isKernelParameter[operand.id];
    const Slot slot = frame_.slots[operand.id];
    return {code_.variables[operand.id].name, isParameter ? ir::Space::Param : ir::Space::Local,
            slot.offset, slot.bytes, !isParameter};
  }

  /// An address in place of a texture, sampler or surface would be taken for an object's handle.
  void refuseReference(const ir::Instruction& instruction, const Operand& operand) const {
    const ir::Variable& variable =
        (operand.kind == Kind::Global ? module_.variables : code_.variables)[operand.id];
    const bool samples = instruction.opcode() >= Opcode::Tex && instruction.opcode() <= Opcode::Suq;
    if (!samples && !isOpaque(variable.type)) return;
    throw Fault(FaultKind::Unsupported,
                ir::describePosition(module_, instruction) + ": '" + variable.name +
                    "' is used as a texture or surface reference; only objects are supported");
  }

  void bindOperand(ir::Instruction& instruction, Operand& operand, transforms::Emitter& before) {
    const bool isCall = instruction.opcode() == Opcode::Call;
    if (operand.kind == Kind::Function && !isCall) {
      makeImmediate(operand, symbols_.functionBase + operand.id * kFunctionStride);
    } else if (operand.kind == Kind::Global) {
      const ir::Space space = module_.variables[operand.id].space;
      const uint64_t window = isGeneric(instruction, operand) ? windowOf(space) : 0;
      makeImmediate(operand, window + symbols_.variables.at(operand.id) + operand.value);
    } else if (operand.kind == Kind::Variable && isCall) {
      const Slot slot = frame_.slots[operand.id];
      operand.kind = Kind::Immediate;
      operand.type = ir::Type::U32;
      operand.written = false;
      operand.id = slot.bytes;
      operand.value = slot.offset;
    } else if (operand.kind == Kind::Variable) {
      bindVariable(instruction, operand, before);
    }
  }

  void bindVariable(ir::Instruction& instruction, Operand& operand, transforms::Emitter& before) {
    const ir::Space space =
        frame_.isKernelParameter[operand.id] ? ir::Space::Param : ir::Space::Local;
    if (space == ir::Space::Local && instruction.mnemonic->space() == ir::Space::Param) {
      instruction.mnemonic = &transforms::onLocalMemory(*instruction.mnemonic);
    }
    const uint64_t window = isGeneric(instruction, operand) ? windowOf(space) : 0;
    const uint64_t offset = window + frame_.slots[operand.id].offset + operand.value;
    if (code_.isKernel) return makeImmediate(operand, offset);

    if (!frameBase_) frameBase_ = code_.addRegister(ir::Type::U64);
    operand.kind = Kind::Register;
    if (operand.address) {
      operand.type = ir::Type::U64;
      operand.id = *frameBase_;
      operand.value = offset;
      return;
    }
    Operand address = before.compute(ir::Type::B64, "add.u64",
                                     {Operand::reg(*frameBase_), Operand::immediate(offset)});
    if (ir::bitsOf(operand.type) == 32) {
      address = before.compute(ir::Type::B32, "cvt.u32.u64", {address});
    }
    operand.id = address.id;
    operand.value = 0;
  }

  void loadFrameBase() {
    std::vector<ir::Instruction> load;
    transforms::Emitter(code_, load, {.line = code_.line})
        .emit("mov.u64", {Operand::reg(*frameBase_), Operand::of(ir::Special::FrameBase)});
    std::vector<ir::Instruction>& entry = code_.blocks.front().instructions;
    entry.insert(entry.begin(), std::move(load.front()));
    for (trace::SymbolUse& use : table_.uses) ++use.instruction;
  }

  const ir::Module& module_;
  ir::Function& code_;
  const FrameLayout& frame_;
  const Symbols& symbols_;
  trace::FunctionSymbols& table_;
  std::map<std::pair<Kind, uint32_t>, uint32_t> indices_;
  std::optional<ir::RegisterId> frameBase_;
};

}  // namespace

BoundFunction bind(const ir::Module& module, const ir::Function& function, const Symbols& symbols) {
  const FrameLayout frame(function, function.isKernel ? symbols.moduleLocalBytes : 0);
  BoundFunction bound{
      .code = function, .frameBytes = frame.bytes, .frameAlignment = frame.alignment};
  Binder(module, bound, frame, symbols).run();
  if (!function.isKernel) {
    for (const Operand& formal : function.parameters)
      bound.parameters.push_back(frame.slots[formal.id]);
    for (const Operand& formal : function.results) bound.results.push_back(frame.slots[formal.id]);
  }
  bound.code.parameters.clear();
  bound.code.results.clear();
  bound.code.variables.clear();
  return bound;
}

}  // namespace ocelot::executive
