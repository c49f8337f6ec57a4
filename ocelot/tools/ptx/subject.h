#pragma once

#include <memory>
#include <span>

#include "ocelot/analysis/call_graph.h"
#include "ocelot/analysis/divergence.h"
#include "ocelot/tools/ptx/options.h"
#include "ocelot/tools/ptx/sources.h"
#include "ocelot/tools/ptx/table.h"

namespace ocelot::tools::ptx {

/// A copy of a function in which every block has a label, with its analyses.
struct Labelled {
  /// A block without one is called `prefix` and its number.
  Labelled(const ir::Module& module, ir::Function original, std::string_view prefix);
  Labelled(const Labelled&) = delete;

  /// None for `kNoBlock`.
  Cell nameOf(ir::BlockId block) const;
  Names namesOf(std::span<const ir::BlockId> blocks) const;
  /// That of its first instruction.
  Cell lineOf(ir::BlockId block) const;
  std::string print(const ir::Instruction& instruction) const;

  const ir::Module& module;
  ir::Function function;
  analysis::Manager analyses{function};
};

/// A function as a warp runs it: without unreachable blocks, and in an order that reconverges.
struct WarpView : Labelled {
  WarpView(const Labelled& written, const analysis::LaneLayout& lanes);

  analysis::LaneLayout layout;
  analysis::Divergence divergence;
};

/// One function that `analyze` or `cfg` shows.
class Subject : public Labelled {
 public:
  Subject(const ir::Module& owner, const analysis::CallGraph& callGraph, uint32_t id,
          const Options& options);

  const WarpView& warp();

  const analysis::CallGraph& calls;
  /// In `Module::functions`.
  const uint32_t index;

 private:
  analysis::LaneLayout layout_;
  std::unique_ptr<WarpView> warp_;
};

/// Visits each function that the options choose and that has a body.
void forEachSubject(const Options& options,
                    const std::function<void(Subject& subject, const Source& source)>& visit);

/// Whether the threads that run it can go different ways.
bool isChoice(const ir::Instruction& instruction);

}  // namespace ocelot::tools::ptx
