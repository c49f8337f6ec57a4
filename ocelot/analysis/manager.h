#pragma once

#include <memory>
#include <type_traits>
#include <typeindex>
#include <unordered_map>

#include "ocelot/analysis/control_flow.h"

namespace ocelot::analysis {

/// The analyses that still hold after a change to a function, from fewest to most.
enum class Preserved : uint8_t {
  Nothing,
  /// Instructions changed, but no block or edge: `ControlFlow` and what is made from it alone.
  ControlFlow,
  /// The function is as it was.
  Everything,
};

/// Computes the analyses of one function on demand, and keeps them until it changes.
///
/// An analysis is any type that is constructed from the function, its `ControlFlow`, both, or the
/// function and this manager, from which it can get others.
class Manager {
 public:
  explicit Manager(const ir::Function& function) : function_(function) {}

  /// The result lives until `invalidate` drops it.
  template <typename Analysis>
  const Analysis& get() {
    auto found = results_.find(typeid(Analysis));
    if (found == results_.end()) {
      constexpr bool kFromEdgesAlone = std::is_constructible_v<Analysis, const ControlFlow&>;
      const Preserved needs = kFromEdgesAlone ? Preserved::ControlFlow : Preserved::Everything;
      found = results_.emplace(typeid(Analysis), Result{compute<Analysis>(), needs}).first;
    }
    return *static_cast<const Analysis*>(found->second.value.get());
  }

  void invalidate(Preserved preserved) {
    std::erase_if(results_, [&](const auto& entry) { return entry.second.needs > preserved; });
  }

 private:
  struct Result {
    std::shared_ptr<const void> value;
    Preserved needs;
  };

  template <typename Analysis>
  std::shared_ptr<const void> compute() {
    if constexpr (std::is_constructible_v<Analysis, const ir::Function&>) {
      return std::make_shared<Analysis>(function_);
    } else if constexpr (std::is_constructible_v<Analysis, const ControlFlow&>) {
      return std::make_shared<Analysis>(get<ControlFlow>());
    } else if constexpr (std::is_constructible_v<Analysis, const ir::Function&, Manager&>) {
      return std::make_shared<Analysis>(function_, *this);
    } else {
      return std::make_shared<Analysis>(function_, get<ControlFlow>());
    }
  }

  const ir::Function& function_;
  std::unordered_map<std::type_index, Result> results_;
};

}  // namespace ocelot::analysis
