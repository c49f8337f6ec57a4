#pragma once

#include <string>
#include <vector>

#include "ocelot/tools/ptx/options.h"
#include "ocelot/tools/ptx/sources.h"

/// What `--module`, `--target` and `--kernel` choose. A choice that matches nothing throws a
/// `hydrazine::Error` that lists what there is.
namespace ocelot::tools::ptx {

/// Reads the files, and applies `--module` and `--target`. Of a module's several targets the
/// default is that which a device of this capability runs.
std::vector<Source> selectSources(const Options& options, unsigned capability = 90);

/// Whether a function has this mangled or demangled name, or one that matches it as a shell
/// pattern.
bool isCalled(const ir::Function& function, const std::string& pattern);

/// "scale<float>" for a mangled name.
std::string shortName(const ir::Function& function);

/// The kernels that a module defines.
std::vector<const ir::Function*> kernelsOf(const ir::Module& module);

/// Applies `--kernel` to one module after another.
class KernelFilter {
 public:
  explicit KernelFilter(std::vector<std::string> patterns)
      : patterns_(std::move(patterns)), matched_(patterns_.size()) {}

  /// Keeps the chosen functions and all that they refer to. Returns false if none is chosen.
  bool apply(ir::Module& module);
  /// Throws if a pattern has matched nothing.
  void finish() const;

 private:
  std::vector<std::string> patterns_;
  std::vector<bool> matched_;
  std::vector<std::string> seen_;
};

struct Input {
  Source source;
  ir::Module module;
};

/// Selects and parses, and then applies `--kernel` and `--passes`.
std::vector<Input> loadInputs(const Options& options);

/// Names for a message: the first few, and how many more there are.
std::string someOf(const std::vector<std::string>& names);

}  // namespace ocelot::tools::ptx
