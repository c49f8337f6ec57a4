#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "ocelot/ir/form.h"
#include "ocelot/semantics/operation.h"

namespace ocelot::semantics {

/// An instruction of `form` with a register for each operand.
inline ir::Instruction instructionOf(const ir::Mnemonic& mnemonic, const ir::Form& form) {
  ir::Instruction instruction{.mnemonic = &mnemonic};
  for (const ir::Slot& slot : form.slots) {
    instruction.operands.push_back({.kind = ir::Operand::Kind::Register,
                                    .type = slot.type,
                                    .position = slot.position,
                                    .written = slot.written,
                                    .listed = slot.listed,
                                    .paired = slot.paired});
  }
  return instruction;
}

/// The first form of a mnemonic, ready to run on operands of up to 64 bits.
class Evaluator {
 public:
  explicit Evaluator(std::string_view text)
      : instruction_(instructionOf(ir::mnemonic(text), *ir::mnemonic(text).forms.front())),
        operation_(findOperation(instruction_).value()),
        lanes_(instruction_.operands.size()) {}

  void set(unsigned operand, unsigned lane, uint64_t bits) {
    std::memcpy(&lanes_[operand].bytes[lane * width(operand)], &bits, width(operand));
  }

  uint64_t get(unsigned operand, unsigned lane) const {
    uint64_t bits = 0;
    std::memcpy(&bits, &lanes_[operand].bytes[lane * width(operand)], width(operand));
    return bits;
  }

  void run(LaneMask mask = kAllLanes) {
    std::vector<void*> operands;
    for (Lanes& lanes : lanes_) operands.push_back(lanes.bytes.data());
    operation_(operands.data(), mask);
  }

 private:
  struct alignas(16) Lanes {
    std::array<char, kWarpSize * sizeof(uint64_t)> bytes{};
  };

  size_t width(unsigned operand) const { return laneBytes(instruction_.operands[operand].type); }

  ir::Instruction instruction_;
  Operation operation_;
  std::vector<Lanes> lanes_;
};

}  // namespace ocelot::semantics
