#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "ocelot/ir/module.h"
#include "ocelot/transforms/evaluator.h"

/// The passes that users can name. Each turns valid PTX into valid PTX with the same results.
namespace ocelot::transforms {

using ModulePass = std::function<void(ir::Module&)>;

/// How the device computes, which the passes must agree with.
struct PassOptions {
  /// Whether it fuses multiplies and adds as ptxas does.
  bool fuses = true;
  /// Whether nothing more will be linked with the module, so that `.weak` definitions are final.
  bool isLinked = false;
  /// Needed by constant-propagation, and so by `default`. `runtime::passesNamed` supplies it.
  Evaluator evaluate = nullptr;
};

struct CatalogueRow {
  std::string_view name;
  /// The original Ocelot's names for it.
  std::vector<std::string_view> aliases;
  /// Its switch under `optimizations` in the original's configure.ocelot, if it had one.
  std::string_view classicKey;
  /// What the number in `name=32` stands for; empty if the pass takes none.
  std::string_view argument;
  std::string_view summary;
  /// Throws `hydrazine::Error` if the argument is out of range.
  ModulePass (*make)(std::optional<unsigned> argument, const PassOptions& options);
};

/// In the order in which the classic switches apply.
std::span<const CatalogueRow> catalogue();

/// The passes of a comma-separated list, such as "default,linear-scan=32", one after another. An
/// empty list, or "none", does nothing. In each function that they change, arithmetic is first
/// pinned: see `pinArithmetic`. Throws `hydrazine::Error` for a bad name or argument.
ModulePass passesNamed(std::string_view list, const PassOptions& options = {});

}  // namespace ocelot::transforms
