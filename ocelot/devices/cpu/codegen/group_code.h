#pragma once

#include <vector>

#include "ocelot/devices/cpu/codegen/emitter.h"

namespace ocelot::cpu {

using PointSet = std::vector<executive::PointId>;

/// The arguments of a `Region`.
enum RegionArgument : uint8_t { kBlock, kParameters, kGroups, kCount, kFrames, kFrom };

/// Adds a `Region` to the module, and moves the builder into it.
llvm::Function* declareRegion(Builder& b, const Plan& plan, llvm::Module& module,
                              const llvm::Twine& name);

/// A function's code for one group, from any point to the next stop. It exists to be copied into
/// loops over groups, a *part* at a time: the code that some of the points can reach.
class GroupCode {
 public:
  /// What a copy is made for. See `Emitter::Arguments`.
  struct Call {
    size_t part;
    /// The group's place in the array of the region that the builder is in, as an `i64`.
    Value* index;
    Value* frame;
    Value* from;
    Value* commonIn = nullptr;
    Value* commonOut = nullptr;
    Value* blockX = nullptr;
  };

  GroupCode(Builder& builder, const Plan& plan, llvm::Module& module, Explanation* explanation);

  /// The points of each part.
  const std::vector<PointSet>& parts() const { return parts_; }
  /// In lockstep: the points at which a part can stop.
  PointSet stopsOf(size_t part) const;

  Value* frameOf(Value* index);
  /// Returns the point at which the group stopped: see `emitControlFlow`.
  Value* call(const Call& call);
  std::vector<Site> takeSites() { return std::move(emitter_.sites); }

 private:
  void partition();
  void emitDispatch();

  Builder& b_;
  const Plan& plan_;
  llvm::Function* function_;
  Emitter emitter_;
  /// By point.
  std::vector<llvm::BasicBlock*> resumes_;
  std::vector<PointSet> parts_;
};

}  // namespace ocelot::cpu
