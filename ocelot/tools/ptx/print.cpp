// The commands that write a module's text: as it is stored, printed again, or after passes.

#include <fmt/format.h>

#include <utility>

#include "ocelot/ir/printer.h"
#include "ocelot/parser/annotated.h"
#include "ocelot/tools/ptx/commands.h"
#include "ocelot/tools/ptx/output.h"
#include "ocelot/tools/ptx/selection.h"
#include "ocelot/transforms/catalogue.h"

namespace ocelot::tools::ptx {
namespace {

std::string listPasses() {
  std::string text;
  for (const transforms::CatalogueRow& row : transforms::catalogue()) {
    const std::string argument = row.argument.empty() ? "" : fmt::format("[={}]", row.argument);
    text += fmt::format("{}{}\n    {}\n", row.name, argument, row.summary);
    if (!row.aliases.empty()) text += fmt::format("    also: {}\n", fmt::join(row.aliases, ", "));
  }
  return text;
}

std::string describeModule(const Source& source) {
  std::string text = fmt::format("module {}: {}, {}{}\n", source.number, source.target,
                                 source.origin.empty() ? source.file : source.origin,
                                 source.isSeparable ? ", separable" : "");
  try {
    const ir::Module module = source.parse();
    for (const ir::Function* kernel : kernelsOf(module)) {
      const std::string name = shortName(*kernel);
      text += fmt::format("  {}{}\n", name, name == kernel->name ? "" : "  " + kernel->name);
    }
  } catch (const hydrazine::Error& error) {
    if (source.target.empty()) throw;
    const std::string_view why = error.what();
    text += fmt::format("  (not readable: {})\n", why.substr(0, why.find('\n')));
  }
  return text;
}

int printUnchanged(const Options& options) {
  const std::vector<Source> sources = selectSources(options);
  std::vector<ModuleText> texts;
  for (const Source& source : sources) {
    ir::Annotations annotations;
    const ir::Module module = parser::parse(source.text(), source.name(), annotations);
    texts.push_back({&source, ir::print(module, annotations)});
  }
  writeModules(options, texts);
  return 0;
}

}  // namespace

int print(const Options& options) {
  if (options.passes.empty() && options.kernels.empty()) return printUnchanged(options);
  std::vector<Input> inputs = loadInputs(options);
  std::vector<ModuleText> texts;
  for (Input& input : inputs) {
    texts.push_back({&input.source, ir::print(std::exchange(input.module, {}))});
  }
  writeModules(options, texts);
  return 0;
}

int optimise(const Options& options) {
  if (options.list) {
    writeOutput(options, listPasses());
    return 0;
  }
  Options withPasses = options;
  if (options.passes.empty()) withPasses.passes = {"default"};
  return print(withPasses);
}

int extract(const Options& options) {
  Options chosen = options;
  if (options.list && options.target.empty()) chosen.target = "all";
  const std::vector<Source> sources = selectSources(chosen);
  KernelFilter filter(options.kernels);
  std::vector<ModuleText> texts;
  for (const Source& source : sources) {
    // PTX that Ocelot cannot read can still be extracted, but a file of another kind cannot.
    if (!options.kernels.empty() || source.target.empty()) {
      ir::Module module = source.parse();
      if (!filter.apply(module)) continue;
    }
    texts.push_back({&source, options.list ? describeModule(source) : source.text()});
  }
  filter.finish();
  if (options.list) {
    std::string all;
    for (const ModuleText& each : texts) all += each.text;
    writeOutput(options, all);
  } else {
    writeModules(options, texts);
  }
  return 0;
}

}  // namespace ocelot::tools::ptx
