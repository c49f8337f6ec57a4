#pragma once

#include <map>
#include <utility>

#include "ocelot/trace/events.h"

namespace ocelot::generators {

/// What a metric keeps for each block that has begun and not ended.
template <typename State>
class ByBlock {
 public:
  /// Makes it from `arguments` if the block has none yet.
  template <typename... Arguments>
  State& at(const trace::Coordinates& block, const Arguments&... arguments) {
    if (latest_ == nullptr || block != latestBlock_) {
      latest_ = &states_.try_emplace(block, arguments...).first->second;
      latestBlock_ = block;
    }
    return *latest_;
  }

  /// Lets `use` see it first, if there is one.
  template <typename Use>
  void remove(const trace::Coordinates& block, Use use) {
    latest_ = nullptr;
    if (const auto node = states_.extract(block)) use(node.mapped());
  }
  void remove(const trace::Coordinates& block) {
    remove(block, [](const State& /*state*/) {});
  }

  /// The same for all that are left, which a fault has cut short.
  template <typename Use>
  void removeAll(Use use) {
    latest_ = nullptr;
    for (const auto& [block, state] : std::exchange(states_, {})) use(state);
  }

 private:
  std::map<trace::Coordinates, State> states_;
  trace::Coordinates latestBlock_ = {};
  State* latest_ = nullptr;
};

}  // namespace ocelot::generators
