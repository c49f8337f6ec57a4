#pragma once

#include <string>
#include <vector>

/// Each verb of the `ocelot` command takes the arguments after its name and returns the exit
/// status. Whatever it throws is shown as a mistake in the command line.
namespace ocelot::tools {

using Arguments = std::vector<std::string>;

/// Becomes the program, and so returns only if that cannot be started.
int run(const Arguments& arguments);

int doctor(const Arguments& arguments);

int runSuite(const Arguments& arguments);

}  // namespace ocelot::tools
