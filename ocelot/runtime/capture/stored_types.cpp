#include "ocelot/runtime/capture/stored_types.h"

#include <algorithm>
#include <set>
#include <utility>

#include "ocelot/runtime/capture/kernel_facts.h"
#include "ocelot/transforms/emitter.h"

namespace ocelot::runtime::capture {
namespace {

using ir::Opcode;
using ir::Type;

/// Stands for whatever is not known to be floating point, until a store gives it a size.
constexpr TypeSet kOther = setOf(Type::None);

TypeSet floatSetOf(Type type) {
  if (type == Type::F16 || type == Type::F16x2) return setOf(Type::F16);
  if (type == Type::BF16 || type == Type::BF16x2) return setOf(Type::BF16);
  if (type == Type::F32 || type == Type::TF32) return setOf(Type::F32);
  return type == Type::F64 ? setOf(type) : 0;
}

bool onlyMovesBits(Opcode opcode) {
  return opcode == Opcode::Mov || opcode == Opcode::Selp || opcode == Opcode::Shfl ||
         opcode == Opcode::Prmt;
}

/// What a register may hold.
struct Holding {
  TypeSet types = 0;
  /// Where it may point; null for anywhere.
  std::set<const Buffer*> targets;

  /// Returns whether that added anything.
  bool join(const Holding& other) {
    const std::pair before(types, targets.size());
    types |= other.types;
    targets.insert(other.targets.begin(), other.targets.end());
    return before != std::pair(types, targets.size());
  }
};

class StoreFinder {
 public:
  StoreFinder(const ir::Module& module, const LaunchRecord& record)
      : module_(module), record_(record) {}

  /// The types stored, by target as in `Holding`.
  std::map<const Buffer*, TypeSet> run() && {
    const std::vector<const ir::Function*> code = codeOf(module_, record_.kernel);
    std::vector<std::vector<Holding>> registers(code.size());
    for (changed_ = true; std::exchange(changed_, false);) {
      for (size_t i = 0; i < code.size(); ++i) {
        registers[i].resize(code[i]->registers.size());
        function_ = code[i];
        registers_ = registers[i];
        for (const ir::BasicBlock& block : function_->blocks) {
          for (const ir::Instruction& instruction : block.instructions) visit(instruction);
        }
      }
    }
    return std::move(stored_);
  }

 private:
  void visit(const ir::Instruction& instruction) {
    Holding sources;
    for (const ir::Operand& operand : instruction.operands) {
      if (!operand.written && !operand.address && operand.type != Type::Pred) {
        sources.join(holdingOf(operand));
      }
    }
    const ir::Operand* address = transforms::addressOperand(instruction);
    const ir::Space space = instruction.mnemonic->space();
    const bool isGlobal = space == ir::Space::Global || space == ir::Space::Generic;
    if (address && instruction.does(ir::WritesMemory)) {
      const TypeSet types = typesStoredBy(instruction, sources.types);
      if (space != ir::Space::Global) {
        changed_ |= onChip_.join({types});
      }
      if (isGlobal) store(holdingOf(*address).targets, types);
    }
    for (const ir::Operand& operand : instruction.operands) {
      if (!operand.written || !operand.isRegister()) continue;
      Holding result{floatSetOf(operand.type)};
      if (result.types == 0) {
        result.types = onlyMovesBits(instruction.opcode()) ? sources.types : kOther;
        if (address && space != ir::Space::Global) result.types |= onChip_.types;
      }
      if (ir::bitsOf(operand.type) == 64) {
        result.targets = address ? loadedFrom(*address) : sources.targets;
      }
      changed_ |= registers_[operand.id].join(result);
    }
  }

  Holding holdingOf(const ir::Operand& operand) const {
    if (operand.isRegister()) return registers_[operand.id];
    if (operand.kind != ir::Operand::Kind::Global) return {};
    const auto named =
        std::ranges::find(record_.buffers, module_.variables[operand.id].name, &Buffer::name);
    return named == record_.buffers.end() ? Holding{} : Holding{.targets = {&*named}};
  }

  std::set<const Buffer*> loadedFrom(const ir::Operand& address) const {
    if (function_->name == record_.kernel && address.kind == ir::Operand::Kind::Variable) {
      for (size_t i = 0; i < std::min(function_->parameters.size(), record_.slots.size()); ++i) {
        if (function_->parameters[i].id != address.id) continue;
        const Buffer* buffer =
            record_.bufferAt(record_.wordAt(record_.slots[i].offset + address.value));
        return buffer ? std::set{buffer} : std::set<const Buffer*>{};
      }
    }
    return {nullptr};
  }

  TypeSet typesStoredBy(const ir::Instruction& instruction, TypeSet sources) const {
    const std::vector<Type>& named = instruction.mnemonic->types;
    if (named.empty()) return onChip_.types;
    if (const TypeSet floats = floatSetOf(named.back())) return floats;
    const unsigned bits = std::clamp(ir::bitsOf(named.back()), 8U, 64U);
    TypeSet types = 0;
    for (const Type type : {Type::F16, Type::BF16, Type::F32, Type::F64}) {
      if (ir::bitsOf(type) <= bits) types |= sources & setOf(type);
    }
    return types != 0 && types == sources ? types : types | setOf(ir::bitsType(bits));
  }

  void store(const std::set<const Buffer*>& targets, TypeSet types) {
    for (const Buffer* target : targets) stored_[target] |= types;
  }

  const ir::Module& module_;
  const LaunchRecord& record_;
  const ir::Function* function_ = nullptr;
  std::span<Holding> registers_;
  /// Shared, local and parameter memory, as one cell.
  Holding onChip_;
  std::map<const Buffer*, TypeSet> stored_;
  bool changed_ = false;
};

}  // namespace

StoredTypes::StoredTypes(const ir::Module& module, const LaunchRecord& record)
    : known_(StoreFinder(module, record).run()), anywhere_(known_[nullptr]) {}

TypeSet StoredTypes::in(const Buffer& buffer) const {
  if (buffer.layout) {
    const semantics::TexelFormat format = buffer.layout->texels.format;
    if (format.kind != semantics::ChannelKind::Float) {
      return setOf(ir::bitsType(format.channelBits()));
    }
    return setOf(format.channelBytes == 2 ? Type::F16 : Type::F32);
  }
  const auto found = known_.find(&buffer);
  return anywhere_ | (found == known_.end() ? 0 : found->second);
}

}  // namespace ocelot::runtime::capture
