#include "ocelot/api/external_functions.h"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <tuple>

#include "hydrazine/bits.h"
#include "ocelot/api/boundary.h"

namespace ocelot {
namespace {

using api::fail;
using api::Status;
using executive::HostSignature;
using executive::HostType;

/// The registers in which x86-64 passes arguments. Each kind fills its own in order, so one
/// signature with all of them can call any function whose arguments fit.
struct ArgumentRegisters {
  std::array<uint64_t, 6> integers = {};
  std::array<double, 8> floats = {};

  template <typename Result>
  Result call(void* function) const {
    return std::apply(
        [&](auto... values) {
          return reinterpret_cast<Result (*)(decltype(values)...)>(function)(values...);
        },
        std::tuple_cat(integers, floats));
  }
};

uint64_t extended(uint64_t word, HostType type) {
  return type.kind == HostType::Kind::Signed ? hydrazine::signExtend(word, 8 * type.bytes) : word;
}

uint64_t callUntyped(void* function, const HostSignature& signature, const uint64_t* words) {
  ArgumentRegisters registers;
  size_t integers = 0;
  size_t floats = 0;
  for (const HostType type : signature.parameters) {
    if (type.isInteger() && integers < registers.integers.size()) {
      registers.integers[integers++] = extended(*words++, type);
    } else if (!type.isInteger() && floats < registers.floats.size()) {
      registers.floats[floats++] = std::bit_cast<double>(*words++);
    } else {
      throw hydrazine::Error(fmt::format(
          "as a void* it can take only {} integers and {} floats; register it with its own type",
          registers.integers.size(), registers.floats.size()));
    }
  }
  const bool givesFloat = signature.result && !signature.result->isInteger();
  return givesFloat ? std::bit_cast<uint64_t>(registers.call<double>(function))
                    : registers.call<uint64_t>(function);
}

}  // namespace

void registerExternalFunction(const std::string& name, executive::ExternalFunction function) {
  api::guarded([&] {
    if (!function.call) fail(Status::InvalidValue, "the function for " + name + " is null");
    function.call = [call = std::move(function.call)](const HostSignature& signature,
                                                      const uint64_t* words) {
      const api::Callback callback;
      return call(signature, words);
    };
    executive::addExternalFunction(name, std::move(function));
  });
}

void registerExternalFunction(const std::string& name, void* function) {
  executive::ExternalFunction untyped;
  if (function) untyped.call = std::bind_front(callUntyped, function);
  registerExternalFunction(name, std::move(untyped));
}

void removeExternalFunction(const std::string& name) {
  api::guarded([&] {
    api::awaitLaunches();
    if (!executive::removeExternalFunction(name)) {
      fail(Status::NotFound, "there is no external function " + name);
    }
  });
}

bool isExternalFunction(const std::string& name) {
  return executive::findExternalFunction(name) != nullptr;
}

}  // namespace ocelot
