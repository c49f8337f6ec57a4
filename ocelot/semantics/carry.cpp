#include "ocelot/semantics/integers.h"
#include "ocelot/semantics/modifiers.h"

// As on a GPU, a - b is a + ~b + 1, and the flag is the carry of that sum: set for no borrow.

namespace ocelot::semantics {
namespace {

template <typename T>
using Terms = std::pair<T, T>;

template <typename T>
Terms<T> termsOfSum(T a, T b) {
  return {a, b};
}

template <typename T>
Terms<T> termsOfDifference(T a, T b) {
  return {a, ~b};
}

template <typename T, auto kMultiply>
Terms<T> termsOfProduct(T a, T b, T c) {
  return {kMultiply(a, b), c};
}

/// The three places that an instruction can have in a chain of additions.
template <auto kTerms, bool kFirstCarry = false>
struct Chain;

template <typename T, typename... Sources, Terms<T> (*kTerms)(Sources...), bool kFirstCarry>
struct Chain<kTerms, kFirstCarry> {
  static T middle(Sources... sources, bool carryIn, bool& carryOut) {
    const auto [a, b] = kTerms(sources...);
    const LaneWord<T> partial = toWord(a) + toWord(b);
    const LaneWord<T> sum = partial + (carryIn ? 1 : 0);
    carryOut = partial < toWord(a) || sum < partial;
    return static_cast<T>(sum);
  }

  static T first(Sources... sources, bool& carryOut) {
    return middle(sources..., kFirstCarry, carryOut);
  }

  static T last(Sources... sources, bool carryIn) {
    bool dropped = false;
    return middle(sources..., carryIn, dropped);
  }

  static Operation find(const ir::Instruction& instruction) {
    using enum ir::Opcode;
    const ir::Opcode opcode = instruction.opcode();
    if (opcode != Addc && opcode != Subc && opcode != Madc) {
      return operationOf<first>();
    }
    return instruction.has("cc") ? operationOf<middle>() : operationOf<last>();
  }
};

}  // namespace

Found findCarry(const ir::Instruction& instruction) {
  return withInteger<32>(instruction.type(), [&]<typename T>(T) -> Found {
    using Word = LaneWord<T>;
    switch (instruction.opcode()) {
      case ir::Opcode::Add:
      case ir::Opcode::Addc:
        return Chain<termsOfSum<Word>>::find(instruction);
      case ir::Opcode::Sub:
      case ir::Opcode::Subc:
        return Chain<termsOfDifference<Word>, true>::find(instruction);
      case ir::Opcode::Mad:
      case ir::Opcode::Madc:
        return instruction.has("hi")
                   ? Chain<termsOfProduct<T, multiplyHigh<T>>>::find(instruction)
                   : Chain<termsOfProduct<Word, multiplyLow<Word>>>::find(instruction);
      default:
        return std::nullopt;
    }
  });
}

}  // namespace ocelot::semantics
