#pragma once

#include <cstddef>
#include <functional>

#include "ocelot/transforms/pass.h"

/// The passes, each in the file of its name. Instructions keep their `line` and `location`, and new
/// ones get those of the instruction that they stand for.
namespace ocelot::transforms {

/// Drops unreachable blocks and sorts the rest so that always running the lowest-numbered block at
/// which lanes wait reconverges them early:
///  - Block 0 has no predecessors.
///  - The blocks of a loop are contiguous, with its header first.
///  - A loop has one edge to an earlier or the same block: a `bra` from its last block to its
///    header. Every other edge leads forward.
/// Blocks keep their order wherever these rules leave a choice.
Preserved orderBlocks(Unit& unit);

/// Spells out what ptxas makes of a few forms, so that no back end need know them: the implied
/// `.ftz` of `sm_1x` targets, and guards on `testp` and on a `set` that gives a float.
/// It must see a function before other passes do. A second run changes nothing.
Preserved normalise(Unit& unit);

/// Where an inner loop has the same header as the loop around it, gives the outer one its own.
/// Lanes that leave the inner loop then wait for the others, as on a GPU, and do not run ahead.
Preserved separateLoops(Unit& unit);
/// How often to repeat that: each round separates one more of the loops that share a header.
constexpr unsigned kSharedHeaderDepth = 4;

/// Turns a `mul` and an `add` or `sub` that have no rounding modifier into an `fma` where ptxas
/// does. It sees the function as ptxas would, so only `normalise` may come before it.
Preserved fuseMultiplyAdd(Unit& unit);

/// The same, but each `mul` stays although nothing may use it, so that observers see it run.
Preserved fuseKeepingProducts(Unit& unit);

/// Leaves one way to pass values. Afterwards a function's parameters and results are `.param`
/// variables, the arguments and results of a call are other `.param` variables, and only a kernel's
/// parameters are accessed in `.param` space through a register.
Preserved lowerCalls(Unit& unit);

/// The parts of that which inlining needs: for a function's own parameters and results, with
/// the calls that pass them on; and for its direct calls of some functions.
Preserved lowerSignature(Unit& unit);
Pass lowerCallsTo(std::function<bool(uint32_t index)> isCallee);

/// Gives the body, after `lowerCalls`, to put in place of a call to a function; null keeps the
/// call.
using CalleeSource = std::function<const ir::Function*(uint32_t index)>;

/// Inlines direct calls, but not those within the bodies that it brings in, nor callees that move
/// the stack pointer. Past `sizeLimit` instructions it takes only tiny callees. Follows
/// `lowerCalls`.
Pass inlineCalls(CalleeSource source, size_t sizeLimit = 50'000);

/// Whether `inlineCalls` takes a function, given room.
bool canInline(const ir::Function& callee);
size_t instructionCount(const ir::Function& function);

/// Keeps in registers the `.local` and `.param` variables that are only loaded and stored at
/// constant offsets, by name or through addresses that go nowhere else.
Preserved promoteVariables(Unit& unit);

/// The same for `.param` variables alone, which are never volatile.
Preserved promoteParameters(Unit& unit);

/// Gives a generic `ld`, `st`, `atom` or `red` the state space that its address is known to be in.
Preserved inferAddressSpaces(Unit& unit);

/// Makes `cp.async` a load and a store where it takes all its bytes from the source, and drops the
/// waits for groups. Only for a device on which all asynchronous copies complete at once.
Preserved lowerAsyncCopies(Unit& unit);

/// Leaves guards only on pure instructions and `bra`.
Preserved guardsToBranches(Unit& unit);

/// A GPU's warps advance at about one pace, so a kernel that lacks a barrier after a loop often
/// works there. Here one warp would finish the loop before the next begins it. This adds that
/// barrier, where what the loop did to memory may matter before the next one, if the kernel has
/// barriers and all its threads are sure to meet there. Follows `orderBlocks`.
Preserved paceWarps(Unit& unit);

/// Drops unreachable and empty blocks, and merges straight chains of blocks.
Preserved simplifyControlFlow(Unit& unit);

/// Reads the source of a `mov` in place of its result, where both must hold the same value.
Preserved propagateCopies(Unit& unit);

/// The same, but with only those changes of a register's type that ptxas accepts everywhere.
Preserved propagateCopiesStrictly(Unit& unit);

/// Removes pure instructions whose results nothing needs.
Preserved eliminateDeadCode(Unit& unit);

/// Removes the registers and variables that nothing names, and renumbers the rest.
Preserved removeUnusedDeclarations(Unit& unit);

}  // namespace ocelot::transforms
