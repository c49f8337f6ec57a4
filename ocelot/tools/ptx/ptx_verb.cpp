// The command line of `ocelot ptx`.

#include <fmt/core.h>

#include <algorithm>
#include <boost/program_options.hpp>
#include <charconv>
#include <iostream>

#include "hydrazine/log.h"
#include "hydrazine/text.h"
#include "ocelot/runtime/configuration.h"
#include "ocelot/tools/command_line.h"
#include "ocelot/tools/ptx/commands.h"
#include "ocelot/tools/verbs.h"

namespace ocelot::tools {
namespace ptx {
namespace {

namespace po = boost::program_options;
using Adder = po::options_description_easy_init;

struct Command {
  std::string_view name;
  std::string_view summary;
  int (*function)(const Options& options);
  std::string_view details;
  std::string_view example;
  /// Its own options; may be null.
  void (*addOptions)(Adder add, Options& options);
  std::string_view operands = "FILE...";
};

void addPassesOption(Adder add, Options& options, const char* help) {
  add("passes,p", po::value(&options.passes)->value_name("LIST"), help);
}

std::array<uint32_t, 3> blockNamed(const std::string& word) {
  constexpr uint32_t kMostThreads = 1024;
  std::array<uint32_t, 3> block = {1, 1, 1};
  size_t axis = 0;
  for (const std::string_view part : hydrazine::split(word, ',')) {
    uint32_t extent = 0;
    const char* end = std::from_chars(part.begin(), part.end(), extent).ptr;
    if (axis == block.size() || end != part.end() || extent == 0 || extent > kMostThreads) {
      throw UsageError(fmt::format("--block is '{}': expected a size such as 256 or 16,16", word));
    }
    block[axis++] = extent;
  }
  return block;
}

/// Those that `analyze` and `cfg` share.
void addViewOptions(Adder add, Options& options) {
  const auto setBlock = [&options](const std::string& word) { options.block = blockNamed(word); };
  addPassesOption(add, options, "apply these passes first");
  add("block", po::value<std::string>()->value_name("X,Y,Z")->notifier(setBlock),
      "the block size; otherwise that of .reqntid, or any whose X is a multiple of 32");
}

constexpr Command kCommands[] = {
    {"check", "say whether PTX is valid", check,
     "Parses and verifies each module, for all its targets. Warns of instructions that are valid\n"
     "but that Ocelot cannot execute.",
     "check scale.ptx ./app"},
    {"print", "parse PTX, and print it in a normal form", print,
     "Prints each module as Ocelot understands it. Printing the result again changes nothing.",
     "print --kernel 'reduce*' ./app"},
    {"opt", "apply passes, and print the result", optimise,
     "Applies passes to each module, in the order given, and prints the result.",
     "opt --passes function-inlining,default scale.ptx -o smaller.ptx",
     [](Adder add, Options& o) {
       addPassesOption(add, o, "names separated by commas; `default` if none is given");
       add("list", po::bool_switch(&o.list), "show the passes");
     }},
    {"analyze", "print dominators, loops, liveness, divergence and more", analyze,
     "Prints analyses of each kernel and function.",
     "analyze --analysis loops,divergence --kernel scale ./app",
     [](Adder add, Options& o) {
       add("analysis,a", po::value(&o.analyses)->value_name("LIST"),
           "names separated by commas; all if none is given");
       add("list", po::bool_switch(&o.list), "show the analyses");
       add("json", po::bool_switch(&o.json), "write JSON");
       addViewOptions(add, o);
     }},
    {"cfg", "draw control-flow graphs, for Graphviz", drawControlFlow,
     "Writes each function's control-flow graph. A branch that can split a warp is red, and the\n"
     "back edge of a loop is dashed.",
     "cfg --kernel scale ./app | dot -Tsvg -o scale.svg",
     [](Adder add, Options& o) {
       add("brief", po::bool_switch(&o.brief), "leave out the instructions");
       addViewOptions(add, o);
     }},
    {"link", "join modules into one", link,
     "Joins all modules as a device link does. A symbol that none defines stays `.extern`.",
     "link main.o helpers.ptx -o whole.ptx",
     [](Adder add, Options& o) {
       add("undefined", po::bool_switch(&o.undefined),
           "only list the undefined symbols; the exit status is 1 if there are any");
     }},
    {"extract", "copy the PTX out of a binary", extract,
     "Writes each module's PTX as the compiler stored it. --kernel chooses whole modules.",
     "extract --target all ./app -o ptx/",
     [](Adder add, Options& o) {
       add("list", po::bool_switch(&o.list), "show the modules, their targets and their kernels");
     }},
    {"run", "launch one kernel, with no host code", runKernel,
     "Launches a kernel as a description says, and prints or saves its buffers. The options of\n"
     "`ocelot run`, such as --device, --check and --passes, work too. A description looks like:\n"
     "\n"
     "  version: 1\n"
     "  kernel: saxpy\n"
     "  grid: 4\n"
     "  block: 256\n"
     "  arguments:\n"
     "    - {type: s32, value: 1000}\n"
     "    - {type: f32, value: 2.5}\n"
     "    - {name: x, load: x.npy}\n"
     "    - {name: y, type: f32, shape: 1000, random: {min: -1, max: 1}, save: y.npy}",
     "run --check all saxpy.ptx launch.yaml", nullptr, "[FILE...] LAUNCH.yaml"},
};

constexpr std::string_view kAboutFiles =
    "FILE is PTX text, a fat binary, a cubin, an object file, a library or an executable; `-` is\n"
    "standard input. The exit status is 1 if an input is at fault, and 2 if the command line is.\n";

void printCommands(std::FILE* stream) {
  fmt::print(stream, "Usage: ocelot ptx COMMAND [OPTIONS] FILE...\n\nCommands:\n");
  for (const Command& each : kCommands) fmt::print(stream, "  {:<10}{}\n", each.name, each.summary);
  fmt::print(stream, "\n{}\n`ocelot ptx COMMAND --help` lists a command's options.\n", kAboutFiles);
  fmt::print(stream, "\nExample:\n  ocelot ptx opt --passes default ./app -o app.ptx\n");
}

/// "sm_80" for that, "compute_80" and "80".
std::string targetNamed(const std::string& word) {
  if (word == "all") return word;
  const std::string number = word.substr(word.find('_') + 1);
  if (number.empty() || std::isdigit(static_cast<unsigned char>(number.front())) == 0) {
    throw UsageError(fmt::format("--target is '{}': expected a name such as sm_80, or all", word));
  }
  return "sm_" + number;
}

po::options_description describeOptions(const Command& command, Options& o) {
  po::options_description options("Options", 100);
  if (command.addOptions) command.addOptions(options.add_options(), o);
  const auto setTarget = [&o](const std::string& word) { o.target = targetNamed(word); };
  auto add = options.add_options();
  add("kernel,k", po::value(&o.kernels)->value_name("NAME"),
      "only this kernel and what it uses: a mangled or plain name, or a pattern");
  add("module,m", po::value(&o.modules)->value_name("N"),
      "only this module, by its number or name in `ocelot ptx extract --list`");
  add("target,t", po::value<std::string>()->value_name("SM")->notifier(setTarget),
      "this target, such as sm_80, or all; otherwise the one that Ocelot would run");
  add("output,o", po::value(&o.output)->value_name("FILE"),
      "write here; a file is replaced only on success");
  add("help,h", "show this text");
  return options;
}

/// Moves the options of `ocelot run`, with their values, from `arguments` to the result.
Arguments takeSettings(Arguments& arguments) {
  const auto isSetting = [](std::string_view word) {
    const std::string_view flag = word.substr(2, word.find('=') - 2);
    return flag == "config" ||
           std::ranges::count(runtime::settings(), flag, &runtime::Setting::flag);
  };
  Arguments settings;
  for (auto word = arguments.begin(); word != arguments.end() && *word != "--";) {
    if (!word->starts_with("--") || !isSetting(*word)) {
      ++word;
      continue;
    }
    const bool valueFollows = word + 1 != arguments.end() && !word[1].starts_with('-') &&
                              countRunOptions({*word, word[1]}) == 2;
    const auto end = word + (valueFollows ? 2 : 1);
    settings.insert(settings.end(), word, end);
    word = arguments.erase(word, end);
  }
  return settings;
}

/// Returns nothing if it has printed the help.
std::optional<Options> parseCommandLine(const Command& command, Arguments arguments) {
  Options options;
  if (command.function == runKernel) options.settings = takeSettings(arguments);
  const po::options_description description = describeOptions(command, options);
  const po::parsed_options parsed = parserFor(arguments, description).run();
  po::variables_map values;
  po::store(parsed, values);
  if (values.contains("help")) {
    std::cout << fmt::format("Usage: ocelot ptx {} [OPTIONS] {}\n\n{}\n\n{}\n", command.name,
                             command.operands, command.details, kAboutFiles)
              << description << "\nExample:\n  ocelot ptx " << command.example << '\n';
    return std::nullopt;
  }
  po::notify(values);
  options.files = po::collect_unrecognized(parsed.options, po::include_positional);
  if (options.output == "-") options.output.clear();
  if (options.files.empty() && (!options.list || command.function == extract)) {
    throw UsageError(fmt::format("no file is named; see `ocelot ptx {} --help`", command.name));
  }
  return options;
}

int dispatchCommand(const Arguments& arguments) {
  if (arguments.empty()) {
    printCommands(stderr);
    throw UsageError("no command is named");
  }
  const std::string& first = arguments.front();
  if (first == "--help" || first == "-h" || first == "help") {
    printCommands(stdout);
    return 0;
  }
  const auto* command = std::ranges::find(kCommands, first, &Command::name);
  if (command == std::end(kCommands)) {
    throw UsageError(fmt::format("'{}' is no command; see `ocelot ptx --help`", first));
  }
  const auto options = parseCommandLine(*command, {arguments.begin() + 1, arguments.end()});
  return options ? command->function(*options) : 0;
}

}  // namespace
}  // namespace ptx

int ptxTools(const Arguments& arguments) try {
  return ptx::dispatchCommand(arguments);
} catch (const ptx::UsageError&) {
  throw;
} catch (const hydrazine::Error& error) {
  hydrazine::logError(error.what());
  return ptx::kFailureStatus;
}

}  // namespace ocelot::tools
