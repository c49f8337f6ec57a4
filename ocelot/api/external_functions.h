#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <string>
#include <type_traits>
#include <utility>

#include "ocelot/executive/external_functions.h"

namespace ocelot {
namespace api {

template <typename T>
constexpr bool kFitsInWord = std::is_scalar_v<T> && sizeof(T) <= sizeof(uint64_t);

template <typename T>
T fromWord(uint64_t word) {
  T value;
  std::memcpy(&value, &word, sizeof value);
  return value;
}

template <typename T>
uint64_t toWord(T value) {
  if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    return static_cast<uint64_t>(value);
  } else {
    uint64_t word = 0;
    std::memcpy(&word, &value, sizeof value);
    return word;
  }
}

/// Has no `call` if `function` is empty.
template <typename Result, typename... Parameters, size_t... kIndices>
executive::ExternalFunction describe(std::function<Result(Parameters...)> function,
                                     std::index_sequence<kIndices...> /*indices*/) {
  static_assert((kFitsInWord<Parameters> && ...),
                "an external function takes integers, floats, doubles and pointers, by value");
  executive::HostSignature signature{{}, {executive::HostType::of<Parameters>()...}};
  if constexpr (!std::is_void_v<Result>) {
    static_assert(kFitsInWord<Result>,
                  "an external function returns an integer, a float, a double or a pointer");
    signature.result = executive::HostType::of<Result>();
  }
  if (!function) return {};
  return {signature,
          [function = std::move(function)](const executive::HostSignature& /*signature*/,
                                           [[maybe_unused]] const uint64_t* words) -> uint64_t {
            if constexpr (std::is_void_v<Result>) {
              function(fromWord<Parameters>(words[kIndices])...);
              return 0;
            } else {
              return toWord(function(fromWord<Parameters>(words[kIndices])...));
            }
          }};
}

template <typename Result, typename... Parameters>
executive::ExternalFunction describe(std::function<Result(Parameters...)> function) {
  return describe(std::move(function), std::index_sequence_for<Parameters...>());
}

}  // namespace api

/// The general form of the two that follow.
void registerExternalFunction(const std::string& name, executive::ExternalFunction function);

/// Lets kernels on `cpu` and `emulator` call a function or a lambda, which their PTX declares as
/// `.extern .func name`. It is called once for each thread, from several host threads at once, and
/// may not use CUDA.
template <typename Callable, typename = decltype(std::function(std::declval<Callable>()))>
void registerExternalFunction(const std::string& name, Callable function) {
  registerExternalFunction(name, api::describe(std::function(std::move(function))));
}

/// The classic form, in which the types are those of the declaration in the PTX.
void registerExternalFunction(const std::string& name, void* function);

/// Waits for all work so far first.
void removeExternalFunction(const std::string& name);

bool isExternalFunction(const std::string& name);

}  // namespace ocelot
