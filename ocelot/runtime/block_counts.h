#pragma once

#include "ocelot/executive/device.h"

/// Reads back, from any kind of device, the counters that the pass `count-blocks` has put in
/// modules, and reports their sums when the program ends. Thread-safe.
namespace ocelot::runtime {

class Context;
class Module;

/// Does nothing if the module has no counters.
void watchBlockCounts(const Module& module);
/// The same for some variables of code that has been loaded without a `Module`.
void watchBlockCounts(Context& context, const ir::Module& code,
                      const executive::Variables& variables);

/// For a module that is being unloaded. If the context is at work, its counters are read later.
void collectBlockCounts(const Module& module);
/// For a context that is being closed.
void collectBlockCounts(const Context& context);

/// Writes the file that the settings name, or else prints a table.
void reportBlockCounts();

}  // namespace ocelot::runtime
