#include "ocelot/tools/suite/options.h"

#include <fmt/core.h>

#include <boost/program_options.hpp>
#include <iostream>

#include "hydrazine/error.h"
#include "ocelot/tools/command_line.h"

namespace ocelot::tools::suite {
namespace {

namespace po = boost::program_options;
using hydrazine::Error;
using Words = std::vector<std::string>;

/// An option that may be repeated, and whose values go to `take` one by one.
po::value_semantic* each(const char* name, const std::function<void(const std::string&)>& take) {
  return po::value<Words>()->value_name(name)->notifier([take](const Words& words) {
    for (const std::string& word : words) {
      take(word);
    }
  });
}

template <typename T, typename Place>
po::value_semantic* number(const char* flag, const char* name, Place& place, T least, T most) {
  return po::value<T>()->value_name(name)->notifier([=, &place](T value) {
    if (!(value >= least && value <= most)) {
      throw Error(fmt::format("--{} is {}: expected from {} to {}", flag, value, least, most));
    }
    place = value;
  });
}

po::value_semantic* text(const char* name, std::string& place) {
  return po::value(&place)->value_name(name);
}

void assign(Assignments& assignments, const std::string& word) {
  const size_t equals = word.find('=');
  if (equals == word.npos) {
    throw Error(fmt::format("--set is '{}': expected NAME=VALUE", word));
  }
  assignments[word.substr(0, equals)] = word.substr(equals + 1);
}

po::options_description describe(Options& o) {
  po::options_description options("Options", 100);
  auto add = options.add_options();
  add("device", each("LIST", [&](auto& list) { o.matrix.addDevices(list); }),
      "run each case on these devices");
  add("check", each("LIST", [&](auto& list) { o.matrix.addChecks(list); }),
      "run under these checkers, or none; repeat it for several runs");
  add("set", each("NAME=VALUE", [&](auto& word) { assign(o.assignments, word); }),
      "set a folder or a variable of the manifest");
  add("filter", each("PATTERN", [&](auto& pattern) { o.filters.push_back(pattern); }),
      "only cases whose name or tag matches; !PATTERN leaves them out");
  add("shard", text("I/N", o.shard), "only the Ith of N equal parts, counting from 1");
  add("jobs,j", number("jobs", "N", o.jobs, 1, 1000), "cases at a time; 1 by default");
  add("threads", number("threads", "N", o.threads, 1, 1024), "host threads for each case");
  add("timeout", number("timeout", "SECONDS", o.timeout, 1e-3, 1e7), "replace all time limits");
  add("list", po::bool_switch(&o.list), "print the selected runs, and run nothing");
  add("logs", text("DIR", o.logs), "keep the logs and scratch folders of failures here");
  add("keep", po::bool_switch(&o.keep), "keep those of passes too");
  add("junit", text("FILE", o.junit), "save the results as JUnit XML");
  add("json", text("FILE", o.json), "save the results as JSON");
  add("compare", text("FILE", o.savedRun), "name new failures and slowdowns since that --json");
  add("slowdown", number("slowdown", "RATIO", o.slowdown, 1.0, 1e6),
      "what counts as a slowdown; 1.5 by default");
  add("help,h", "show this text");
  return options;
}

}  // namespace

std::optional<Options> parseOptions(const Words& arguments) {
  Options options;
  const po::options_description description = describe(options);
  const po::parsed_options parsed = parserFor(arguments, description).run();
  po::variables_map values;
  po::store(parsed, values);
  if (values.contains("help")) {
    std::cout << "Usage: ocelot suite PATH [OPTIONS]\n\n"
              << "Runs the cases of a manifest, of a folder's suite.yaml, or else every CUDA\n"
              << "executable under a folder, and says which fail.\n\n"
              << description << "\nExample:\n  ocelot suite build/tests --device cpu,emulator\n";
    return std::nullopt;
  }
  po::notify(values);
  const Words paths = po::collect_unrecognized(parsed.options, po::include_positional);
  if (paths.size() != 1) {
    throw Error("expected one manifest or folder; see `ocelot suite --help`");
  }
  options.path = paths.front();
  return options;
}

}  // namespace ocelot::tools::suite
