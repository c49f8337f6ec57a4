#pragma once

#include "ocelot/tools/ptx/options.h"

/// The commands of `ocelot ptx`. Each returns the exit status. See docs/ptx-tools.md.
namespace ocelot::tools::ptx {

int check(const Options& options);
int print(const Options& options);
int optimise(const Options& options);
int analyze(const Options& options);
int drawControlFlow(const Options& options);
int link(const Options& options);
int extract(const Options& options);
int runKernel(const Options& options);

}  // namespace ocelot::tools::ptx
