#include "ocelot/checkers/memory/pointer_plan.h"

#include <algorithm>
#include <map>

#include "ocelot/analysis/graph.h"

namespace ocelot::checkers {
namespace {

using ir::Opcode;
using Rule = PointerPlan::Rule;

constexpr int kNoOperand = -1;

/// An entry in terms of the indices of operands.
struct Flow {
  Rule rule = Rule::Clear;
  int a = kNoOperand;
  int b = kNoOperand;
  int read = kNoOperand;
  int written = kNoOperand;
};

bool holdsPointers(ir::Type type) { return ir::bitsOf(type) == 64 && !ir::isFloat(type); }

/// A mask that keeps the top bit aligns a pointer; any other takes a part of it.
bool aligns(const ir::Operand& mask) {
  return mask.isImmediate() && (mask.value >> (ir::bitsOf(mask.type) - 1) & 1) != 0;
}

Flow arithmeticFlow(const ir::Instruction& instruction) {
  if (ir::isFloat(instruction.type()) || ir::bitsOf(instruction.type()) < 32) return {};
  switch (instruction.opcode()) {
    case Opcode::Mov:
      return instruction.operands.size() == 2 ? Flow{Rule::Offset, 1} : Flow{};
    case Opcode::Cvt:
    case Opcode::Cvta:
    case Opcode::Mapa:
      return {Rule::Offset, 1};
    case Opcode::And:
      return {Rule::Offset, aligns(instruction.operands[2]) ? 1 : kNoOperand, 1};
    case Opcode::Add:
    case Opcode::Or:
    case Opcode::Xor:
      return {Rule::Sum, 1, 2};
    case Opcode::Sub:
      return {Rule::Difference, 1, 2};
    case Opcode::Neg:
    case Opcode::Not:
      return {Rule::Difference, kNoOperand, 1};
    case Opcode::Mad:
      return {Rule::Offset, 3, 1};
    case Opcode::Mul:
    case Opcode::Div:
    case Opcode::Shl:
    case Opcode::Shr:
      return {Rule::Offset, kNoOperand, 1};
    case Opcode::Selp:
      return {Rule::Select, 1, 2};
    default:
      return {};
  }
}

Flow flowOf(const Step& step) {
  const ir::Instruction& instruction = *step.instruction;
  if (step.role == Role::Compute && instruction.mnemonic->isPure())
    return arithmeticFlow(instruction);
  const auto address = std::ranges::find_if(instruction.operands,
                                            [](const ir::Operand& each) { return each.address; });
  // The brackets of a texture or surface hold a handle and coordinates.
  if (address == instruction.operands.end() || step.role == Role::OtherAccess) return {};
  const int index = static_cast<int>(address - instruction.operands.begin());
  Flow flow{.read = instruction.opcode() == Opcode::Cp && step.role == Role::AsyncCopy ? 1 : index,
            .written = index};
  if (holdsPointers(instruction.type()) && (step.role == Role::Load || step.role == Role::Atomic))
    flow.rule = Rule::Load;
  if (holdsPointers(instruction.type()) && step.role == Role::Store) flow.rule = Rule::Store;
  return flow;
}

/// The nodes that can be reached from node 0.
std::vector<bool> reachable(const analysis::Graph& graph) {
  std::vector<bool> reached(graph.size());
  for (const uint32_t node : analysis::DepthFirst(graph, 0).postOrder) reached[node] = true;
  return reached;
}

/// The graph of flows between registers, as nodes from 1 on, in both directions. Node 0 leads to
/// where pointers come from in the one, and to where they are used in the other.
class Planner {
 public:
  Planner(const ir::Function& code, const std::vector<Step>& steps,
          const trace::FunctionSymbols& symbols)
      : steps_(steps), forward_(code.registers.size() + 1), backward_(forward_.size()) {
    for (const trace::SymbolUse& use : symbols.uses)
      symbols_[{use.instruction, use.operand}] = use.symbol;
    for (uint32_t index = 0; index < steps.size(); ++index)
      addEdges(index, flows_.emplace_back(flowOf(steps[index])));
  }

  void fill(PointerPlan& plan) const {
    const std::vector<bool> mayPoint = reachable(forward_);
    const std::vector<bool> matters = reachable(backward_);
    for (size_t node = 1; node < forward_.size(); ++node) {
      plan.slots.push_back(mayPoint[node] && matters[node] ? plan.slotCount++ : 0);
    }
    for (uint32_t index = 0; index < steps_.size(); ++index)
      plan.entries.push_back(entryFor(index, plan.slots));
  }

 private:
  /// 0 for a variable, and nothing for an operand that is neither that nor a register.
  std::optional<uint32_t> nodeOf(uint32_t index, int operand) const {
    if (operand == kNoOperand) return std::nullopt;
    if (symbols_.contains({index, operand})) return 0;
    const ir::Operand& value = steps_[index].instruction->operands[operand];
    return value.isRegister() ? std::optional(value.id + 1) : std::nullopt;
  }

  void addEdges(uint32_t index, const Flow& flow) {
    const Step& step = steps_[index];
    for (const ir::RegisterId result : step.results) {
      if (flow.rule == Rule::Load) forward_[0].push_back(result + 1);
      for (const auto source : {nodeOf(index, flow.a), nodeOf(index, flow.b)}) {
        if (!source) continue;
        forward_[*source].push_back(result + 1);
        backward_[result + 1].push_back(*source);
      }
    }
    for (const auto address : {nodeOf(index, flow.read), nodeOf(index, flow.written)}) {
      if (address) backward_[0].push_back(*address);
    }
    if (flow.rule != Rule::Store) return;
    for (const ir::RegisterId source : step.sources) backward_[0].push_back(source + 1);
  }

  PointerPlan::Entry entryFor(uint32_t index, const std::vector<PointerPlan::Slot>& slots) const {
    const auto slotOf = [&](int operand) -> PointerPlan::Slot {
      const auto node = nodeOf(index, operand);
      if (!node) return 0;
      return *node == 0 ? PointerPlan::kFirstSymbol + symbols_.at({index, operand})
                        : slots[*node - 1];
    };
    const Flow& flow = flows_[index];
    const Step& step = steps_[index];
    const auto isFollowed = [&](ir::RegisterId id) { return slots[id] != 0; };
    const auto isStored = [&](const ir::Operand& each) {
      return each.isRegister() && !each.address && isFollowed(each.id);
    };
    const bool matters = flow.rule == Rule::Store
                             ? std::ranges::any_of(step.instruction->operands, isStored)
                             : std::ranges::any_of(step.results, isFollowed);
    return {matters ? flow.rule : Rule::Ignore,
            step.results.empty() ? 0 : slots[step.results.front()],
            slotOf(flow.a),
            slotOf(flow.b),
            slotOf(flow.read),
            slotOf(flow.written)};
  }

  const std::vector<Step>& steps_;
  std::vector<Flow> flows_;
  /// By instruction and operand.
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> symbols_;
  analysis::Graph forward_;
  analysis::Graph backward_;
};

}  // namespace

PointerPlan::PointerPlan(const ir::Function& code, const std::vector<Step>& steps,
                         const trace::FunctionSymbols& symbols)
    : slotCount(kFirstSymbol + symbols.symbols.size()) {
  Planner(code, steps, symbols).fill(*this);
}

}  // namespace ocelot::checkers
