#include "ocelot/executive/services/external_calls.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "ocelot/executive/address_map.h"
#include "ocelot/executive/services/accessor.h"
#include "ocelot/executive/services/lanes.h"

namespace ocelot::executive {
namespace {

using Kind = HostType::Kind;

[[noreturn]] void refuse(const ir::Function& callee, const std::string& cause) {
  throw Fault(FaultKind::InvalidFunction,
              fmt::format("cannot call the external function {}: {}", callee.name, cause));
}

HostSignature declaredSignature(const ir::Function& callee) {
  if (callee.results.size() > 1) refuse(callee, "the PTX gives it more than one result");
  HostSignature signature;
  if (!callee.results.empty()) signature.result = HostType::declared(callee, callee.results[0]);
  for (const ir::Operand& formal : callee.parameters) {
    signature.parameters.push_back(HostType::declared(callee, formal));
  }
  return signature;
}

/// The host passes integers and floats in different registers, so a guess would give garbage.
void checkIsKnown(const ir::Function& callee, const HostSignature& declared) {
  const auto isBits = [](HostType type) { return type.kind == Kind::Other; };
  if (std::ranges::any_of(declared.parameters, isBits) ||
      (declared.result && isBits(*declared.result))) {
    refuse(callee,
           "its declaration does not tell integers from floats. Register it with its own type, "
           "not as a void*, or declare it with .u, .s and .f types");
  }
}

void checkAgree(const ir::Function& callee, const HostSignature& declared,
                const HostSignature& host) {
  const auto check = [&](const std::string& what, HostType inPtx, HostType onHost) {
    // Compilers widen small integers to 32 bits.
    const bool isWidened = onHost.isInteger() && onHost.bytes < 4 && inPtx.fits({onHost.kind, 4});
    if (!isWidened && !inPtx.fits(onHost)) {
      refuse(callee, fmt::format("{} is {} in the PTX, but {} on the host", what, inPtx.text(),
                                 onHost.text()));
    }
  };
  if (declared.parameters.size() != host.parameters.size()) {
    refuse(callee, fmt::format("its parameters number {} in the PTX, but {} on the host",
                               declared.parameters.size(), host.parameters.size()));
  }
  for (size_t i = 0; i < host.parameters.size(); ++i) {
    check(fmt::format("parameter {}", i), declared.parameters[i], host.parameters[i]);
  }
  if (!declared.result) return;
  if (!host.result) refuse(callee, "it has a result in the PTX, but none on the host");
  check("its result", *declared.result, *host.result);
}

/// Translates one thread's generic addresses to the host's pointers and back. Local memory is
/// interleaved with that of other lanes, so the host works on a copy of it.
class HostView {
 public:
  HostView(const Group& group, unsigned lane)
      : block_(*group.block), local_{group.local + localOffset(0, lane), ir::Space::Local} {}

  uint64_t toHost(uint64_t address) {
    const auto [space, offset, rank] = resolve(block_, ir::Space::Generic, address);
    if (space == ir::Space::Local && copy_.empty()) {
      copy_.resize(block_.localBytes);
      local_.read(copy_.data(), copy_.size());
    }
    if (space == ir::Space::Global || space == ir::Space::Const) return address;
    const std::span<const std::byte> memory = memoryOf(space);
    if (offset > memory.size() || (space == ir::Space::Shared && rank != block_.clusterRank)) {
      throw hydrazine::Error(fmt::format("the pointer {:#x} is outside the thread's own {} memory",
                                         address, ir::nameOf(space)));
    }
    return reinterpret_cast<uint64_t>(memory.data()) + offset;
  }

  uint64_t toDevice(uint64_t pointer) const {
    for (const ir::Space space : {ir::Space::Shared, ir::Space::Local, ir::Space::Param}) {
      const std::span<const std::byte> memory = memoryOf(space);
      const uint64_t offset = pointer - reinterpret_cast<uint64_t>(memory.data());
      if (!memory.empty() && offset <= memory.size()) return windowOf(space) + offset;
    }
    return pointer;
  }

  void writeBack() const { local_.write(copy_.data(), copy_.size()); }

 private:
  std::span<const std::byte> memoryOf(ir::Space space) const {
    if (space == ir::Space::Shared) return {block_.shared, block_.sharedBytes};
    if (space == ir::Space::Param) return {block_.parameters, block_.launch->parameters.size()};
    return copy_;
  }

  const Block& block_;
  Place local_;
  std::vector<std::byte> copy_;
};

uint64_t callForLane(const Group& group, unsigned lane, const ExternalFunction& function,
                     const HostSignature& signature, std::span<uint64_t> arguments) {
  HostView view(group, lane);
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (signature.parameters[i].kind == Kind::Pointer) arguments[i] = view.toHost(arguments[i]);
  }
  const uint64_t result = function.call(signature, arguments.data());
  view.writeBack();
  const bool isPointer = signature.result && signature.result->kind == Kind::Pointer;
  return isPointer ? view.toDevice(result) : result;
}

}  // namespace

void callExternal(const Invocation& invocation, const ir::Function& callee,
                  const ExternalFunction& function) {
  const HostSignature declared = declaredSignature(callee);
  if (function.signature) {
    checkAgree(callee, declared, *function.signature);
  } else {
    checkIsKnown(callee, declared);
  }
  const HostSignature& signature = function.signature ? *function.signature : declared;

  std::vector<uint64_t> arguments(signature.parameters.size());
  for (const unsigned lane : hydrazine::SetBits{invocation.mask}) {
    for (unsigned i = 0; i < arguments.size(); ++i)
      arguments[i] = callArgument(invocation, i, lane);
    const auto fault = [&](const char* cause) {
      throwFault(FaultKind::Trap, *invocation.group, lane,
                 fmt::format("fails in the external function {}: {}", callee.name, cause));
    };
    uint64_t result = 0;
    try {
      result = callForLane(*invocation.group, lane, function, signature, arguments);
    } catch (const std::exception& error) {
      fault(error.what());
    } catch (...) {
      fault("it threw something that is no std::exception");
    }
    setCallResult(invocation, lane, result);
  }
}

}  // namespace ocelot::executive
