#include "ocelot/transforms/pass.h"

#include <algorithm>

namespace ocelot::transforms {
namespace {

Preserved runAndInvalidate(const Pass& pass, Unit& unit) {
  const Preserved preserved = pass(unit);
  unit.analyses.invalidate(preserved);
  return preserved;
}

}  // namespace

Pass pipeline(std::vector<Pass> passes) {
  return [passes = std::move(passes)](Unit& unit) {
    Preserved preserved = Preserved::Everything;
    for (const Pass& pass : passes) preserved = std::min(preserved, runAndInvalidate(pass, unit));
    return preserved;
  };
}

Pass repeated(Pass pass, unsigned rounds) {
  return [pass = std::move(pass), rounds](Unit& unit) {
    Preserved preserved = Preserved::Everything;
    for (unsigned round = 0; round < rounds; ++round) {
      const Preserved now = runAndInvalidate(pass, unit);
      if (now == Preserved::Everything) break;
      preserved = std::min(preserved, now);
    }
    return preserved;
  };
}

void run(const Pass& pass, const ir::Module& module, ir::Function& function) {
  if (!function.isDefined()) return;
  Unit unit(module, function);
  pass(unit);
}

}  // namespace ocelot::transforms
