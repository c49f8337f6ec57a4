#include "ocelot/semantics/lanes.h"
#include "ocelot/semantics/modifiers.h"

namespace ocelot::semantics {
namespace {

enum Outcome : uint8_t { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };

struct Test {
  static constexpr bool kIsDetail = true;

  /// What `set` writes for true.
  uint32_t truth = 0;
  /// The outcomes that pass.
  uint8_t outcomes = 0;
  /// The truth table of `.and`, `.or` or `.xor`.
  uint8_t table = 0;
  /// 1 for `.ftz`. A `bool` would keep the loop from vectorising.
  uint8_t flush = 0;

  bool operator==(const Test&) const = default;

  /// Combines a comparison with the further predicate, if the instruction has one.
  static bool combine(bool passed) { return passed; }
  bool combine(bool passed, bool c) const { return (table >> (2 * passed + c) & 1) != 0; }
};

template <typename T>
auto comparable(T value, [[maybe_unused]] Test test) {
  if constexpr (std::is_integral_v<T> || std::is_same_v<T, double>) {
    return value;
  } else {
    const uint32_t least = uint32_t{test.flush} << Format<T>::kFractionBits;
    return magnitudeOf(value) < least ? 0 : toFloat(value);
  }
}

template <typename T>
bool passes(T a, T b, Test test) {
  const auto x = comparable(a, test);
  const auto y = comparable(b, test);
  const auto passed = [&](Outcome outcome, bool holds) {
    return uint32_t{holds} & uint32_t{(test.outcomes & outcome) != 0};
  };
  const bool unordered = !std::is_integral_v<T> && std::isunordered(x, y);
  return (passed(Less, x < y) | passed(Equal, x == y) | passed(Greater, x > y) |
          passed(Unordered, unordered)) != 0;
}

/// The forms of `set` and `setp`. `C` is `bool` if they combine with a predicate, or nothing.
template <typename T, typename... C>
struct Comparison {
  static bool setp(T a, T b, C... c, Test test) { return test.combine(passes(a, b, test), c...); }

  static bool setpBoth(bool& opposite, T a, T b, C... c, Test test) {
    const bool passed = passes(a, b, test);
    opposite = test.combine(!passed, c...);
    return test.combine(passed, c...);
  }

  static uint32_t set(T a, T b, C... c, Test test) {
    return setp(a, b, c..., test) ? test.truth : 0;
  }

  static bool setpPacked(bool& high, Pair<T> a, Pair<T> b, C... c, Test test) {
    high = setp(a.high, b.high, c..., test);
    return setp(a.low, b.low, c..., test);
  }

  static uint32_t setPacked(Pair<T> a, Pair<T> b, C... c, Test test) {
    return (set(a.low, b.low, c..., test) & 0xffff) |
           (set(a.high, b.high, c..., test) & 0xffff0000);
  }
};

/// A `setp` on its own is in nearly every loop, so each test becomes a constant.
template <typename T, uint8_t... kOutcomes>
Operation findPlainSetp(Test test, std::integer_sequence<uint8_t, 0, kOutcomes...> /*tests*/) {
  constexpr auto kSetp = Comparison<T>::setp;
  test.truth = 0;
  if constexpr (std::is_same_v<T, float>) {
    return tunedOperationOf<kSetp, Test{.outcomes = kOutcomes}...,
                            Test{.outcomes = kOutcomes, .flush = 1}...>(test);
  } else {
    return tunedOperationOf<kSetp, Test{.outcomes = kOutcomes}...>(test);
  }
}

uint8_t outcomesOf(const ir::Instruction& instruction) {
  // clang-format off
  static constexpr std::pair<std::string_view, uint8_t> kTests[] = {
      {"eq", Equal},           {"equ", Unordered | Equal},
      {"ne", Less | Greater},  {"neu", Unordered | Less | Greater},
      {"lt", Less},            {"ltu", Unordered | Less},            {"lo", Less},
      {"le", Less | Equal},    {"leu", Unordered | Less | Equal},    {"ls", Less | Equal},
      {"gt", Greater},         {"gtu", Unordered | Greater},         {"hi", Greater},
      {"ge", Greater | Equal}, {"geu", Unordered | Greater | Equal}, {"hs", Greater | Equal},
      {"num", Less | Equal | Greater}, {"nan", Unordered}};
  // clang-format on
  for (const auto& [name, outcomes] : kTests) {
    if (instruction.has(name)) {
      return outcomes;
    }
  }
  return 0;
}

uint8_t tableOf(const ir::Instruction& instruction) {
  if (instruction.has("and")) {
    return 0b1000;
  }
  if (instruction.has("or")) {
    return 0b1110;
  }
  return instruction.has("xor") ? 0b0110 : 0;
}

uint32_t truthOf(ir::Type type) {
  // clang-format off
  switch (type) {
    case ir::Type::F32: return Format<float>::kOne;
    case ir::Type::F16: return Format<Half>::kOne;
    case ir::Type::BF16: return Format<BFloat16>::kOne;
    case ir::Type::F16x2: return Format<Half>::kOne * 0x10001U;
    case ir::Type::BF16x2: return Format<BFloat16>::kOne * 0x10001U;
    case ir::Type::U16: return 0xffff;
    default: return 0xffffffff;
  }
  // clang-format on
}

template <typename... C>
Found findForShape(const ir::Instruction& instruction, uint64_t test) {
  const bool isSet = instruction.opcode() == ir::Opcode::Set;
  const auto scalar = [&]<typename T>(T) -> Found {
    using Forms = Comparison<T, C...>;
    if (isSet) {
      return operationOf<Forms::set>(test);
    }
    if (instruction.operands[1].paired) {
      return operationOf<Forms::setpBoth>(test);
    }
    if constexpr (sizeof...(C) == 0 && std::is_arithmetic_v<T>) {
      constexpr uint8_t kAll = Less | Equal | Greater | (std::is_integral_v<T> ? 0 : Unordered);
      return findPlainSetp<T>(unpackDetail<Test>(test),
                              std::make_integer_sequence<uint8_t, kAll>{});
    } else {
      return hotOperationOf<Forms::setp>(test);
    }
  };
  const auto packed = [&]<typename T>(T) -> Found {
    using Forms = Comparison<T, C...>;
    if (isSet) {
      return operationOf<Forms::setPacked>(test);
    }
    return instruction.operands[1].paired ? Found(operationOf<Forms::setpPacked>(test))
                                          : std::nullopt;
  };
  const ir::Type source = instruction.type(isSet ? 1 : 0);
  if (source == ir::Type::F16x2) {
    return packed(Half{});
  }
  if (source == ir::Type::BF16x2) {
    return packed(BFloat16{});
  }
  return ir::isFloat(source) ? withFloat(source, scalar) : withInteger(source, scalar);
}

}  // namespace

Found findCompare(const ir::Instruction& instruction) {
  const Test test{.truth = truthOf(instruction.type()),
                  .outcomes = outcomesOf(instruction),
                  .table = tableOf(instruction),
                  .flush = instruction.has("ftz")};
  return test.table != 0 ? findForShape<bool>(instruction, packDetail(test))
                         : findForShape<>(instruction, packDetail(test));
}

}  // namespace ocelot::semantics
