// Prints the CPU seconds that it takes to parse a PTX file for the first time in a process, and at
// best to parse, to verify and to print it.
//
//   parse FILE ROUNDS
#include <algorithm>
#include <cstdio>
#include <ctime>
#include <stdexcept>
#include <string>

#include "hydrazine/text.h"
#include "ocelot/ir/printer.h"
#include "ocelot/ir/verifier.h"
#include "ocelot/parser/parser.h"

namespace {

template <typename Work>
double fastestOf(int rounds, Work work) {
  std::clock_t fastest = 0;
  for (int round = 0; round < rounds; ++round) {
    const std::clock_t start = std::clock();
    work();
    const std::clock_t taken = std::clock() - start;
    fastest = round == 0 ? taken : std::min(fastest, taken);
  }
  return static_cast<double>(fastest) / CLOCKS_PER_SEC;
}

}  // namespace

int main(int argc, char** argv) try {
  using namespace ocelot;
  if (argc != 3) throw std::invalid_argument("usage: parse FILE ROUNDS");
  const std::string text = hydrazine::readFile(argv[1]);
  const int rounds = std::stoi(argv[2]);
  ir::Module module;
  const double first = fastestOf(1, [&] { module = parser::parse(text); });
  const double parsing = fastestOf(rounds, [&] { parser::parse(text); });
  const double verifying = fastestOf(rounds, [&] { verify(module); });
  const double printing = fastestOf(rounds, [&] { print(module); });
  std::printf("%f %f %f %f\n", first, parsing, verifying, printing);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
