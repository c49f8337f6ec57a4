#include "ocelot/runtime/sharing/shared_event.h"
#include "ocelot/executive/observation.h"

#include <atomic>

namespace ocelot::runtime {
namespace {

constexpr uint64_t kSlots = 4095;
constexpr uint64_t kEventBytes = (1 + kSlots) * sizeof(uint64_t);

}  // namespace

class SharedEvent::Record final : public executive::Marker {
 public:
  Record(std::shared_ptr<const SharedEvent> event, uint64_t ticket)
      : event_(std::move(event)), ticket_(ticket) {}

  bool reached() const override { return std::atomic_ref(event_->slotOf(ticket_)) >= ticket_; }
  void wait() const override {
    pollUntil([this] { return reached(); });
    executive::Turn::learnEverything();
  }
  double millisecondsSince(const Marker& /*start*/) const override {
    fail(executive::Status::InvalidHandle);
  }

 private:
  std::shared_ptr<const SharedEvent> event_;
  uint64_t ticket_;
};

std::shared_ptr<SharedEvent> SharedEvent::create() {
  return std::make_shared<SharedEvent>(hydrazine::createMemoryFile("ocelot-event", kEventBytes));
}

SharedEvent::SharedEvent(Descriptor file)
    : file_(std::move(file)), page_(file_.get(), kEventBytes) {}

uint64_t& SharedEvent::slotOf(uint64_t ticket) const { return page_.words()[1 + ticket % kSlots]; }

void SharedEvent::record(executive::Queue& queue) {
  const uint64_t ticket = ++std::atomic_ref(page_.words()[0]);
  const auto end = [self = shared_from_this(), ticket](executive::Status) {
    raiseTo(self->slotOf(ticket), ticket);
  };
  // Ended at once where possible, since the process may exit before its queue's thread runs.
  if (queue.idle()) {
    end(executive::Status::Success);
  } else {
    queue.submit(executive::HostCommand{end}, executive::Completion::Queued);
  }
}

std::shared_ptr<const executive::Marker> SharedEvent::marker() const {
  const uint64_t ticket = std::atomic_ref(page_.words()[0]);
  return ticket == 0 ? nullptr : std::make_shared<Record>(shared_from_this(), ticket);
}

}  // namespace ocelot::runtime
