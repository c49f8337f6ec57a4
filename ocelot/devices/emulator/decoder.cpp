#include "ocelot/devices/emulator/decoder.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "hydrazine/bits.h"
#include "hydrazine/simd.h"
#include "ocelot/analysis/call_graph.h"
#include "ocelot/analysis/polling.h"
#include "ocelot/devices/emulator/waiting_lanes.h"
#include "ocelot/executive/fault.h"
#include "ocelot/semantics/lane_loops.h"

namespace ocelot::emulator {
namespace {

using executive::Point;
using hydrazine::forHost;
using ir::Opcode;
using semantics::laneBytes;
using Converter = decltype(Conversion::function);

constexpr uint32_t kRegistersBegin =
    hydrazine::roundUp(sizeof(executive::Frame) + sizeof(WaitingLanes), alignof(executive::Frame));

template <typename To, typename From>
void resize(void* to, const void* from, LaneMask lanes) {
  semantics::forLanes(lanes, [=](unsigned lane) {
    static_cast<To*>(to)[lane] = static_cast<To>(static_cast<const From*>(from)[lane]);
  });
}

void negate(void* to, const void* from, LaneMask /*lanes*/) {
  semantics::forAllLanes([=](unsigned lane) {
    static_cast<uint32_t*>(to)[lane] = static_cast<const uint32_t*>(from)[lane] ^ 1;
  });
}

template <typename From>
Converter resizerTo(unsigned bytes) {
  if (bytes == sizeof(uint32_t)) return forHost<resize<uint32_t, From>>();
  return bytes == sizeof(uint64_t) ? forHost<resize<uint64_t, From>>()
                                   : resize<unsigned __int128, From>;
}

Converter resizer(ir::Type to, ir::Type from) {
  const unsigned bytes = laneBytes(to);
  switch (laneBytes(from)) {
    case sizeof(uint32_t):
      return ir::isSigned(from) ? resizerTo<int32_t>(bytes) : resizerTo<uint32_t>(bytes);
    case sizeof(uint64_t):
      return ir::isSigned(from) ? resizerTo<int64_t>(bytes) : resizerTo<uint64_t>(bytes);
    default:
      return resizerTo<unsigned __int128>(bytes);
  }
}

class Decoder {
 public:
  Decoder(const executive::Kernel& kernel, const ir::Function& function, Sharing sharing)
      : kernel_(kernel), function_(function), flow_(function), polling_(function, flow_) {
    program_.module = &kernel.module();
    program_.function = &function;
    program_.registers = layOutRegisters(function, flow_, sharing, kRegistersBegin);
    program_.mailboxOffset = program_.registers.end;
    addPoint({}, 0);
    for (const ir::BasicBlock& block : function.blocks) {
      blockPositions_.push_back(instructions_.size());
      for (const ir::Instruction& each : block.instructions) instructions_.push_back(&each);
    }
  }

  Program run() && {
    for (ir::BlockId block = 0; block < function_.blocks.size(); ++block) {
      for (const ir::Instruction& instruction : function_.blocks[block].instructions) {
        Step step{.instruction = &instruction, .block = block};
        if (const auto& guard = instruction.guard) {
          step.guard = program_.registers.offsets[guard->predicate];
          step.guardFlip = guard->negated ? semantics::kAllLanes : 0;
        }
        if (instruction.does(ir::Terminates)) {
          decodeTerminator(step);
        } else {
          decodeWork(step);
          makeQuickIfSimple(step);
        }
        program_.steps.push_back(step);
      }
    }
    program_.frameBytes = program_.mailboxOffset + mailboxSlots_ * executive::kMailboxStride;
    return std::move(program_);
  }

 private:
  Position position() const { return program_.steps.size(); }

  void decodeTerminator(Step& step) {
    const ir::Instruction& instruction = *step.instruction;
    switch (instruction.opcode()) {
      case Opcode::Bra:
        step.kind = Step::Kind::Branch;
        return addEdges(step);
      case Opcode::Brx:
        step.kind = Step::Kind::Switch;
        addOperands(step, instruction.at(0));
        return addEdges(step);
      case Opcode::Ret:
        step.kind = function_.isKernel ? Step::Kind::Exit : Step::Kind::Return;
        return;
      default:
        step.kind = instruction.opcode() == Opcode::Exit ? Step::Kind::Exit : Step::Kind::Trap;
    }
  }

  void decodeWork(Step& step) {
    const ir::Instruction& instruction = *step.instruction;
    const bool calls = executive::callsDeviceFunction(kernel_, instruction);
    if (calls || instruction.does(ir::Synchronises)) {
      step.kind = Step::Kind::Stop;
      step.point =
          addPoint({calls ? Point::Kind::Call : Point::Kind::Barrier, &instruction}, position());
    } else if (const auto operation = semantics::findOperation(instruction)) {
      step.operation = *operation;
    } else {
      step.service = executive::findService(kernel_, instruction);
    }
    // An instruction that Ocelot lacks must fail, and not first wait for other lanes.
    if (instruction.opcode() == Opcode::Unsupported) return;
    if (step.kind == Step::Kind::Plain && instruction.does(ir::Collective)) {
      step.kind = Step::Kind::Collective;
      step.point = addPoint({Point::Kind::Collective, &instruction}, position());
    }
    addOperands(step, valuesOf(instruction));
    if (step.kind != Step::Kind::Plain) {
      mailboxSlots_ = std::max<size_t>(mailboxSlots_, step.operandCount);
    }
  }

  void makeQuickIfSimple(Step& step) const {
    step.isQuick = step.kind == Step::Kind::Plain && step.guard == 0 &&
                   step.operandCount <= kQuickOperands &&
                   step.conversionsBefore + step.conversionsAfter == 0;
    if (!step.isQuick) return;
    std::copy_n(program_.operands.begin() + step.firstOperand, step.operandCount,
                step.quickOperands.begin());
  }

  /// The first operands, up to the last whose lanes anyone reads or writes.
  static std::span<const ir::Operand> valuesOf(const ir::Instruction& instruction) {
    if (executive::isPlainBarrier(instruction)) return {};
    if (instruction.opcode() != Opcode::Call) return instruction.operands;
    const ir::Operand& callee = instruction.at(analysis::kCallee).front();
    if (callee.kind == ir::Operand::Kind::Function) return {};
    return {instruction.operands.data(), &callee + 1};
  }

  PointId addPoint(Point point, Position where) {
    program_.points.push_back(point);
    program_.pointPositions.push_back(where);
    return program_.points.size() - 1;
  }

  void addEdges(Step& step) {
    step.firstEdge = program_.edges.size();
    for (const ir::Operand& operand : step.instruction->operands) {
      if (operand.kind != ir::Operand::Kind::Label) continue;
      Edge edge = edgeTo(blockPositions_[operand.id]);
      if (operand.id <= step.block && polling_.isPollingHeader[operand.id]) {
        edge.poll = addPoint({Point::Kind::Poll, step.instruction}, edge.target);
      }
      program_.edges.push_back(edge);
    }
    program_.edges.push_back(edgeTo(position() + 1));
  }

  Edge edgeTo(Position target) const {
    if (target == instructions_.size()) return {target};
    const ir::Instruction& first = *instructions_[target];
    return {.target = target,
            .leaves =
                !first.guard && (first.opcode() == Opcode::Ret || first.opcode() == Opcode::Exit)};
  }

  void addOperands(Step& step, std::span<const ir::Operand> operands) {
    if (operands.size() > kMostOperands) {
      throw executive::Fault(executive::FaultKind::Unsupported,
                             fmt::format("{} at PTX line {} has too many operands",
                                         step.instruction->mnemonic->text, step.instruction->line));
    }
    step.firstOperand = program_.operands.size();
    step.operandCount = operands.size();
    step.firstConversion = program_.conversions.size();
    nextTemporary_ = program_.registers.end;
    std::vector<Conversion> after;
    for (const ir::Operand& operand : operands) {
      ArrayRef array = arrayOf(operand);
      if (const Converter convert = converterFor(operand)) {
        const ArrayRef temporary = addTemporary(operand.type);
        if (operand.written) {
          after.push_back({convert, array, temporary});
        } else {
          program_.conversions.push_back({convert, temporary, array});
          ++step.conversionsBefore;
        }
        array = temporary;
      }
      program_.operands.push_back(array);
    }
    step.conversionsAfter = after.size();
    program_.conversions.insert(program_.conversions.end(), after.begin(), after.end());
  }

  ArrayRef arrayOf(const ir::Operand& operand) {
    switch (operand.kind) {
      case ir::Operand::Kind::Register:
        return ArrayRef::inFrame(program_.registers.offsets[operand.id]);
      case ir::Operand::Kind::Immediate:
        return constant(operand.value, laneBytes(operand.type));
      case ir::Operand::Kind::Sink:
        return addTemporary(operand.type);
      default:
        return {};
    }
  }

  /// Null if the instruction can use the operand's own array.
  Converter converterFor(const ir::Operand& operand) const {
    if (operand.negated && operand.type == ir::Type::Pred) return forHost<negate>();
    if (!operand.isRegister()) return nullptr;
    const ir::Type declared = function_.registers[operand.id].type;
    if (laneBytes(declared) == laneBytes(operand.type)) return nullptr;
    return operand.written ? resizer(declared, operand.type) : resizer(operand.type, declared);
  }

  ArrayRef addTemporary(ir::Type type) {
    const ArrayRef array = ArrayRef::inFrame(nextTemporary_);
    nextTemporary_ += size_t{laneBytes(type)} * kWarpSize;
    program_.mailboxOffset = std::max(program_.mailboxOffset, nextTemporary_);
    return array;
  }

  ArrayRef constant(int64_t value, size_t bytes) {
    const auto [entry, isNew] = constants_.try_emplace({value, bytes});
    if (isNew) {
      std::byte* lanes = program_.constants.emplace_back().lanes.data();
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        std::memcpy(lanes + lane * bytes, &value, std::min(bytes, sizeof(value)));
      }
      entry->second = ArrayRef::fixed(lanes);
    }
    return entry->second;
  }

  const executive::Kernel& kernel_;
  const ir::Function& function_;
  analysis::ControlFlow flow_;
  analysis::Polling polling_;
  Program program_;
  /// By position.
  std::vector<const ir::Instruction*> instructions_;
  std::vector<Position> blockPositions_;
  std::map<std::pair<int64_t, size_t>, ArrayRef> constants_;
  size_t nextTemporary_ = 0;
  size_t mailboxSlots_ = 0;
};

}  // namespace

Program decode(const executive::Kernel& kernel, const ir::Function& function, Sharing sharing) {
  return Decoder(kernel, function, sharing).run();
}

}  // namespace ocelot::emulator
