#pragma once

#include <cstdint>
#include <map>
#include <mutex>

#include "ocelot/semantics/lanes.h"

namespace ocelot::semantics {

/// A detail for an instruction that needs tables: the address of a `T` that is made once from each
/// `form`, and lives as long as the process.
template <typename T, Detail Form>
uint64_t prepare(Form form) {
  static std::mutex mutex;
  static auto& known = *new std::map<uint64_t, const T>;
  const std::scoped_lock lock(mutex);
  return reinterpret_cast<uintptr_t>(&known.try_emplace(packDetail(form), form).first->second);
}

template <typename T>
const T& prepared(uint64_t detail) {
  return *reinterpret_cast<const T*>(detail);
}

}  // namespace ocelot::semantics
