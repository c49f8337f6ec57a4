#pragma once

#include <string>
#include <vector>

/// Each verb of the `ocelot` command takes the arguments after its name and returns the exit
/// status. Whatever it throws is shown as a mistake in the command line.
namespace ocelot::tools {

using Arguments = std::vector<std::string>;

/// Becomes the program, and so returns only if that cannot be started.
int run(const Arguments& arguments);

/// The two halves of `run`. The first sets up this process's environment, and returns the program
/// with its arguments, or nothing if it has printed the help.
Arguments prepareRun(const Arguments& arguments);
int becomeProgram(Arguments command);

/// Applies options of `run` to this process, for a verb that launches kernels itself.
void applyRunOptions(const Arguments& arguments);

/// How many of the arguments are options of `run` and their values, and so not the program's.
size_t countRunOptions(const Arguments& arguments);

int profile(const Arguments& arguments);

int readTrace(const Arguments& arguments);

/// `run`, with the debugger.
int debug(const Arguments& arguments);

int replay(const Arguments& arguments);

int doctor(const Arguments& arguments);

int runSuite(const Arguments& arguments);

int ptxTools(const Arguments& arguments);

int printConfig(const Arguments& arguments);

}  // namespace ocelot::tools
