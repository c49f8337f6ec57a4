#include "ocelot/executive/loader/frame_layout.h"

#include <algorithm>

#include "hydrazine/bits.h"
#include "ocelot/analysis/call_graph.h"

namespace ocelot::executive {
namespace {

constexpr uint64_t kLargestSize = uint64_t{1} << 30;

/// The stretch of code that names a variable.
struct Span {
  uint32_t variable = 0;
  bool used = false;
  /// Within one block it is filled, then read, and it holds nothing before or after.
  bool temporary = false;
  bool endsWithRead = false;
  ir::BlockId block = 0;
  size_t first = 0;
  size_t last = 0;
};

std::vector<Span> findSpans(const ir::Function& function) {
  std::vector<Span> spans(function.variables.size());
  size_t time = 0;
  for (ir::BlockId block = 0; block < function.blocks.size(); ++block) {
    for (const ir::Instruction& instruction : function.blocks[block].instructions) {
      ++time;
      const bool isCall = instruction.opcode() == ir::Opcode::Call;
      for (const ir::Operand& operand : instruction.operands) {
        if (operand.kind != ir::Operand::Kind::Variable) continue;
        const bool writes = isCall ? operand.position == analysis::kCallResults
                                   : instruction.opcode() == ir::Opcode::St;
        Span& span = spans[operand.id];
        if (!span.used) {
          const bool isParam = function.variables[operand.id].space == ir::Space::Param;
          span = {operand.id, true, isParam && writes, false, block, time, time};
        }
        if (block != span.block || !(isCall || operand.address) || (writes && instruction.guard)) {
          span.temporary = false;
        }
        span.endsWithRead = !writes || time == span.first;
        span.last = time;
      }
    }
  }
  for (Span& span : spans) span.temporary = span.temporary && span.endsWithRead;
  return spans;
}

}  // namespace

Slot Packer::add(const ir::Variable& variable) {
  const uint64_t offset =
      std::min(hydrazine::roundUp(uint64_t{end_}, variable.alignment), kLargestSize);
  end_ = offset + std::min(variable.bytes(), kLargestSize - offset);
  alignment_ = std::max(alignment_, variable.alignment);
  return {static_cast<uint32_t>(offset), static_cast<uint32_t>(end_ - offset)};
}

std::vector<Slot> layOutParameters(const ir::Function& kernel) {
  Packer packer;
  std::vector<Slot> slots;
  slots.reserve(kernel.parameters.size());
  for (const ir::Operand& parameter : kernel.parameters) {
    slots.push_back(packer.add(kernel.variables[parameter.id]));
  }
  return slots;
}

FrameLayout::FrameLayout(const ir::Function& function, uint32_t reserved)
    : slots(function.variables.size()), isKernelParameter(slots.size()) {
  std::vector<Span> spans = findSpans(function);
  Packer lasting(reserved);
  Packer parameters;
  for (const auto* formals : {&function.parameters, &function.results}) {
    for (const ir::Operand& formal : *formals) {
      slots[formal.id] =
          (function.isKernel ? parameters : lasting).add(function.variables[formal.id]);
      isKernelParameter[formal.id] = function.isKernel;
      spans[formal.id].used = false;
    }
  }
  std::erase_if(spans, [](const Span& span) { return !span.used; });
  for (const Span& span : spans) {
    if (!span.temporary) slots[span.variable] = lasting.add(function.variables[span.variable]);
  }
  bytes = lasting.end();
  alignment = lasting.alignment();

  std::erase_if(spans, [](const Span& span) { return !span.temporary; });
  std::ranges::stable_sort(spans, {}, &Span::first);
  Packer temporaries = lasting;
  size_t busyUntil = 0;
  for (const Span& span : spans) {
    if (span.first > busyUntil) temporaries = lasting;
    busyUntil = std::max(busyUntil, span.last);
    slots[span.variable] = temporaries.add(function.variables[span.variable]);
    bytes = std::max(bytes, temporaries.end());
    alignment = std::max(alignment, temporaries.alignment());
  }
  bytes = hydrazine::roundUp(bytes, kFrameUnit);
}

}  // namespace ocelot::executive
