#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "hydrazine/mapped_file.h"
#include "hydrazine/quoting.h"
#include "hydrazine/text.h"
#include "ocelot/runtime/configuration.h"
#include "ocelot/tools/ptx/commands.h"
#include "ocelot/tools/ptx/launch/description.h"
#include "ocelot/tools/ptx/launch/execute.h"
#include "ocelot/tools/ptx/launch/npy.h"
#include "ocelot/tools/ptx/output.h"
#include "ocelot/tools/ptx/selection.h"
#include "ocelot/tools/verbs.h"
#include "ocelot/trace/source.h"
#include "ocelot/transforms/link.h"

namespace ocelot::tools::ptx {
namespace {

using hydrazine::Error;

/// Takes the description out of the operands: the one that is named like YAML, or else the last.
std::string takeDescription(std::vector<std::string>& files) {
  auto found = std::ranges::find_if(files, [](const std::string& file) {
    const std::string name = hydrazine::lowerCase(file);
    return name.ends_with(".yaml") || name.ends_with(".yml") || name.ends_with(".json");
  });
  if (found == files.end()) --found;
  std::string path = *found;
  std::error_code ignored;
  const auto isCode = [&] {
    const hydrazine::MappedFile file(path);
    return path.ends_with(".ptx") || parser::isBinary(file.bytes());
  };
  if (std::filesystem::is_regular_file(path, ignored) && isCode()) {
    throw UsageError("no launch description is named; see `ocelot ptx run --help`");
  }
  files.erase(found);
  return path;
}

/// Returns the device's compute capability.
unsigned applySettings(const Options& options) try {
  applyRunOptions(options.settings);
  return runtime::loadConfiguration([](std::string_view) {}).capability;
} catch (const Error& error) {
  throw UsageError(error.what());
}

/// Each whole-program module, and all the others linked into one.
std::vector<ir::Module> readPrograms(const Options& options, unsigned capability) {
  std::vector<ir::Module> programs;
  std::vector<ir::Module> parts;
  for (const Source& source : selectSources(options, capability)) {
    (source.isSeparable || !source.isEmbedded ? parts : programs).push_back(source.parse());
  }
  if (!parts.empty()) {
    programs.push_back(parts.size() == 1 ? std::move(parts.front())
                                         : transforms::link(std::move(parts)));
  }
  return programs;
}

struct Choice {
  ir::Module* module;
  const ir::Function* kernel;
};

Choice chooseKernel(std::vector<ir::Module>& programs, const std::string& pattern) {
  std::vector<Choice> matches;
  std::vector<std::string> matching;
  std::vector<std::string> all;
  for (ir::Module& module : programs) {
    for (const ir::Function* kernel : kernelsOf(module)) {
      all.push_back(shortName(*kernel));
      if (!pattern.empty() && !isCalled(*kernel, pattern)) continue;
      matches.push_back({&module, kernel});
      matching.push_back(trace::demangle(kernel->name) +
                         (programs.size() > 1 ? " in " + module.name : ""));
    }
  }
  if (matches.size() == 1) return matches.front();
  if (all.empty()) throw Error("there is no kernel to run");
  if (matches.empty()) {
    throw Error(fmt::format("no kernel is called '{}'; there are: {}", pattern, someOf(all)));
  }
  throw Error(
      fmt::format("choose one kernel, with `kernel:`, --kernel or --module: {}", someOf(matching)));
}

Choice chooseKernel(std::vector<ir::Module>& programs, const Options& options,
                    const Description& description) {
  if (!options.kernels.empty()) return chooseKernel(programs, options.kernels.front());
  const std::optional<Field> field = description.kernel();
  if (!field) return chooseKernel(programs, "");
  const std::string pattern = field->text();
  return field->locate([&] { return chooseKernel(programs, pattern); });
}

/// One key of a YAML map.
std::string printBuffer(const Buffer& buffer) {
  const bool isPlain =
      !buffer.name.empty() && std::ranges::all_of(buffer.name, [](unsigned char c) {
        return std::isalnum(c) != 0 || c == '_' || c == '.';
      });
  return fmt::format("{}: {}\n", isPlain ? buffer.name : hydrazine::jsonString(buffer.name),
                     buffer.array.print());
}

}  // namespace

int runKernel(const Options& options) {
  if (options.kernels.size() > 1 || options.target == "all") {
    throw UsageError("only one kernel, for one target, can be run");
  }
  Options code = options;
  const std::string path = takeDescription(code.files);
  const unsigned capability = applySettings(options);
  const Description description(path);
  if (code.files.empty()) code.files = description.files();
  if (code.files.empty()) throw UsageError("no code is named, in the command or with `file:`");

  std::vector<ir::Module> programs = readPrograms(code, capability);
  const Choice choice = chooseKernel(programs, options, description);
  Launch launch = description.launchOf(*choice.module, *choice.kernel);

  std::vector<std::string> inputs = code.files;
  inputs.push_back(path);
  inputs.insert(inputs.end(), launch.loadedFiles.begin(), launch.loadedFiles.end());
  PendingFiles files(inputs);
  files.checkWritable(options.output);
  for (const Buffer& buffer : launch.buffers) files.checkWritable(buffer.savePath);

  const std::string kernel = choice.kernel->name;
  execute(std::move(*choice.module), kernel, launch);

  std::string printed;
  for (const Buffer& buffer : launch.buffers) {
    if (buffer.isPrinted) printed += printBuffer(buffer);
    if (!buffer.savePath.empty()) files.add(buffer.savePath, encodeNpy(buffer.array));
  }
  // What the kernel has printed comes first.
  static_cast<void>(std::fflush(stdout));
  files.add(options.output, printed);
  files.commit();
  return 0;
}

}  // namespace ocelot::tools::ptx
