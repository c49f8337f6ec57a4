// The generators that list what they are shown.

#include "hydrazine/bits.h"
#include "trace-generators/metrics/instruction_classes.h"
#include "trace-generators/metrics/kinds.h"

namespace ocelot::generators {
namespace {

using trace::MemoryRequest;
using trace::TraceEvent;

class Dimensions final : public Metric {
  using Metric::Metric;

  void report() override {
    std::vector<Cell> cells = {launch_.device, launch_.stream};
    for (const trace::Coordinates& shape : {launch_.grid, launch_.block, launch_.cluster}) {
      cells.insert(cells.end(), shape.begin(), shape.end());
    }
    cells.insert(cells.end(), {launch_.dynamicSharedBytes, nameOf(launch_.outcome),
                               launch_.hostSeconds ? *launch_.hostSeconds : Cell()});
    row(cells);
  }
};

class InstructionListing final : public Metric {
  using Metric::Metric;

  void event(const TraceEvent& event) override {
    // No space, and not an empty cell, so that readers see a column of text from its first row.
    std::string_view space = "none";
    uint64_t bytes = 0;
    uint64_t addresses[32];
    uint64_t* end = addresses;
    if (!event.requests.empty()) {
      const MemoryRequest& request = event.requests.front();
      space = ir::nameOf(request.space);
      bytes = request.bytes;
      for (const unsigned lane : hydrazine::SetBits{request.lanes})
        *end++ = request.addresses[lane];
    }
    row({events_++, event.block[0], event.block[1], event.block[2], event.warp, event.pc,
         event.instruction->ir->mnemonic->text, event.instruction->line, event.active,
         event.executing, space, bytes, std::span<const uint64_t>(addresses, end)});
  }

  uint64_t events_ = 0;
};

class AccessListing final : public Metric {
  using Metric::Metric;

  void event(const TraceEvent& event) override {
    for (const MemoryRequest& request : event.requests) {
      for (const unsigned lane : hydrazine::SetBits{request.lanes}) {
        row({events_, event.block[0], event.block[1], event.block[2], event.warp, lane, event.pc,
             ir::nameOf(request.space), nameOf(request.kind), request.addresses[lane],
             request.bytes});
      }
    }
    ++events_;
  }

  uint64_t events_ = 0;
};

class CodeListing final : public Metric {
  using Metric::Metric;

  void report() override {
    for (uint64_t pc = 0; pc < code_.instructions.size(); ++pc) {
      const trace::KernelCode::Instruction& instruction = code_.instructions[pc];
      // The guard stands apart, without its `@`, which would begin a formula in a spreadsheet.
      std::string_view text = instruction.text;
      std::string_view guard;
      if (instruction.ir->guard) {
        guard = text.substr(1, text.find(' ') - 1);
        text.remove_prefix(guard.size() + 2);
      }
      row({pc, code_.functions[code_.blocks[instruction.block].function].name, instruction.block,
           classOf(*instruction.ir), guard, text, instruction.ir->line, instruction.file,
           instruction.line});
    }
  }
};

}  // namespace

const MetricKind kDimensions = {
    "dimensions",
    "kernelTimer",
    "the shape of each launch, and the host's time for it",
    "device stream grid_x grid_y grid_z block_x block_y block_z cluster_x cluster_y cluster_z "
    "dynamic_shared_bytes outcome host_seconds",
    createMetric<Dimensions>,
    MetricKind::Nature::Outside};

const MetricKind kInstructionListing = {
    "instructions",
    "",
    "a row for each warp instruction, with its masks and addresses",
    "event block_x block_y block_z warp pc opcode line active_mask executing_mask space bytes "
    "addresses",
    createMetric<InstructionListing>,
    MetricKind::Nature::Listing};

const MetricKind kAccessListing = {
    "accesses",
    "",
    "a row for each access of each lane",
    "event block_x block_y block_z warp lane pc space access address bytes",
    createMetric<AccessListing>,
    MetricKind::Nature::Listing};

const MetricKind kCodeListing = {"code",
                                 "",
                                 "a row for each PTX instruction of the kernel",
                                 "pc function basic_block class guard text ptx_line file line",
                                 createMetric<CodeListing>,
                                 MetricKind::Nature::Listing};

}  // namespace ocelot::generators
