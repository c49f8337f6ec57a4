// A trace generator as a plug-in: it names the branch at which warps split most often.
//
//   c++ -std=c++20 -shared -fPIC -I PREFIX/include plugin.cpp -o plugin.so
//   ocelot run --plugin plugin.so -- ./app
#include <algorithm>
#include <cstdio>
#include <vector>

#include "ocelot/trace/trace_generator.h"

class WorstBranch : public ocelot::trace::TraceGenerator {
  void initialize(const ocelot::trace::KernelLaunch& launch) override {
    code_ = launch.code.get();
    splits_.assign(code_->instructions.size(), 0);
  }

  void event(const ocelot::trace::TraceEvent& event) override {
    const bool isBranch = event.instruction->ir->opcode() == ocelot::ir::Opcode::Bra;
    if (isBranch && event.executing != 0 && event.executing != event.active) ++splits_[event.pc];
  }

  void finish() override {
    const auto worst = std::ranges::max_element(splits_);
    if (*worst == 0) return;
    std::printf("%s: %lu splits at %s\n", code_->name().c_str(), *worst,
                code_->instructions[worst - splits_.begin()].text.c_str());
  }

  const ocelot::trace::KernelCode* code_ = nullptr;
  std::vector<unsigned long> splits_;
};

OCELOT_PLUGIN(WorstBranch)
