// What each kind of node puts into its queue.

#include "ocelot/executive/observation.h"
#include "ocelot/runtime/context.h"
#include "ocelot/runtime/event.h"
#include "ocelot/runtime/graph/graph_memory.h"
#include "ocelot/runtime/graph/plan.h"
#include "ocelot/runtime/module.h"
#include "ocelot/runtime/sharing/semaphore.h"
#include "ocelot/trace/condition_observer.h"

namespace ocelot::runtime {
namespace {

using executive::Queue;

/// A queue uses pageable memory during the call, but a graph only when its node runs.
void treatAsRegistered(executive::Region& region) {
  if (!region.memory) {
    region.memory =
        std::make_shared<executive::Memory>(executive::MemoryKind::Registered, region.address, 0);
  }
}

/// Runs the bodies of a conditional node, as they were when the graph was launched.
struct ConditionalRun {
  ConditionalAction::Kind kind;
  std::shared_ptr<const executive::Memory> word;
  std::vector<Plan> bodies;
  std::shared_ptr<Queue> queue;
  std::shared_ptr<Context> context;

  uint32_t value() const {
    for (trace::Observer* observer : executive::Turn::observers()) {
      if (auto* follower = dynamic_cast<trace::ConditionObserver*>(observer))
        follower->conditionRead({word->address(), sizeof(uint32_t), executive::Turn::order()});
    }
    return *reinterpret_cast<const uint32_t*>(word->address());
  }

  void run(size_t body) const {
    if (body < bodies.size()) {
      bodies[body].submit(*queue);
      queue->mark(false)->wait();
    }
  }

  void operator()(Status status) const {
    if (status != Status::Success) {
      return;
    }
    switch (kind) {
      case ConditionalAction::Kind::If:
        return run(value() != 0 ? 0 : 1);
      case ConditionalAction::Kind::Switch:
        return run(value());
      case ConditionalAction::Kind::While:
        // The kernel that would end the loop may be the one that has failed.
        const executive::Device& device = context->device();
        const uint64_t failures = device.failedCommands();
        while (value() != 0 && device.failure() == Status::Success &&
               device.failedCommands() == failures) {
          run(0);
        }
    }
  }
};

struct Submitter {
  const Plan::Step& step;
  Context& context;
  Queue& queue;

  void submit(executive::Command command) const {
    queue.submit(std::move(command), Completion::Queued);
  }

  void operator()(const KernelAction& kernel) const {
    const LaunchOperation& launch = kernel.launch;
    submit(executive::LaunchCommand{launch.function->code(), launch.shape, launch.parameters});
  }
  void operator()(const CopyAction& copy) const {
    executive::CopyCommand command = copy.command;
    treatAsRegistered(command.destination);
    treatAsRegistered(command.source);
    submit(std::move(command));
  }
  void operator()(executive::FillCommand fill) const {
    treatAsRegistered(fill.destination);
    submit(std::move(fill));
  }
  void operator()(const executive::WaitValueCommand& wait) const { submit(wait); }
  void operator()(const WordsAction& words) const {
    for (const auto& command : words.commands) {
      std::visit(*this, command);
    }
  }
  void operator()(const CallOperation& call) const { submit(commandFor(call)); }
  void operator()(const ChildAction& /*child*/) const { step.nested.front().submit(queue); }
  void operator()(const WaitOperation& wait) const { waitIn(queue, wait.event->marker()); }
  void operator()(const RecordOperation& record) const { record.event->record(queue); }
  void operator()(const SignalOperation& signal) const { submit(commandFor(signal)); }
  void operator()(const AwaitOperation& await) const { submit(commandFor(await, context)); }
  void operator()(const ConditionalAction& conditional) const {
    const ConditionalRun run{conditional.kind, conditional.condition->word, step.nested,
                             step.bodyQueue, context.shared_from_this()};
    if (context.device().hostCommandsMayUseQueues()) return submit(executive::HostCommand{run});
    // A GPU's host functions cannot queue work, so the launching thread waits and decides.
    queue.mark(false)->wait();
    run(context.device().failure());
  }
  // The memory is there all along, and the launch as a whole accounts for it.
  void operator()(const AllocateAction& allocate) const {
    announceIn(queue, &trace::Observer::allocatedInStream, allocate.allocation->address(),
               allocate.bytes);
  }
  void operator()(const FreeAction& free) const {
    announceIn(queue, &trace::Observer::freedInStream, free.allocation->address(),
               free.allocation->bytes());
  }
  void operator()(const EmptyAction& /*empty*/) const {}
};

}  // namespace

void submitStep(const Plan::Step& step, Context& context, Queue& queue) {
  std::visit(Submitter{step, context, queue}, step.action);
}

}  // namespace ocelot::runtime
