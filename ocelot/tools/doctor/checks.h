#pragma once

#include <string>

#include "hydrazine/elf.h"
#include "ocelot/loading/runtime_copy.h"
#include "ocelot/tools/doctor/report.h"

/// The parts of `ocelot doctor`. `name` is a file's, for the report.
namespace ocelot::tools {

void checkInstallation(Report& report);

/// A program or library with all that it needs, or a file of device code. Throws `hydrazine::Error`
/// if it is none of them.
void checkProgram(const std::string& path, Report& report);

/// The fat binaries that the file registers. Returns whether it has any.
bool checkEmbeddedKernels(const std::string& name, const hydrazine::ElfFile& file, Report& report);

/// PTX, a cubin or a fat binary.
void checkKernelFile(const std::string& path, Report& report);

/// The CUDA functions that the file imports. Returns whether it has any.
bool checkImports(const std::string& name, const hydrazine::ElfFile& file, Report& report);

/// The functions that the file calls in its own copy of the runtime.
void checkCallsInto(const loading::RuntimeCopy& copy, const std::string& name,
                    const hydrazine::ElfFile& file, Report& report);

}  // namespace ocelot::tools
