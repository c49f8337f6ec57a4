#include "ocelot/devices/nvidia/ptx.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "ocelot/ir/printer.h"
#include "ocelot/ir/walk.h"
#include "ocelot/parser/annotated.h"
#include "ocelot/parser/fat_binary.h"
#include "ocelot/parser/parser.h"

namespace ocelot::nvidia {
namespace {

constexpr std::string_view kSetConditional = "cudaGraphSetConditional";

/// A condition's handle is the address of the word that its node reads.
constexpr std::string_view kDefinitions = R"(
.version 6.0
.target sm_50
.address_size 64
.func cudaGraphSetConditional(.param .b64 handle, .param .b32 value) {
  .reg .b64 %word;
  .reg .b32 %value;
  ld.param.b64 %word, [handle];
  ld.param.b32 %value, [value];
  st.volatile.global.b32 [%word], %value;
  ret;
}
.func refused() {
  trap;
})";

bool isGraphFunction(const ir::Function& function) {
  return !function.isDefined() &&
         (function.name.starts_with("cudaGraph") || function.name == "cudaGetCurrentGraphExec");
}

bool isRefused(const ir::Function& function) {
  return isGraphFunction(function) && function.name != kSetConditional;
}

}  // namespace

std::string printForDriver(const ir::Module& module) {
  if (std::ranges::none_of(module.functions, isGraphFunction)) return ir::print(module);
  const ir::Module definitions = parser::parse(kDefinitions);
  ir::Module completed = module;
  for (ir::Function& function : completed.functions) {
    if (isRefused(function)) {
      function.blocks = definitions.functions[1].blocks;
      function.linkage = ir::Linkage::Internal;
    } else if (isGraphFunction(function)) {
      function = definitions.functions[0];
    } else {
      continue;
    }
    // The driver has functions of the old names.
    function.name.insert(0, "__ocelot_");
  }
  return ir::print(completed);
}

std::string withLoadHints(std::string printed, const void* image, unsigned capability) {
  const std::vector<parser::Ptx> texts = parser::extractAllPtx(image, capability);
  if (texts.size() != 1 || texts[0].text.find("used_bytes_mask") == std::string::npos)
    return printed;
  ir::Annotations annotations;
  const ir::Module original = parser::parse(texts[0].text, texts[0].name, annotations);
  return ir::print(original) == printed ? ir::print(original, annotations) : printed;
}

bool needsDeviceRuntime(const ir::Module& module) {
  bool needs = false;
  ir::forEachOperand(module, [&](const ir::Operand& operand) {
    if (operand.kind != ir::Operand::Kind::Function) return;
    const ir::Function& callee = module.functions[operand.id];
    needs |= !callee.isDefined() && !isGraphFunction(callee) &&
             (callee.name.starts_with("cuda") || callee.name.starts_with("__cudaCDP"));
  });
  return needs;
}

bool callsPrintf(const ir::Module& module) {
  return std::ranges::count(module.functions, "vprintf", &ir::Function::name) != 0;
}

std::string refusalOf(const ir::Module& module, const ir::Function& kernel) {
  if (std::ranges::none_of(module.functions, isRefused)) return {};
  // Unlike the call graph, this also follows the kernels that it launches.
  std::set<uint32_t> seen;
  for (std::vector pending = {&kernel}; !pending.empty();) {
    const ir::Function& function = *pending.back();
    pending.pop_back();
    if (isRefused(function)) {
      return fmt::format("{} calls {}, which is not supported", kernel.name, function.name);
    }
    ir::forEachOperand(function, [&](const ir::Operand& operand) {
      if (operand.kind == ir::Operand::Kind::Function && seen.insert(operand.id).second) {
        pending.push_back(&module.functions[operand.id]);
      }
    });
  }
  return {};
}

}  // namespace ocelot::nvidia
