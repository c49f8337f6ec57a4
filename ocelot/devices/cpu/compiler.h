#pragma once

#include <memory>

#include "ocelot/devices/cpu/compiled_routine.h"
#include "ocelot/devices/cpu/entry.h"

namespace ocelot::cpu {

/// Turns plans into machine code for this host, with LLVM. Thread-safe.
class Compiler {
 public:
  /// Throws `Fault` if LLVM cannot make code here.
  explicit Compiler(const Settings& settings);
  ~Compiler();

  const Settings& settings() const;
  VectorUnit vectorUnit() const;
  MachineCode compile(const Plan& plan);

 private:
  struct State;
  /// Shared with the code that has been made, which needs it to be unloaded.
  std::shared_ptr<State> state_;
};

}  // namespace ocelot::cpu
