#include "ocelot/devices/cpu/explanation.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "ocelot/devices/cpu/plan/access.h"
#include "ocelot/devices/cpu/plan/needs_warps.h"
#include "ocelot/ir/printer.h"
#include "ocelot/trace/source.h"

namespace ocelot::cpu {
namespace {

using executive::Point;

std::string section(std::string_view title, std::string_view text) {
  return fmt::format("\n  {:<11}{}", title, text);
}

/// Instructions, each with a few words. The copies in an unrolled loop share one line.
class Listing {
 public:
  explicit Listing(const ir::Module& module) : module_(module) {}

  void add(const ir::Instruction& instruction, const std::string& words) {
    ++totals_[words];
    const Key key = {instruction.location, instruction.mnemonic, words};
    const auto [known, isNew] = places_.try_emplace(key, lines_.size());
    // Without source lines, only neighbours are taken for copies.
    if (!isNew && (instruction.location != 0 || known->second + 1 == lines_.size())) {
      ++lines_[known->second].count;
      return;
    }
    known->second = lines_.size();
    lines_.push_back({&instruction, words, 1});
  }

  /// "2 contiguous, 1 gathered".
  std::string totals() const {
    std::string text;
    for (const auto& [words, count] : totals_) {
      text +=
          fmt::format("{}{}{}{}", text.empty() ? "" : ", ", count, words.empty() ? "" : " ", words);
    }
    return text.empty() ? "none" : text;
  }

  std::string lines() const {
    std::string text;
    for (const auto& [instruction, words, count] : lines_) {
      text += fmt::format("\n    {}: {}{}{}{}", ir::describePosition(module_, *instruction),
                          instruction->mnemonic->text,
                          count > 1 ? fmt::format(" ({} times)", count) : "",
                          words.empty() ? "" : ", ", words);
    }
    return text;
  }

 private:
  using Key = std::tuple<uint32_t, const ir::Mnemonic*, std::string>;
  struct Line {
    const ir::Instruction* instruction;
    std::string words;
    unsigned count;
  };

  const ir::Module& module_;
  std::vector<Line> lines_;
  std::map<Key, size_t> places_;
  std::map<std::string, unsigned> totals_;
};

std::string describeVariant(const Plan& plan) {
  std::string text = "kernel " + plan.kernel.displayName();
  if (!plan.function.isKernel)
    text = "function " + trace::demangle(plan.function.name) + " in " + text;
  const auto& block = plan.variant.block;
  text += block ? fmt::format(", for blocks of {}x{}x{}", block->x, block->y, block->z)
                : ", for blocks of any shape";
  if (plan.variant.globalMemory == GlobalMemory::Scattered)
    text += ", while host memory is registered";
  if (plan.lockstep && plan.variant.streamedPointers != 0)
    text += ", with output too large to cache";
  return text;
}

std::string reasonForLanes(const Plan& plan) {
  if (!plan.function.isKernel) return "as in its kernel";
  if (const ir::Instruction* cause = findNeedOfWarps(plan.kernel, plan.function)) {
    return fmt::format("a whole warp, for the {} at {}", cause->mnemonic->text,
                       ir::describePosition(plan.kernel.module(), *cause));
  }
  const auto& block = plan.variant.block;
  if (block && block->count() == 1) return "since a block has one thread";
  if (plan.lanes == 1)
    return "since the cost estimate finds too little that vectors would speed up";
  return "by the cost estimate and the length of the block's rows";
}

std::string describeLanes(const Plan& plan) {
  const char* packing =
      plan.variant.grouping.byRow ? "" : "; a group spans rows, so %tid is not contiguous";
  return fmt::format("{}, {}{}", plan.lanes, reasonForLanes(plan), packing);
}

const char* nameOf(const Stop& stop) {
  if (stop.isStep) return "each turn of a loop that the groups take together";
  switch (stop.point.kind) {
    case Point::Kind::Barrier:
      return "barrier";
    case Point::Kind::Collective:
      return "collective whose members may be elsewhere";
    case Point::Kind::Call:
      return "call";
    default:
      return "start of a polling loop";
  }
}

std::string describeRegions(const Plan& plan) {
  Listing listing(plan.kernel.module());
  std::vector<const Stop*> stops;
  for (const Stop& stop : plan.stops.all()) {
    if (stop.point.instruction) stops.push_back(&stop);
  }
  std::ranges::stable_sort(stops, {},
                           [](const Stop* stop) { return stop->point.instruction->line; });
  for (const Stop* stop : stops) listing.add(*stop->point.instruction, nameOf(*stop));
  std::string runner =
      plan.lockstep ? "in one function that runs a whole block" : "run by the scheduler";
  if (plan.lockstep && plan.lockstep->blocksTogether > 1) {
    runner += fmt::format(", or up to {} neighbours as one", plan.lockstep->blocksTogether);
  }
  return fmt::format("{}, {}{}", plan.stops.all().size(), runner, listing.lines());
}

std::string nameOf(Treatment treatment, const Access& access, unsigned lanes) {
  if (treatment.kind == Treatment::Kind::Gathered) {
    return access.instruction->does(ir::WritesMemory) ? "scattered" : "gathered";
  }
  if (lanes == 1) return "scalar";
  if (treatment.stride == 0) return "uniform";
  // Local memory interleaves the lanes word by word.
  if (treatment.stride == access.bytes || access.space == ir::Space::Local) return "contiguous";
  return fmt::format("strided by {} bytes", treatment.stride);
}

}  // namespace

bool Explanation::selects(const std::string& filter, const executive::Kernel& kernel) {
  return kernel.displayName().find(filter) != std::string::npos ||
         kernel.source().name.find(filter) != std::string::npos;
}

void Explanation::note(const ir::Instruction& instruction, Treatment treatment) {
  std::vector<Treatment>& known = treatments_[&instruction];
  if (std::ranges::find(known, treatment) == known.end()) known.push_back(treatment);
}

std::string Explanation::describeInstructions() const {
  Listing accesses(plan_.kernel.module());
  Listing callOuts(plan_.kernel.module());
  for (const ir::BasicBlock& block : plan_.function.blocks) {
    for (const ir::Instruction& instruction : block.instructions) {
      const auto found = treatments_.find(&instruction);
      if (found == treatments_.end()) continue;
      if (found->second.front().kind == Treatment::Kind::CallsOut) {
        callOuts.add(instruction, "");
        continue;
      }
      const Access access = *Access::of(instruction);
      if (access.space == ir::Space::Param && found->second.front() == Treatment{}) continue;
      std::string words;
      for (const Treatment treatment : found->second) {
        words += (words.empty() ? "" : " or else ") + nameOf(treatment, access, plan_.lanes);
      }
      accesses.add(instruction, words);
    }
  }
  return section("accesses", accesses.totals() + accesses.lines()) +
         section("calls out", callOuts.totals() + callOuts.lines());
}

std::string Explanation::text() const {
  return describeVariant(plan_) + section("lanes", describeLanes(plan_)) +
         section("regions", describeRegions(plan_)) + describeInstructions() +
         section("code",
                 fmt::format("{} bytes for {}, {} in {:.1f} ms", objectBytes, processor,
                             isFromCache ? "found in the cache" : "compiled", time.count())) +
         section("text", dumpStem.empty() ? "--jit-dump DIR writes its LLVM IR and assembly"
                                          : fmt::format("{0}.ll, {0}.s", dumpStem));
}

}  // namespace ocelot::cpu
