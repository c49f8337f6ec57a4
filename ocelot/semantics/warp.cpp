#include <array>
#include <functional>

#include "ocelot/semantics/families.h"
#include "ocelot/semantics/lanes.h"

namespace ocelot::semantics {
namespace {

using hydrazine::forHost;
using hydrazine::SetBits;
using ir::Opcode;

template <typename T>
std::array<T, kWarpSize> snapshot(const void* operand) {
  std::array<T, kWarpSize> values;
  std::memcpy(values.data(), operand, sizeof values);
  return values;
}

template <typename T>
LaneMask lanesHolding(const T* values, T value) {
  LaneMask lanes = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    lanes |= kLaneBits<LaneMask>[lane] & (values[lane] == value ? kAllLanes : 0);
  }
  return lanes;
}

uint32_t* wordsOf(void* operand) { return static_cast<uint32_t*>(operand); }

/// Which optional operands an instruction has.
struct Shape {
  static constexpr bool kIsDetail = true;
  /// A predicate result follows the first, so the sources start at operand 2.
  bool paired = false;
  /// The index of the member mask; 0 if there is none.
  uint8_t members = 0;

  unsigned firstSource() const { return paired ? 2 : 1; }
};

/// Calls `visit(team, members)` for each set of lanes that name the same mask. The members are
/// the lanes of that mask which have met. A team's result may overwrite its own masks.
template <typename Visit>
void forEachTeam(Operands operands, LaneMask mask, Shape shape, Visit visit) {
  if (shape.members == 0) {
    visit(mask, mask);
    return;
  }
  const LaneMask* named = wordsOf(operands[shape.members]);
  for (LaneMask left = mask; left != 0;) {
    const LaneMask members = named[std::countr_zero(left)];
    const LaneMask team = lanesHolding(named, members) & left;
    visit(team, members & mask);
    left &= ~team;
  }
}

void setLanes(void* operand, LaneMask lanes, uint32_t value) {
  broadcast(wordsOf(operand), lanes, value);
}

enum class Shuffle : uint8_t { Up, Down, Butterfly, Index };

/// The lane that `lane` reads, or -1 if that is outside its segment.
template <Shuffle kMode>
int shuffleSource(int lane, uint32_t b, uint32_t control) {
  const auto offset = static_cast<int>(b % kWarpSize);
  const auto segment = static_cast<int>((control >> 8) % kWarpSize);
  const int limit = (lane & segment) | (static_cast<int>(control % kWarpSize) & ~segment);
  int source = (lane & segment) | (offset & ~segment);
  if constexpr (kMode == Shuffle::Up) source = lane - offset;
  if constexpr (kMode == Shuffle::Down) source = lane + offset;
  if constexpr (kMode == Shuffle::Butterfly) source = lane ^ offset;
  const bool inside = kMode == Shuffle::Up ? source >= limit : source <= limit;
  return inside ? source : -1;
}

template <Shuffle kMode>
void shuffle(Operands operands, LaneMask mask, uint64_t detail) {
  const auto shape = unpackDetail<Shape>(detail);
  Operands sources = operands + shape.firstSource();
  const uint32_t* offered = wordsOf(sources[0]);
  const uint32_t* offsets = wordsOf(sources[1]);
  const uint32_t* controls = wordsOf(sources[2]);
  alignas(32) std::array<uint32_t, kWarpSize> values;
  alignas(32) std::array<uint32_t, kWarpSize> inside;
  alignas(32) std::array<uint32_t, kWarpSize> results;
  alignas(32) std::array<int, kWarpSize> from;
  forAllLanes([&](unsigned lane) {
    // PTX leaves open what a lane that is not here gives.
    values[lane] = chooseByLane(mask, lane, offered[lane], 0U);
    const int source = shuffleSource<kMode>(static_cast<int>(lane), offsets[lane], controls[lane]);
    inside[lane] = source >= 0 ? 1 : 0;
    from[lane] = source >= 0 ? source : static_cast<int>(lane);
  });
  forAllLanes([&](unsigned lane) { results[lane] = values[from[lane]]; });
  mergeLanes(wordsOf(operands[0]), results.data(), mask);
  if (shape.paired) mergeLanes(wordsOf(operands[1]), inside.data(), mask);
}

uint32_t voteAll(LaneMask ayes, LaneMask members) { return ayes == members ? 1 : 0; }
uint32_t voteAny(LaneMask ayes, LaneMask /*members*/) { return ayes != 0 ? 1 : 0; }
uint32_t voteUniform(LaneMask ayes, LaneMask members) {
  return ayes == 0 || ayes == members ? 1 : 0;
}
uint32_t ballot(LaneMask ayes, LaneMask /*members*/) { return ayes; }

template <auto kOutcome>
void vote(Operands operands, LaneMask mask, uint64_t detail) {
  const LaneMask ayes = ~lanesHolding(wordsOf(operands[1]), 0U);
  forEachTeam(operands, mask, unpackDetail<Shape>(detail), [&](LaneMask team, LaneMask members) {
    setLanes(operands[0], team, kOutcome(ayes & members, members));
  });
}

template <typename T>
void matchAny(Operands operands, LaneMask mask, uint64_t detail) {
  const auto keys = snapshot<T>(operands[1]);
  forEachTeam(operands, mask, unpackDetail<Shape>(detail), [&](LaneMask team, LaneMask members) {
    while (team != 0) {
      const LaneMask alike = lanesHolding(keys.data(), keys[std::countr_zero(team)]);
      setLanes(operands[0], team & alike, members & alike);
      team &= ~alike;
    }
  });
}

template <typename T>
void matchAll(Operands operands, LaneMask mask, uint64_t detail) {
  const auto shape = unpackDetail<Shape>(detail);
  const auto keys = snapshot<T>(operands[shape.firstSource()]);
  forEachTeam(operands, mask, shape, [&](LaneMask team, LaneMask members) {
    const bool same = (members & ~lanesHolding(keys.data(), keys[std::countr_zero(team)])) == 0;
    setLanes(operands[0], team, same ? members : 0);
    if (shape.paired) setLanes(operands[1], team, same ? 1 : 0);
  });
}

template <typename T, typename Combine>
void reduce(Operands operands, LaneMask mask, uint64_t detail) {
  const auto terms = snapshot<T>(operands[1]);
  forEachTeam(operands, mask, unpackDetail<Shape>(detail), [&](LaneMask team, LaneMask members) {
    const LaneMask contributors = members != 0 ? members : team;
    T total = terms[std::countr_zero(contributors)];
    for (const unsigned lane : SetBits{contributors & (contributors - 1)}) {
      total = Combine{}(total, terms[lane]);
    }
    setLanes(operands[0], team, static_cast<uint32_t>(total));
  });
}

void elect(Operands operands, LaneMask mask, uint64_t detail) {
  forEachTeam(operands, mask, unpackDetail<Shape>(detail), [&](LaneMask team, LaneMask members) {
    const unsigned leader = std::countr_zero(members);
    setLanes(operands[0], team, leader);
    for (const unsigned lane : SetBits{team}) writeLane(operands[1], lane, lane == leader);
  });
}

void activeMask(Operands operands, LaneMask mask, uint64_t /*detail*/) {
  setLanes(operands[0], mask, mask);
}

/// `bar.warp.sync` has done its work once the lanes have met.
void meet(Operands /*operands*/, LaneMask /*mask*/, uint64_t /*detail*/) {}

using lanes::Function;

Function findShuffle(const ir::Instruction& instruction) {
  if (instruction.has("up")) return forHost<shuffle<Shuffle::Up>>();
  if (instruction.has("down")) return forHost<shuffle<Shuffle::Down>>();
  return instruction.has("bfly") ? forHost<shuffle<Shuffle::Butterfly>>()
                                 : forHost<shuffle<Shuffle::Index>>();
}

Function findVote(const ir::Instruction& instruction) {
  if (instruction.has("all")) return forHost<vote<voteAll>>();
  if (instruction.has("any")) return forHost<vote<voteAny>>();
  return instruction.has("uni") ? forHost<vote<voteUniform>>() : forHost<vote<ballot>>();
}

Function findMatch(const ir::Instruction& instruction) {
  const bool wide = instruction.type() == ir::Type::B64;
  if (instruction.has("any")) return wide ? matchAny<uint64_t> : matchAny<uint32_t>;
  return wide ? matchAll<uint64_t> : matchAll<uint32_t>;
}

Function findReduction(const ir::Instruction& instruction) {
  using Min = decltype([](auto a, auto b) { return std::min(a, b); });
  using Max = decltype([](auto a, auto b) { return std::max(a, b); });
  if (ir::isFloat(instruction.type())) return nullptr;
  const bool isSigned = ir::isSigned(instruction.type());
  if (instruction.has("min")) return isSigned ? reduce<int32_t, Min> : reduce<uint32_t, Min>;
  if (instruction.has("max")) return isSigned ? reduce<int32_t, Max> : reduce<uint32_t, Max>;
  if (instruction.has("add")) return reduce<uint32_t, std::plus<>>;
  if (instruction.has("and")) return reduce<uint32_t, std::bit_and<>>;
  if (instruction.has("or")) return reduce<uint32_t, std::bit_or<>>;
  return reduce<uint32_t, std::bit_xor<>>;
}

Function findFunction(const ir::Instruction& instruction) {
  switch (instruction.opcode()) {
    case Opcode::Shfl:
      return findShuffle(instruction);
    case Opcode::Vote:
      return findVote(instruction);
    case Opcode::Match:
      return findMatch(instruction);
    case Opcode::Redux:
      return findReduction(instruction);
    case Opcode::Elect:
      return elect;
    case Opcode::Activemask:
      return activeMask;
    case Opcode::Bar:
      return instruction.has("warp") ? meet : nullptr;
    default:
      return nullptr;
  }
}

}  // namespace

std::optional<unsigned> memberMaskOperand(const ir::Instruction& instruction) {
  switch (instruction.opcode()) {
    case Opcode::Shfl:
    case Opcode::Vote:
    case Opcode::Match:
    case Opcode::Redux:
    case Opcode::Elect:
    case Opcode::Bar:
      if (instruction.does(ir::Collective)) return instruction.operands.size() - 1;
      return std::nullopt;
    default:
      return std::nullopt;
  }
}

Found findWarp(const ir::Instruction& instruction) {
  const Function function = findFunction(instruction);
  if (function == nullptr) return std::nullopt;
  const Shape shape = {.paired = instruction.operands.size() > 1 && instruction.operands[1].paired,
                       .members = static_cast<uint8_t>(memberMaskOperand(instruction).value_or(0))};
  return Operation{function, packDetail(shape)};
}

}  // namespace ocelot::semantics
