#include "ocelot/devices/cpu/trap.h"

#include <csignal>
#include <mutex>

#include "ocelot/executive/address_map.h"

namespace ocelot::cpu {
namespace {

/// Initial-exec, because the handler must not make the loader allocate.
[[gnu::tls_model("initial-exec")]] thread_local Trap* currentTrap = nullptr;

struct sigaction previousAction;

bool isNearDeviceMemory(uint64_t address) {
  using namespace executive;
  return address - (kDeviceBase - kDeviceGuardBytes) < kDeviceBytes + 2 * kDeviceGuardBytes;
}

void onSegmentationFault(int number, siginfo_t* info, void* context) {
  const auto address = reinterpret_cast<uint64_t>(info->si_addr);
  if (Trap* trap = currentTrap;
      trap && info->si_code > 0 &&
      (trap->isInCompiledCode || trap->claimsAnyAddress || isNearDeviceMemory(address))) {
    trap->address = address;
    std::longjmp(trap->landing, 1);
  }
  if ((previousAction.sa_flags & SA_SIGINFO) != 0) {
    previousAction.sa_sigaction(number, info, context);
  } else if (previousAction.sa_handler != SIG_DFL && previousAction.sa_handler != SIG_IGN) {
    previousAction.sa_handler(number);
  } else {
    // A real fault happens again on return, now with its usual effect. A sent signal does not.
    sigaction(number, &previousAction, nullptr);
    if (info->si_code <= 0) raise(number);
  }
}

}  // namespace

void Trap::install() {
  static std::once_flag once;
  std::call_once(once, [] {
    struct sigaction action = {};
    action.sa_sigaction = onSegmentationFault;
    // The handler leaves by a jump, which would leave the signal blocked without SA_NODEFER.
    action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK;
    sigaction(SIGSEGV, &action, &previousAction);
  });
}

Trap& Trap::current() { return *currentTrap; }

Trap::Trap(const Site* routineSites, bool anyAddress)
    : sites(routineSites), claimsAnyAddress(anyAddress), outer_(currentTrap) {
  currentTrap = this;
}

Trap::~Trap() { currentTrap = outer_; }

}  // namespace ocelot::cpu
