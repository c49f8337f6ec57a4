#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ocelot/debugger/memory.h"
#include "ocelot/debugger/value.h"

namespace ocelot::debugger {

struct NamedValue {
  std::string name;
  Value value;
};

/// What names and addresses mean to one thread in one of its calls. Whatever fails throws
/// `hydrazine::Error`.
class Scope {
 public:
  /// `depth` is `Frame::depth`; without it, the innermost call. With no thread only global memory
  /// can be seen.
  Scope(const Memory& memory, std::optional<Thread> thread, std::optional<size_t> depth = {});

  Value lookUp(std::string_view name) const;

  /// The function's parameters, as `param0` and so on.
  std::vector<NamedValue> parameters() const;
  /// Those that the function and its callers name, and then the other global ones.
  std::vector<NamedValue> variables() const;
  /// Empty if the thread has not written it.
  std::optional<Value> readRegister(ir::RegisterId id) const;

  /// Reads a value that lies in memory. An array becomes a pointer to its start.
  Value load(const Value& value) const;
  /// Reads a value and shows it, with all its elements if it is an array.
  std::string text(const Value& value, char format = 0) const;
  Place placeOf(uint64_t address) const { return Place::of(address, thread_); }

 private:
  std::optional<Value> lookUpIndex(std::string_view name) const;
  Value lookUpRegister(std::string_view name) const;
  void addVariablesOf(size_t depth, std::vector<NamedValue>& variables) const;

  const Memory& memory_;
  std::optional<Thread> thread_;
  /// From the kernel inward, as far as the scope's own function. Empty unless the thread is live.
  std::vector<trace::CallSite> calls_;
};

/// A function of a module as it was written, by its mangled name.
const ir::Function& sourceOf(const ir::Module& module, const std::string& symbol);

}  // namespace ocelot::debugger
