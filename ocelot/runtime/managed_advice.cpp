#include "ocelot/runtime/managed_advice.h"

#include "hydrazine/bits.h"

namespace ocelot::runtime {
namespace {

constexpr uint64_t kAdvicePageBytes = 4096;

}  // namespace

ManagedAdvice::Runs::iterator ManagedAdvice::splitAt(uint64_t boundary) {
  return runs_.emplace(boundary, std::prev(runs_.upper_bound(boundary))->second).first;
}

void ManagedAdvice::update(uint64_t address, uint64_t bytes,
                           const std::function<void(Advice&)>& change) {
  const std::lock_guard lock(mutex_);
  const auto end = splitAt(hydrazine::roundUp(address + bytes, kAdvicePageBytes));
  for (auto run = splitAt(address - address % kAdvicePageBytes); run != end; ++run) {
    change(run->second);
  }
}

ManagedAdvice::Advice ManagedAdvice::common(uint64_t address, uint64_t bytes) {
  const auto agree = [](int a, int b) { return a == b ? a : kNowhere; };
  const std::lock_guard lock(mutex_);
  auto run = std::prev(runs_.upper_bound(address));
  Advice all = run->second;
  for (++run; run != runs_.end() && run->first < address + bytes; ++run) {
    const Advice& next = run->second;
    all = {all.readMostly && next.readMostly, agree(all.preferredLocation, next.preferredLocation),
           agree(all.lastPrefetchLocation, next.lastPrefetchLocation),
           all.accessedBy & next.accessedBy};
  }
  return all;
}

}  // namespace ocelot::runtime
