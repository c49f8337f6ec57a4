#include <fmt/core.h>

#include "ocelot/analysis/call_graph.h"
#include "ocelot/executive/fault.h"
#include "ocelot/executive/service.h"
#include "ocelot/executive/services/external_calls.h"
#include "ocelot/executive/services/families.h"
#include "ocelot/executive/services/refusal.h"

namespace ocelot::executive {
namespace {

using Finder = std::optional<Service> (*)(const ir::Instruction& instruction);
using CallFinder = std::optional<Service> (*)(std::string_view name);

constexpr Finder kFinders[] = {
    findLoadStoreService,        //
    findSpecialRegisterService,  //
    findAddressService,          //
    findAtomicService,           //
    findControlService,          //
    findStackService,            //
    findMbarrierService,         //
    findAsyncCopyService,        //
    findMatrixService,           //
    findTextureService,          //
    findSurfaceService,          //
    findTextureQueryService,     //
};

constexpr CallFinder kCallFinders[] = {
    findSystemCallService,     //
    findDeviceRuntimeService,  //
};

/// The callee of a direct call, or else null.
const ir::Function* directCallee(const Kernel& kernel, const ir::Instruction& call) {
  const ir::Operand& callee = call.at(analysis::kCallee).front();
  return callee.kind == ir::Operand::Kind::Function ? &kernel.module().functions.at(callee.id)
                                                    : nullptr;
}

[[noreturn]] void refuseInstruction(const Invocation& invocation, uint64_t /*detail*/) {
  throw Fault(FaultKind::Unsupported, fmt::format("the instruction {} is not supported",
                                                  invocation.instruction->mnemonic->text));
}

/// The program may register and remove its functions at any time, so each call looks.
void callHostOrRefuse(const Invocation& invocation, uint64_t /*detail*/) {
  const Kernel& kernel = *invocation.group->block->launch->kernel;
  const ir::Function& callee = *directCallee(kernel, *invocation.instruction);
  if (const auto function = findExternalFunction(callee.name)) {
    return callExternal(invocation, callee, *function);
  }
  throw Fault(
      FaultKind::Unsupported,
      fmt::format("the function {} is neither defined in the program nor provided by Ocelot",
                  callee.name));
}

}  // namespace

Service findService(const Kernel& kernel, const ir::Instruction& instruction) {
  if (instruction.opcode() == ir::Opcode::Call && !callsDeviceFunction(kernel, instruction)) {
    for (const CallFinder find : kCallFinders) {
      if (const auto service = find(directCallee(kernel, instruction)->name)) return *service;
    }
    return {callHostOrRefuse};
  }
  if (instruction.opcode() != ir::Opcode::Unsupported) {
    for (const Finder find : kFinders) {
      if (const auto service = find(instruction)) return *service;
    }
  }
  return {refuseInstruction};
}

bool isRefusal(const Service& service) {
  return service.function == refuseInstruction || service.function == callHostOrRefuse;
}

bool callsDeviceFunction(const Kernel& kernel, const ir::Instruction& instruction) {
  if (instruction.opcode() != ir::Opcode::Call) return false;
  const ir::Function* callee = directCallee(kernel, instruction);
  return callee == nullptr || callee->isDefined();
}

}  // namespace ocelot::executive
