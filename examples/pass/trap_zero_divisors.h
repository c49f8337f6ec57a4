// A pass of one's own. A GPU divides an integer by zero without complaint, and gives nonsense. With
// this pass the kernel traps there, and Ocelot names the thread and the line.
#pragma once

#include <utility>
#include <vector>

#include "ocelot/api/compiler.h"

class TrapZeroDivisors : public ocelot::KernelPass {
 public:
  void runOnKernel(ocelot::ir::Function& function) override {
    using namespace ocelot;
    // The editor keeps branches right while blocks are added.
    transforms::BlockEditor editor(function);
    std::vector<ir::BlockId> order;
    const size_t blocks = function.blocks.size();
    for (ir::BlockId block = 0; block < blocks; ++block) {
      order.push_back(block);
      for (ir::Instruction& instruction : std::exchange(function.blocks[block].instructions, {})) {
        if (dividesIntegers(instruction)) {
          emitTrap({function, function.blocks[order.back()].instructions, instruction},
                   instruction);
          // Only the last instruction of a block may leave it.
          order.push_back(editor.addAfter(order.back()));
        }
        function.blocks[order.back()].instructions.push_back(std::move(instruction));
      }
    }
    editor.commit(order);
  }

 private:
  static bool dividesIntegers(const ocelot::ir::Instruction& instruction) {
    using enum ocelot::ir::Opcode;
    return (instruction.opcode() == Div || instruction.opcode() == Rem) &&
           !ocelot::ir::isFloat(instruction.type());
  }

  static void emitTrap(ocelot::transforms::Emitter emitter,
                       const ocelot::ir::Instruction& division) {
    using namespace ocelot::ir;
    const std::string test = "setp.eq." + std::string(nameOf(division.type()));
    Operand fails =
        emitter.compute(Type::Pred, test, {division.operands[2], Operand::immediate(0)});
    if (const auto& guard = division.guard) {
      Operand runs = Operand::reg(guard->predicate);
      if (guard->negated) runs = emitter.compute(Type::Pred, "not.pred", {runs});
      fails = emitter.compute(Type::Pred, "and.pred", {fails, runs});
    }
    emitter.emit("trap", {}).guard = Guard{fails.id};
  }
};
