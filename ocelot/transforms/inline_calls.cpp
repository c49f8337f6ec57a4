#include <algorithm>
#include <utility>

#include "hydrazine/bits.h"
#include "ocelot/analysis/call_graph.h"
#include "ocelot/transforms/block_editor.h"
#include "ocelot/transforms/emitter.h"
#include "ocelot/transforms/passes.h"

namespace ocelot::transforms {
namespace {

using ir::Opcode;
using ir::Operand;
using Kind = ir::Operand::Kind;

/// A callee this small is hardly more code than a call to it.
constexpr size_t kTinyCallee = 32;

template <typename Predicate>
bool anyInstruction(const ir::Function& function, Predicate predicate) {
  return std::ranges::any_of(function.blocks, [&](const ir::BasicBlock& block) {
    return std::ranges::any_of(block.instructions, predicate);
  });
}

/// Returning from a function frees what it has allocated.
bool movesStack(const ir::Instruction& instruction) {
  return instruction.opcode() == Opcode::Alloca || instruction.opcode() == Opcode::Stackrestore;
}

bool names(const Operand& operand, uint32_t variable) {
  return operand.kind == Kind::Variable && operand.id == variable;
}

/// Whether a callee's parameter or result is used by name alone, and only by `opcode`.
bool isOnlyAccessedBy(const ir::Function& callee, uint32_t formal, Opcode opcode) {
  return !anyInstruction(callee, [&](const ir::Instruction& instruction) {
    return std::ranges::any_of(instruction.operands, [&](const Operand& operand) {
      return names(operand, formal) && !(operand.address && instruction.opcode() == opcode &&
                                         instruction.mnemonic->space() == ir::Space::Param);
    });
  });
}

/// One call being replaced: where each of the callee's names leads in the caller.
class Expansion {
 public:
  /// The `.local` variables of all inlined bodies share the variable `frames`, as they would have
  /// shared the stack.
  Expansion(ir::Function& caller, const ir::Function& callee, const ir::Instruction& call,
            uint32_t frames)
      : caller_(caller),
        callee_(callee),
        call_(call),
        firstRegister_(caller.registers.size()),
        firstPrototype_(caller.prototypes.size()),
        variables_(callee.variables.size()) {
    for (const ir::Register& declared : callee.registers) caller.addRegister(declared.type);
    std::ranges::copy(callee.prototypes, std::back_inserter(caller.prototypes));
    placeFormals(callee.parameters, analysis::kCallArguments, Opcode::Ld);
    placeFormals(callee.results, analysis::kCallResults, Opcode::St);
    placeOtherVariables(frames);
  }

  /// Puts the body after `block`, adds the new blocks to `order` and returns the one that follows
  /// the call.
  ir::BlockId insertAfter(ir::BlockId block, BlockEditor& editor, std::vector<ir::BlockId>& order) {
    const ir::BlockId entry = editor.addAfter(block);
    const ir::BlockId firstBlock = caller_.blocks.size();
    ir::BlockId last = entry;
    for (size_t i = 0; i < callee_.blocks.size(); ++i) last = editor.addAfter(last);
    const ir::BlockId exit = editor.addAfter(last);
    const ir::BlockId after = editor.addAfter(exit);
    for (ir::BlockId added = entry; added <= after; ++added) order.push_back(added);
    if (call_.guard) editor.skipUnless(block, *call_.guard, after, call_);

    copyFormals(callee_.parameters, analysis::kCallArguments, entry);
    for (ir::BlockId id = 0; id < callee_.blocks.size(); ++id) {
      copyBlock(id, firstBlock, exit);
      if (!analysis::fallsThrough(callee_.blocks[id])) editor.fallsInto(firstBlock + id) = kNoBlock;
    }
    copyFormals(callee_.results, analysis::kCallResults, exit);
    return after;
  }

 private:
  struct Place {
    uint32_t variable = 0;
    uint64_t offset = 0;
  };

  /// The body uses the call's own variable where nothing could tell; otherwise a local copy.
  void placeFormals(const std::vector<Operand>& formals, unsigned position, Opcode access) {
    for (size_t i = 0; i < formals.size(); ++i) {
      ir::Variable formal = callee_.variables[formals[i].id];
      uint32_t variable = call_.at(position)[i].id;
      const auto isSame = [&](const Operand& operand) { return names(operand, variable); };
      if (std::ranges::count_if(call_.operands, isSame) > 1 ||
          caller_.variables[variable].bytes() < formal.bytes() ||
          caller_.variables[variable].alignment < formal.alignment ||
          !isOnlyAccessedBy(callee_, formals[i].id, access)) {
        formal.space = ir::Space::Local;
        formal.attributes.clear();
        variable = addVariable(caller_, std::move(formal));
      }
      variables_[formals[i].id] = {variable, 0};
    }
  }

  void placeOtherVariables(uint32_t frames) {
    uint64_t end = 0;
    for (uint32_t id = 0; id < variables_.size(); ++id) {
      const ir::Variable& variable = callee_.variables[id];
      if (variables_[id]) continue;
      if (variable.space == ir::Space::Param) {
        variables_[id] = {addVariable(caller_, variable), 0};
        continue;
      }
      end = hydrazine::roundUp(end, variable.alignment);
      variables_[id] = {frames, end};
      end += variable.bytes();
      ir::Variable& all = caller_.variables[frames];
      all.count = std::max(all.count, end);
      all.alignment = std::max(all.alignment, variable.alignment);
    }
  }

  void copyFormals(const std::vector<Operand>& formals, unsigned position, ir::BlockId block) {
    Emitter emitter(caller_, caller_.blocks[block].instructions, call_);
    for (size_t i = 0; i < formals.size(); ++i) {
      uint32_t from = call_.at(position)[i].id;
      uint32_t to = variables_[formals[i].id]->variable;
      if (position == analysis::kCallResults) std::swap(from, to);
      if (from != to) emitter.copyVariable(from, to);
    }
  }

  void copyBlock(ir::BlockId id, ir::BlockId firstBlock, ir::BlockId exit) {
    ir::BasicBlock& block = caller_.blocks[firstBlock + id];
    block.pragmas = callee_.blocks[id].pragmas;
    for (ir::Instruction instruction : callee_.blocks[id].instructions) {
      if (instruction.guard) instruction.guard->predicate += firstRegister_;
      if (instruction.opcode() == Opcode::Ret) {
        Emitter emitter(caller_, block.instructions, instruction);
        emitter.emit("bra", {Operand::label(exit)}).guard = instruction.guard;
        continue;
      }
      for (Operand& operand : instruction.operands) {
        if (operand.kind == Kind::Register) operand.id += firstRegister_;
        if (operand.kind == Kind::Label) operand.id += firstBlock;
        if (operand.kind == Kind::Prototype) operand.id += firstPrototype_;
        if (operand.kind == Kind::Variable) renameVariable(instruction, operand);
      }
      block.instructions.push_back(std::move(instruction));
    }
  }

  void renameVariable(ir::Instruction& instruction, Operand& operand) const {
    const Place& place = *variables_[operand.id];
    operand.id = place.variable;
    operand.value = static_cast<int64_t>(place.offset + operand.value);
    if (instruction.mnemonic->space() == ir::Space::Param &&
        caller_.variables[place.variable].space == ir::Space::Local) {
      instruction.mnemonic = &onLocalMemory(*instruction.mnemonic);
    }
  }

  ir::Function& caller_;
  const ir::Function& callee_;
  const ir::Instruction& call_;
  ir::RegisterId firstRegister_;
  uint32_t firstPrototype_;
  std::vector<std::optional<Place>> variables_;
};

class Inliner {
 public:
  Inliner(ir::Function& function, const CalleeSource& source, size_t sizeLimit)
      : function_(function),
        source_(source),
        sizeLimit_(sizeLimit),
        size_(instructionCount(function)),
        editor_(function) {}

  Preserved run() {
    const size_t count = function_.blocks.size();
    for (ir::BlockId block = 0; block < count; ++block) inlineIn(block);
    if (!frames_) return Preserved::Everything;
    editor_.commit(order_);
    return Preserved::Nothing;
  }

 private:
  const ir::Function* bodyFor(const ir::Instruction& call) const {
    const std::optional<uint32_t> index = analysis::directCallee(call);
    const ir::Function* callee = index ? source_(*index) : nullptr;
    if (callee == nullptr ||
        call.at(analysis::kCallArguments).size() != callee->parameters.size() ||
        call.at(analysis::kCallResults).size() != callee->results.size()) {
      return nullptr;
    }
    const size_t size = instructionCount(*callee);
    if (size > kTinyCallee && size_ + size > sizeLimit_) return nullptr;
    return canInline(*callee) ? callee : nullptr;
  }

  void inlineIn(ir::BlockId block) {
    order_.push_back(block);
    std::vector<ir::Instruction>& code = function_.blocks[block].instructions;
    if (std::ranges::none_of(code, [&](const auto& call) { return bodyFor(call) != nullptr; })) {
      return;
    }
    for (ir::Instruction& instruction : std::exchange(code, {})) {
      const ir::Function* callee = bodyFor(instruction);
      if (callee == nullptr) {
        function_.blocks[block].instructions.push_back(std::move(instruction));
        continue;
      }
      if (!frames_) frames_ = addVariable(function_, {.space = ir::Space::Local, .isArray = true});
      size_ += instructionCount(*callee);
      Expansion expansion(function_, *callee, instruction, *frames_);
      block = expansion.insertAfter(block, editor_, order_);
    }
  }

  ir::Function& function_;
  const CalleeSource& source_;
  size_t sizeLimit_;
  size_t size_;
  BlockEditor editor_;
  std::vector<ir::BlockId> order_;
  std::optional<uint32_t> frames_;
};

}  // namespace

bool canInline(const ir::Function& callee) {
  const auto isUnsized = [](const ir::Variable& variable) { return variable.count == 0; };
  return callee.isDefined() && std::ranges::none_of(callee.variables, isUnsized) &&
         !anyInstruction(callee, movesStack);
}

size_t instructionCount(const ir::Function& function) {
  size_t count = 0;
  for (const ir::BasicBlock& block : function.blocks) count += block.instructions.size();
  return count;
}

Pass inlineCalls(CalleeSource source, size_t sizeLimit) {
  return [source = std::move(source), sizeLimit](Unit& unit) {
    return Inliner(unit.function, source, sizeLimit).run();
  };
}

}  // namespace ocelot::transforms
