#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "ocelot/analysis/shape.h"
#include "ocelot/executive/service.h"

/// How compiled code has an instruction executed for it by the functions that the emulator uses:
/// the instructions that it has no vector code for, and the rare cases of those that it has.
namespace ocelot::cpu {

/// Operand n is passed in the n-th slot of this size in a scratch area: as its lanes, or as the one
/// or two scalars that its shape needs. Immediates are not passed.
constexpr size_t kSlotBytes = 512;
/// Where the index of an indexed value lies in its slot.
constexpr size_t kSlotIndexOffset = 8;

/// Whether an operand is passed as scalars.
bool isPassedCompactly(const ir::Operand& operand, const analysis::Shape& shape);

/// An instruction that compiled code calls out for.
struct Site {
  /// `shapes` has one for each operand.
  Site(const executive::Kernel& kernel, const ir::Instruction& instruction,
       const std::vector<analysis::Shape>& shapes);

  /// Throws `Fault`, with the position of the instruction.
  void execute(executive::Group& group, std::byte* scratch, executive::LaneMask mask,
               uint32_t frameBase) const;
  /// The same for an instruction that compiled code has found to fault. Only its address is passed.
  [[noreturn]] void fail(executive::Group& group, std::byte* scratch, executive::LaneMask mask,
                         uint32_t frameBase) const;

 private:
  struct CompactOperand {
    unsigned index;
    unsigned laneBytes;
    analysis::Shape shape;
  };

  void expand(const CompactOperand& compact, std::byte* slot) const;

  const executive::Kernel* kernel_;
  const ir::Instruction* instruction_;
  std::vector<CompactOperand> compact_;
  std::optional<semantics::Operation> operation_;
  executive::Service service_;
};

}  // namespace ocelot::cpu
