#include "ocelot/devices/emulator/interpreter.h"

#include <emmintrin.h>
#include <fmt/core.h>

#include <bit>
#include <cstring>

#include "hydrazine/bits.h"
#include "ocelot/devices/emulator/reporter.h"
#include "ocelot/devices/emulator/waiting_lanes.h"
#include "ocelot/executive/fault_position.h"
#include "ocelot/executive/lane_copy.h"
#include "ocelot/executive/services/lanes.h"
#include "ocelot/executive/time_limit.h"

namespace ocelot::emulator {
namespace {

using executive::Fault;
using executive::FaultKind;
using executive::Frame;
using executive::Group;
using executive::kEntryPoint;
using executive::Point;
using hydrazine::SetBits;

/// The lanes in which a predicate holds.
LaneMask maskOf(const std::byte* predicate) {
  LaneMask mask = 0;
  const auto* quads = reinterpret_cast<const __m128i*>(predicate);
  for (unsigned half = 0; half < 2; ++half, quads += 4) {
    const __m128i bytes =
        _mm_packs_epi16(_mm_packs_epi32(quads[0], quads[1]), _mm_packs_epi32(quads[2], quads[3]));
    mask |= static_cast<LaneMask>(_mm_movemask_epi8(_mm_slli_epi16(bytes, 7))) << (16 * half);
  }
  return mask;
}

/// Runs one warp in one frame until it stops. Functions that return a `bool` say whether it goes
/// on.
template <typename Report>
class Interpreter {
 public:
  Interpreter(const Program& program, Group& group, Frame& frame)
      : program_(program),
        frame_(frame),
        waiting_(*reinterpret_cast<WaitingLanes*>(&frame + 1)),
        report_(program, group, frame),
        invocation_{.operands = operands_.data(), .frameBase = frame.localBase, .group = &group} {
    report_.attach(invocation_);
  }

  void run() {
    try {
      if (!begin()) return;
      while (advance()) {
      }
    } catch (const Fault& fault) {
      const ir::Instruction& instruction = *program_.steps[position_].instruction;
      throw withPosition(fault, *program_.module, instruction);
    }
  }

 private:
  std::byte* at(size_t offset) const { return reinterpret_cast<std::byte*>(&frame_) + offset; }
  std::byte* mailbox(size_t operand) const {
    return at(program_.mailboxOffset + operand * executive::kMailboxStride);
  }

  bool begin() {
    active_ = frame_.active;
    position_ = program_.pointPositions[frame_.point];
    if (frame_.point == kEntryPoint) {
      waiting_.clear();
      for (const RegisterLayout::Bank& bank : program_.registers.banks) {
        if (bank.unsetArrays == 0) continue;
        std::memset(at(bank.offset), 0, size_t{bank.unsetArrays} * bank.laneBytes * kWarpSize);
      }
    } else {
      waiting_.keepOnly(frame_.waiting);
      if (active_ != 0 && program_.points[frame_.point].kind != Point::Kind::Poll) {
        takeResults(program_.steps[position_]);
        ++position_;
      }
    }
    return active_ != 0 || switchToLowest();
  }

  /// Executes quick steps, with all that the loop needs in the host's registers, and returns the
  /// first step that is not quick.
  [[gnu::always_inline]] const Step& runQuickSteps() {
    Frame& frame = frame_;
    Position position = position_;
    Position join = waiting_.lowest();
    LaneMask lanes = active_;
    for (const Step* step = &program_.steps[position];; ++step, position_ = ++position) {
      if (position == join) [[unlikely]] {
        lanes = active_ |= waiting_.takeLowest().lanes;
        join = waiting_.lowest();
      }
      if (!step->isQuick) return *step;
      report_.before(*step, lanes, lanes);
      for (size_t i = 0; i < kQuickOperands; i += 2) {
        ArrayRef::resolveTwo(&step->quickOperands[i], frame, &operands_[i]);
      }
      call(*step, lanes);
      report_.after();
    }
  }

  /// Executes instructions, up to one that is not quick.
  [[gnu::always_inline]] bool advance() {
    const Step& step = runQuickSteps();
    LaneMask lanes = active_;
    if (step.guard != 0) lanes &= maskOf(at(step.guard)) ^ step.guardFlip;
    report_.before(step, active_, lanes);
    if (lanes == 0) return goToNext();
    if (step.kind == Step::Kind::Branch) return branch(step, lanes);
    return runOther(step, lanes);
  }

  bool goToNext() {
    report_.after();
    ++position_;
    return true;
  }

  bool runOther(const Step& step, LaneMask lanes) {
    switch (step.kind) {
      case Step::Kind::Plain:
        bindOperands(step, lanes);
        execute(step, lanes);
        return goToNext();
      case Step::Kind::Switch:
        return branchByIndex(step, lanes);
      case Step::Kind::Return:
      case Step::Kind::Exit:
        leave(step, lanes);
        active_ &= ~lanes;
        goToNext();
        return active_ != 0 || switchToLowest();
      case Step::Kind::Trap:
        throwFault(FaultKind::Trap, *invocation_.group, std::countr_zero(lanes), "executes trap");
      default:
        bindOperands(step, lanes);
        if (step.kind == Step::Kind::Stop || lacksMembers(step, lanes)) return wait(step, lanes);
        execute(step, lanes);
        return goToNext();
    }
  }

  [[gnu::always_inline]] void resolveOperands(const Step& step) {
    const ArrayRef* arrays = program_.operands.data() + step.firstOperand;
    Frame& frame = frame_;
    for (unsigned i = 0, count = step.operandCount; i < count; ++i) {
      operands_[i] = arrays[i].resolve(frame);
    }
  }

  [[gnu::always_inline]] void bindOperands(const Step& step, LaneMask lanes) {
    resolveOperands(step);
    if (step.conversionsBefore != 0) convert(step.firstConversion, step.conversionsBefore, lanes);
  }

  [[gnu::always_inline]] void call(const Step& step, LaneMask lanes) {
    if (step.operation.function != nullptr) return step.operation(operands_.data(), lanes);
    invocation_.instruction = step.instruction;
    invocation_.mask = lanes;
    step.service(invocation_);
  }

  [[gnu::always_inline]] void execute(const Step& step, LaneMask lanes) {
    call(step, lanes);
    if (step.conversionsAfter != 0) convertResults(step, lanes);
  }

  void convertResults(const Step& step, LaneMask lanes) const {
    convert(step.firstConversion + step.conversionsBefore, step.conversionsAfter, lanes);
  }

  void convert(size_t first, size_t count, LaneMask lanes) const {
    for (const Conversion& each : std::span(program_.conversions).subspan(first, count)) {
      each.function(each.to.resolve(frame_), each.from.resolve(frame_), lanes);
    }
  }

  /// Whether a collective names lanes that have not exited and are not here.
  bool lacksMembers(const Step& step, LaneMask lanes) const {
    const LaneMask absent = frame_.alive & ~lanes;
    if (absent == 0) return false;
    const auto operand = semantics::memberMaskOperand(*step.instruction);
    if (!operand) return true;
    LaneMask members = 0;
    for (const unsigned lane : SetBits{lanes}) {
      members |= static_cast<const LaneMask*>(operands_[*operand])[lane];
    }
    return (members & absent) != 0;
  }

  /// Hands an instruction to the scheduler.
  bool wait(const Step& step, LaneMask lanes) {
    for (size_t i = 0; i < step.operandCount; ++i) {
      const ir::Operand& operand = step.instruction->operands[i];
      if (operand.written || operands_[i] == nullptr) continue;
      std::memcpy(mailbox(i), operands_[i], size_t{semantics::laneBytes(operand.type)} * kWarpSize);
    }
    if (lanes != active_) waiting_.add(position_ + 1, active_ & ~lanes);
    active_ = lanes;
    report_.stopped();
    return stopAt(step.point);
  }

  /// Completes the instruction that the scheduler has dealt with.
  void takeResults(const Step& step) {
    resolveOperands(step);
    for (size_t i = 0; i < step.operandCount; ++i) {
      const ir::Operand& operand = step.instruction->operands[i];
      if (!operand.written || !operand.isRegister()) continue;
      executive::copyLanes(static_cast<std::byte*>(operands_[i]), mailbox(i),
                           semantics::laneBytes(operand.type), active_);
    }
    convertResults(step, active_);
    report_.resumed(step, active_);
  }

  [[gnu::always_inline]] void watchTime(LaneMask lanes) const {
    if (executive::TimeLimit::isAnyUp()) [[unlikely]] {
      executive::TimeLimit::check(*invocation_.group, std::countr_zero(lanes));
    }
  }

  [[gnu::always_inline]] bool branch(const Step& step, LaneMask lanes) {
    watchTime(lanes);
    report_.after();
    const Edge* edges = &program_.edges[step.firstEdge];
    if (lanes == active_ && edges[0].poll == kEntryPoint && edges[0].target <= waiting_.lowest()) {
      position_ = edges[0].target;
      return true;
    }
    follow(edges[0], lanes);
    follow(edges[1], active_ & ~lanes);
    return switchToLowest();
  }

  bool branchByIndex(const Step& step, LaneMask lanes) {
    watchTime(lanes);
    bindOperands(step, lanes);
    const auto* indices = static_cast<const uint32_t*>(operands_[0]);
    const size_t labels = step.instruction->operands.size() - 1;
    for (const unsigned lane : SetBits{lanes}) {
      if (indices[lane] < labels) continue;
      throwFault(FaultKind::IllegalInstruction, *invocation_.group, lane,
                 fmt::format("gives brx.idx the index {} for {} targets", indices[lane], labels));
    }
    report_.after();
    const Edge* edges = &program_.edges[step.firstEdge];
    for (LaneMask left = lanes; left != 0;) {
      const uint32_t index = indices[std::countr_zero(left)];
      LaneMask same = 0;
      for (const unsigned lane : SetBits{left}) same |= LaneMask{indices[lane] == index} << lane;
      follow(edges[index], same);
      left &= ~same;
    }
    follow(edges[labels], active_ & ~lanes);
    return switchToLowest();
  }

  /// Sends lanes along an edge, to wait for their turn at its end.
  void follow(const Edge& edge, LaneMask lanes) {
    if (lanes == 0) return;
    if (edge.leaves) {
      const Step& last = program_.steps[edge.target];
      report_.before(last, lanes, lanes);
      leave(last, lanes);
      report_.after();
      return;
    }
    waiting_.add(edge.target, lanes);
    if (edge.poll != kEntryPoint && ++pollTurns_ >= executive::kPollTurns) duePoll_ = edge.poll;
  }

  void leave(const Step& step, LaneMask lanes) {
    if (step.kind == Step::Kind::Exit) frame_.alive &= ~lanes;
  }

  /// Gives the turn to the lanes that are furthest behind. The active ones are all accounted for.
  bool switchToLowest() {
    if (waiting_.empty()) {
      active_ = 0;
      return stopAt(executive::kFinished);
    }
    const auto [position, lanes] = waiting_.takeLowest();
    position_ = position;
    active_ = lanes;
    if (duePoll_ != kEntryPoint && program_.pointPositions[duePoll_] == position) {
      return stopAt(duePoll_);
    }
    return true;
  }

  bool stopAt(PointId point) {
    frame_.point = point;
    frame_.active = active_;
    frame_.waiting = waiting_.lanes();
    return false;
  }

  const Program& program_;
  Frame& frame_;
  WaitingLanes& waiting_;
  [[no_unique_address]] Report report_;
  Position position_ = 0;
  LaneMask active_ = 0;
  uint32_t pollTurns_ = 0;
  PointId duePoll_ = kEntryPoint;
  /// Of the instruction in hand.
  std::array<void*, kMostOperands> operands_;
  executive::Invocation invocation_;
};

}  // namespace

void interpret(const Program& program, Group& group, Frame& frame) {
  Interpreter<NoReporter>(program, group, frame).run();
}

void interpretObserved(const Program& program, Group& group, Frame& frame) {
  Interpreter<Reporter>(program, group, frame).run();
}

void interpretFollowed(const Program& program, Group& group, Frame& frame) {
  Interpreter<FollowerReporter>(program, group, frame).run();
}

}  // namespace ocelot::emulator
