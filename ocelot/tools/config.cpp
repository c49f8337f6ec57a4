// `ocelot config`: the flags and folders of this installation, wherever it has been moved.

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "hydrazine/error.h"
#include "ocelot/loading/stand_ins.h"
#include "ocelot/tools/verbs.h"

namespace ocelot::tools {
namespace {

struct Query {
  std::string_view option;
  std::string_view help;
  /// `{0}` is the prefix as a word of the shell's, and `{1}` the prefix as it is. `{2}` is escaped
  /// twice, because nvcc hands the value of -Xlinker to another shell.
  std::string_view answer;
};

// -Xlinker is the one spelling that nvcc, g++ and clang all take.
constexpr Query kQueries[] = {
    {"--libs", "link with Ocelot in place of CUDA's libraries (the default)",
     "-L{0}/lib -Xlinker -rpath={0}/lib -locelot -locelot-core"},
    {"--nvcc", "all that nvcc needs to compile and link with Ocelot",
     "-std=c++20 -I{0}/include -cudart none -L{0}/lib -Xlinker -rpath={2}/lib -locelot "
     "-locelot-core"},
    {"--compiler-libs", "link with the PTX compiler library alone",
     "-L{0}/lib -Xlinker -rpath={0}/lib -locelot-core"},
    {"--cflags", "compile against Ocelot's headers", "-std=c++20 -I{0}/include"},
    {"--prefix", "the folder of the installation", "{1}"},
    {"--includedir", "that of its headers", "{1}/include"},
    {"--libdir", "that of its libraries", "{1}/lib"},
    {"--cmakedir", "that of its CMake package", "{1}/lib/cmake/Ocelot"},
};

void printUsage() {
  fmt::print(
      "Usage: ocelot config [OPTIONS]\n\n"
      "Prints flags or folders for building against Ocelot, on one line.\n\nOptions:\n");
  for (const Query& query : kQueries) fmt::print("  {:<18}{}\n", query.option, query.help);
  fmt::print("\nExample:\n  nvcc app.cu $(ocelot config --nvcc) -o app\n");
}

std::string shellWord(std::string_view text) {
  constexpr std::string_view kSpecial = " \t!\"#$&'()*;<>?[\\]`{|}";
  std::string word;
  for (const char character : text) {
    if (kSpecial.find(character) != std::string_view::npos) word += '\\';
    word += character;
  }
  return word;
}

}  // namespace

int printConfig(const Arguments& arguments) {
  const std::string prefix = loading::standInFolder().parent_path().parent_path();
  std::string line;
  for (const std::string& option : arguments.empty() ? Arguments{"--libs"} : arguments) {
    if (option == "--help" || option == "-h") {
      printUsage();
      return 0;
    }
    const auto* query = std::ranges::find(kQueries, option, &Query::option);
    if (query == std::end(kQueries)) {
      throw hydrazine::Error("config has no option '" + option + "'; see `ocelot config --help`");
    }
    if (!line.empty()) line += ' ';
    line += fmt::format(fmt::runtime(query->answer), shellWord(prefix), prefix,
                        shellWord(shellWord(prefix)));
  }
  fmt::print("{}\n", line);
  return 0;
}

}  // namespace ocelot::tools
