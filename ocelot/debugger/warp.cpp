#include "ocelot/debugger/warp.h"

#include <algorithm>
#include <bit>

#include "hydrazine/bits.h"

namespace ocelot::debugger {
namespace {

unsigned wordsIn(const ir::Register& reg) { return reg.type == ir::Type::B128 ? 2 : 1; }

/// The first instruction from the start of a block on, since blocks may be empty.
const ir::Instruction* firstFrom(const ir::Function& function, ir::BlockId block) {
  for (; block < function.blocks.size(); ++block) {
    const auto& instructions = function.blocks[block].instructions;
    if (!instructions.empty()) return &instructions.front();
  }
  return nullptr;
}

bool endsThread(const trace::InstructionEvent& event) {
  const ir::Opcode opcode = event.instruction->opcode();
  return opcode == ir::Opcode::Exit || (opcode == ir::Opcode::Ret && event.callers.empty());
}

}  // namespace

bool hasSourceLine(const ir::Module& module, uint32_t location) {
  return location != 0 && module.locations[location - 1].line != 0;
}

void Warp::arrive(const ir::Module& module, const trace::InstructionEvent& event) {
  const Position* last = positionOf(std::countr_zero(event.active));
  if (last == nullptr || last->callers.size() < event.callers.size()) {
    for (Register& reg : activationOf(event).registers) reg.written &= ~event.active;
  }
  moveTo(module, event).isDone = false;
}

void Warp::complete(const ir::Module& module, const trace::InstructionEvent& event) {
  moveTo(module, event).isDone = true;
  copyResults(event);
  if (endsThread(event)) {
    exited_ |= event.executing;
    forget(event.executing);
  }
}

Position& Warp::moveTo(const ir::Module& module, const trace::InstructionEvent& event) {
  auto found = std::ranges::find(positions_, event.active, &Position::lanes);
  if (found == positions_.end()) {
    const Position* last = positionOf(std::countr_zero(event.active));
    Position joined = last != nullptr ? *last : Position{};
    joined.lanes = event.active;
    forget(event.active);
    found = positions_.insert(positions_.end(), std::move(joined));
  }
  Position& position = *found;
  if (hasSourceLine(module, event.instruction->location)) {
    position.lineLocation = event.instruction->location;
  } else if (position.callers.size() != event.callers.size()) {
    position.lineLocation = 0;
  }
  position.executing = event.executing;
  position.function = event.function;
  position.basicBlock = event.basicBlock;
  position.instruction = event.instruction;
  position.frameBase = event.frameBase;
  position.callers.assign(event.callers.begin(), event.callers.end());
  return position;
}

void Warp::forget(LaneMask lanes) {
  for (Position& position : positions_) position.lanes &= ~lanes;
  std::erase_if(positions_, [](const Position& position) { return position.lanes == 0; });
}

void Warp::copyResults(const trace::InstructionEvent& event) {
  for (const ir::Operand& operand : event.instruction->operands) {
    if (!operand.written || !operand.isRegister()) continue;
    const ir::Register& declared = event.function->registers[operand.id];
    const unsigned words = wordsIn(declared);
    Register& copy = activationOf(event).registers[operand.id];
    copy.written |= event.executing;
    copy.type = operand.type;
    copy.words.resize(size_t{words} * kWarpSize);
    const void* lanes = event.registers->lanes(operand.id);
    const bool isNarrow = ir::bytesOf(declared.type) < sizeof(uint64_t);
    for (const unsigned lane : hydrazine::SetBits{event.executing}) {
      for (unsigned i = lane * words; i < (lane + 1) * words; ++i) {
        copy.words[i] = isNarrow ? static_cast<const uint32_t*>(lanes)[i]
                                 : static_cast<const uint64_t*>(lanes)[i];
      }
    }
  }
}

const Warp::Activation* Warp::find(size_t depth, const ir::Function& function) const {
  const auto found = std::ranges::find_if(activations_, [&](const Activation& activation) {
    return activation.depth == depth && activation.function == &function;
  });
  return found == activations_.end() ? nullptr : &*found;
}

Warp::Activation& Warp::activationOf(const trace::InstructionEvent& event) {
  if (const Activation* known = find(event.callers.size(), *event.function)) {
    return activations_[known - activations_.data()];
  }
  activations_.push_back({event.callers.size(), event.function, event.symbols,
                          std::vector<Register>(event.function->registers.size())});
  return activations_.back();
}

const Position* Warp::positionOf(unsigned lane) const {
  const auto found = std::ranges::find_if(
      positions_, [&](const Position& position) { return hasLane(position.lanes, lane); });
  return found == positions_.end() ? nullptr : &*found;
}

const ir::Instruction& Warp::instructionAhead(const Position& position, unsigned lane) const {
  const ir::Instruction& last = *position.instruction;
  if (!position.isDone) return last;
  const ir::Function& function = *position.function;
  const ir::Instruction* ahead = nullptr;
  if (!last.does(ir::Terminates) || !hasLane(position.executing, lane)) {
    const bool endsBlock = &last == &function.blocks[position.basicBlock].instructions.back();
    ahead = endsBlock ? firstFrom(function, position.basicBlock + 1) : &last + 1;
  } else if (last.opcode() == ir::Opcode::Bra) {
    ahead = firstFrom(function, last.operands[0].id);
  } else if (last.opcode() == ir::Opcode::Brx) {
    const ir::Operand& index = last.operands[0];
    const auto held =
        index.isRegister() ? read(position.callers.size(), function, index.id, lane) : std::nullopt;
    ahead = firstFrom(function, last.operands.at(1 + (held ? held->words[0] : index.value)).id);
  }
  return ahead != nullptr ? *ahead : last;
}

std::optional<RegisterValue> Warp::read(size_t depth, const ir::Function& function,
                                        ir::RegisterId id, unsigned lane) const {
  const Activation* activation = find(depth, function);
  if (activation == nullptr || !hasLane(activation->registers[id].written, lane)) return {};
  const Register& copy = activation->registers[id];
  const unsigned words = wordsIn(function.registers[id]);
  RegisterValue value{copy.type};
  std::copy_n(copy.words.begin() + size_t{lane} * words, words, value.words.begin());
  return value;
}

const trace::FunctionSymbols& Warp::symbolsOf(size_t depth, const ir::Function& function) const {
  static const trace::FunctionSymbols kNone;
  const Activation* activation = find(depth, function);
  return activation != nullptr && activation->symbols != nullptr ? *activation->symbols : kNone;
}

}  // namespace ocelot::debugger
