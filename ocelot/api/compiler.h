#pragma once

#include <string_view>

#include "hydrazine/error.h"
#include "ocelot/ir/builder.h"
#include "ocelot/ir/printer.h"
#include "ocelot/ir/verifier.h"
#include "ocelot/ir/walk.h"
#include "ocelot/parser/parser.h"
#include "ocelot/runtime/load_passes.h"
#include "ocelot/transforms/block_editor.h"
#include "ocelot/transforms/emitter.h"
#include "ocelot/transforms/link.h"
#include "ocelot/transforms/user_pass.h"

/// The compiler as a library: see docs/passes.md. It needs `-locelot-core` alone, uses no device,
/// reads no settings and starts no thread. Each analysis has its header in ocelot/analysis/.
namespace ocelot {

/// Runs built-in passes, named as for `ocelot ptx opt --passes`. Throws `hydrazine::Error`.
inline void runPasses(std::string_view list, ir::Module& module) {
  runtime::passesNamed(list)(module);
}

}  // namespace ocelot
