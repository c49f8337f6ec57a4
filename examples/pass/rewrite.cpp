// The pass in a tool that turns PTX into PTX, with no CUDA program and no device.
#include <fstream>
#include <iostream>
#include <iterator>

#include "ocelot/analysis/loops.h"
#include "trap_zero_divisors.h"

struct CountLoops : ocelot::ImmutableKernelPass {
  void runOnKernel(const ocelot::ir::Function& function) override {
    const auto& forest = analyses().get<ocelot::analysis::Loops>();
    std::cerr << function.name << ": blocks " << function.blocks.size() << ", loops "
              << forest.loops.size() << '\n';
  }
};

int main(int argc, char** argv) try {
  std::ifstream file(argc == 2 ? argv[1] : "");
  if (!file) {
    std::cerr << "usage: rewrite FILE.ptx\n";
    return 2;
  }
  const std::string text(std::istreambuf_iterator<char>(file), {});
  ocelot::ir::Module module = ocelot::parser::parse(text, argv[1]);

  TrapZeroDivisors trap;
  CountLoops count;
  ocelot::runPass(trap, module);
  ocelot::runPasses("simplify-cfg,dead-code-elimination", module);
  ocelot::runPass(count, module);
  std::cout << ocelot::ir::print(module);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
