#pragma once

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace ocelot::cpu {

/// Part of the key of cached code. Raise it with any change to the passes or the target's options.
constexpr unsigned kPipelineVersion = 3;

/// Runs the few LLVM passes that pay for their time. PTX has been optimised already, and the code
/// is vector code from the start; what is left is to clean up and to hoist out of the group loops.
void optimise(llvm::Module& module, llvm::TargetMachine& machine);

}  // namespace ocelot::cpu
