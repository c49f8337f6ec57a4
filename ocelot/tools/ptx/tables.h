#pragma once

#include "ocelot/tools/ptx/subject.h"

/// Each analysis of ocelot/analysis as a table. docs/ptx-tools.md says what the columns mean.
namespace ocelot::tools::ptx {

// In control_tables.cpp.
Table dominatorTable(Subject& subject);
Table postDominatorTable(Subject& subject);
Table loopTable(Subject& subject);
Table controlDependenceTable(Subject& subject);
Table callTable(Subject& subject);

// In value_tables.cpp.
Table livenessTable(Subject& subject);
Table pressureTable(Subject& subject);
Table defUseTable(Subject& subject);
Table ssaTable(Subject& subject);
Table aliasTable(Subject& subject);

// In warp_tables.cpp.
Table divergenceTable(Subject& subject);
Table addressTable(Subject& subject);
Table frontierTable(Subject& subject);

}  // namespace ocelot::tools::ptx
