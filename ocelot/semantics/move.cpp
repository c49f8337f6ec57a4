#include "ocelot/semantics/integers.h"
#include "ocelot/semantics/modifiers.h"

namespace ocelot::semantics {
namespace {

template <typename T>
T copy(T a) {
  return a;
}

template <typename T>
T select(T a, T b, uint32_t predicate) {
  return predicate != 0 ? a : b;
}

template <typename T>
T selectByInteger(T a, T b, int32_t c) {
  return c >= 0 ? a : b;
}

template <typename T>
T selectByFloat(T a, T b, float c, FloatModifiers modifiers) {
  return flushed(c, modifiers.flush) >= 0 ? a : b;
}

/// `mov d, {a, b}` and `mov {a, b}, d`, and the same with four parts.
template <typename Part, typename... Rest>
struct Parts {
  using Whole = Unsigned<sizeof(Part) * (1 + sizeof...(Rest))>;

  static Whole pack(Part first, Rest... rest) {
    Whole whole = first;
    unsigned shift = 0;
    ((whole |= Whole{rest} << (shift += kWidth<Part>)), ...);
    return whole;
  }

  static Part unpack(Rest&... rest, Whole whole) {
    unsigned shift = 0;
    ((rest = static_cast<Part>(whole >> (shift += kWidth<Part>))), ...);
    return static_cast<Part>(whole);
  }

  static Operation find(bool packs) {
    return packs ? hotOperationOf<pack>() : hotOperationOf<unpack>();
  }
};

Found findPacking(const ir::Instruction& instruction) {
  const size_t count = instruction.operands.size() - 1;
  const bool packs = instruction.operands.back().listed;
  const ir::Type part = ir::bitsType(ir::bitsOf(instruction.type()) / count);
  return withInteger<8>(part, [&]<typename T>(T) -> Found {
    using Part = std::make_unsigned_t<T>;
    if constexpr (sizeof(Part) <= 4) {
      if (count == 4) {
        return Parts<Part, Part, Part, Part>::find(packs);
      }
    }
    return count == 2 ? Found(Parts<Part, Part>::find(packs)) : std::nullopt;
  });
}

template <typename T>
Found findCopyOrChoice(const ir::Instruction& instruction) {
  if (instruction.opcode() == ir::Opcode::Selp) {
    return hotOperationOf<select<T>>();
  }
  if (instruction.opcode() == ir::Opcode::Slct) {
    return instruction.type(1) == ir::Type::F32
               ? operationOf<selectByFloat<T>>(packDetail(floatModifiersOf(instruction)))
               : operationOf<selectByInteger<T>>();
  }
  return hotOperationOf<copy<T>>();
}

}  // namespace

Found findMove(const ir::Instruction& instruction) {
  if (instruction.opcode() == ir::Opcode::Mov && instruction.operands.size() > 2) {
    return findPacking(instruction);
  }
  const ir::Type type = instruction.type();
  switch (ir::bitsOf(type)) {
    case 16:
      return ir::isSigned(type) ? findCopyOrChoice<int16_t>(instruction)
                                : findCopyOrChoice<uint16_t>(instruction);
    case 1:
    case 32:
      return findCopyOrChoice<uint32_t>(instruction);
    case 64:
      return findCopyOrChoice<uint64_t>(instruction);
    case 128:
      return operationOf<copy<UInt128>>();
    default:
      return std::nullopt;
  }
}

}  // namespace ocelot::semantics
