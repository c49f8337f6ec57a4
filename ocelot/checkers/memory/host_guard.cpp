#include "ocelot/checkers/memory/host_guard.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <atomic>
#include <csignal>

namespace ocelot::checkers {
namespace {

constexpr uint64_t kGuardedPageBytes = 4096;

std::atomic<HostGuard*> theGuard = nullptr;
struct sigaction earlierAction;
thread_local unsigned entries = 0;

bool setKey(uint64_t address, uint64_t bytes, int key) {
  const uint64_t lead = address % kGuardedPageBytes;
  return pkey_mprotect(reinterpret_cast<void*>(address - lead), lead + bytes,
                       PROT_READ | PROT_WRITE, key) == 0;
}

/// The fault is synchronous, so unlike most handlers this one interrupts nothing of ours.
void onFault(int signal, siginfo_t* fault, void* context) {
  const greg_t instruction = static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP];
  HostGuard* guard = theGuard;
  if (guard && fault->si_code == SEGV_PKUERR &&
      guard->handle(reinterpret_cast<uint64_t>(fault->si_addr),
                    reinterpret_cast<const void*>(instruction))) {
    return;
  }
  if ((earlierAction.sa_flags & SA_SIGINFO) != 0)
    return earlierAction.sa_sigaction(signal, fault, context);
  sigaction(SIGSEGV, &earlierAction, nullptr);
  // A real fault comes again by itself.
  if (fault->si_code <= 0) static_cast<void>(raise(signal));
}

}  // namespace

HostGuard::HostGuard(Model& model, Baton& baton, bool enabled) : model_(model), baton_(baton) {
  if (!enabled || theGuard) return;
  key_ = pkey_alloc(0, PKEY_DISABLE_ACCESS);
  if (key_ < 0) return;
  theGuard = this;
  struct sigaction action = {};
  action.sa_sigaction = onFault;
  sigaction(SIGSEGV, nullptr, &earlierAction);
  // A program's handler for stack overflows can be reached only on its own stack.
  action.sa_flags = SA_SIGINFO | SA_NODEFER | (earlierAction.sa_flags & SA_ONSTACK);
  sigaction(SIGSEGV, &action, nullptr);
}

HostGuard::~HostGuard() {
  if (key_ >= 0) theGuard = nullptr;
}

void HostGuard::admit(const Object& object) const {
  using enum trace::MemoryKind;
  if (key_ < 0 || object.kind == Heap || object.kind == Registered || object.kind == Mapped) return;
  setKey(object.address, object.bytes, object.kind == Device ? key_ : 0);
}

void HostGuard::enter() const {
  if (key_ >= 0 && entries++ == 0) pkey_set(key_, 0);
}

void HostGuard::leave() const {
  if (key_ >= 0 && --entries == 0) pkey_set(key_, PKEY_DISABLE_ACCESS);
}

bool HostGuard::handle(uint64_t address, const void* instruction) {
  const std::lock_guard lock(baton_);
  const Object* object = model_.objects.holding(address);
  if (const HostStackId stack = model_.hostStacks.captureFault(instruction); stack != 0) {
    model_.findings.report(Kind::HostAccess, stack, 0, [&] {
      Finding finding{
          Kind::HostAccess,
          fmt::format("host code touches {}", object ? nameOf(*object) : "device memory"),
          {{fmt::format("access at address {:#x}", address), model_.hostStacks.frames(stack)}}};
      if (object) model_.addLife(finding.notes, *object);
      return finding;
    });
  }
  return object ? setKey(object->address, object->bytes, 0) : setKey(address, 1, 0);
}

}  // namespace ocelot::checkers
