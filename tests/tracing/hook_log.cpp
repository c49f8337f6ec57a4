// A plug-in that prints each hook, and fails the launch if they come in a wrong order.
#include <cinttypes>
#include <cstdio>
#include <stdexcept>
#include <utility>

#include "ocelot/trace/trace_generator.h"

namespace {

using namespace ocelot::trace;

class HookLog : public TraceGenerator {
 public:
  ~HookLog() override { std::puts("destroyed"); }

  void initialize(const KernelLaunch& launch) override {
    if (std::exchange(launch_, &launch) != nullptr) throw std::logic_error("launches overlap");
    std::printf("initialize %s %" PRIu64 "\n", launch.code->name().c_str(), launch.number);
  }

  void event(const TraceEvent& event) override {
    if (launch_->code->name() == "never_launched") throw std::runtime_error("the plug-in objects");
    print("event", event);
  }

  void postEvent(const TraceEvent& event) override { print("postEvent", event); }
  void endBlock(const Coordinates& block) override { std::printf("endBlock %u\n", block[0]); }

  void finish() override {
    std::printf("finish %d\n", static_cast<int>(std::exchange(launch_, nullptr)->outcome));
  }

 private:
  static void print(const char* hook, const TraceEvent& event) {
    std::printf("%s %u %u %u %x %x %zu\n", hook, event.pc, event.block[0], event.warp, event.active,
                event.executing, event.requests.size());
  }

  const KernelLaunch* launch_ = nullptr;
};

}  // namespace

OCELOT_PLUGIN(HookLog)
