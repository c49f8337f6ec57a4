#include "trace-generators/live/feed.h"

#include <algorithm>
#include <chrono>
#include <set>
#include <utility>

#include "hydrazine/bits.h"
#include "hydrazine/log.h"

namespace ocelot::generators {
namespace {

using trace::Access;
using trace::InstructionEvent;
using trace::KernelLaunch;
using trace::MemoryRequest;
using Kind = WrittenInstruction::Kind;

uint32_t countTargets(const InstructionEvent& event) {
  const ir::Operand& index = event.instruction->operands.front();
  if (!index.isRegister()) return event.executing == 0 ? 0 : 1;
  const std::span labels = std::span(event.instruction->operands).subspan(1);
  std::set<ir::BlockId> targets;
  for (const unsigned lane : hydrazine::SetBits{event.executing}) {
    const uint64_t chosen = event.registers->read(index.id, lane);
    if (chosen < labels.size()) targets.insert(labels[chosen].id);
  }
  return targets.size();
}

/// Turns what the emulator reports of one launch into the events of a generator.
class Translator {
 public:
  Translator(const Feed& feed, std::shared_ptr<MappedKernel> kernel, KernelLaunch launch)
      : feed(feed),
        kernel_(std::move(kernel)),
        launch_(std::move(launch)),
        instructions_(launch_.code->instructions.data()) {}

  void begin(Pipeline& pipeline) {
    std::unique_ptr<trace::TraceGenerator> generator = pipeline.generatorFor(launch_);
    generator->initialize(launch_);
    generator_ = std::move(generator);
    start_ = std::chrono::steady_clock::now();
  }

  void instruction(const InstructionEvent& running) {
    settle();
    if (running.function != function_) [[unlikely]] {
      enter(*running.function);
    }
    const WrittenInstruction written = map_[running.index];
    event_.pc = written.pc;
    event_.instruction = instructions_ + written.pc;
    event_.block = running.block;
    event_.warp = running.warp;
    event_.active = running.active;
    event_.executing = running.executing;
    event_.targets = 0;
    event_.requests = {};
    kind_ = written.kind;
    if (kind_ == Kind::Plain) return deliver();
    if (kind_ < Kind::Access) return deliverBranch(running);
    if (running.executing == 0) return deliver();
    stage_ = Stage::AwaitingAccesses;
    requestCount_ = 0;
  }

  void access(std::span<const Access> accesses) {
    if (stage_ != Stage::AwaitingAccesses || accesses.empty()) return;
    if (kind_ == Kind::UniformAccess && accesses.size() == 32) {
      MemoryRequest& request = addRequest(accesses.front());
      request.lanes = ~trace::LaneMask{0};
      for (unsigned lane = 0; lane < 32; ++lane) request.addresses[lane] = accesses[lane].address;
    } else {
      for (const Access& access : accesses) gather(access);
    }
    if (kind_ != Kind::PiecewiseAccess) deliverWithRequests();
  }

  void endBlock(const trace::Coordinates& block) {
    settle();
    generator_->endBlock(block);
  }

  void end(bool hasFailed) {
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start_;
    if (stage_ == Stage::AwaitingAccesses) deliverWithRequests();
    launch_.outcome = hasFailed ? KernelLaunch::Outcome::Faulted : KernelLaunch::Outcome::Completed;
    launch_.hostSeconds = time.count();
    generator_->finish();
  }

  const Feed& feed;
  /// The launch that this thread was running when this one began, for this feed or another.
  Translator* outer = nullptr;

 private:
  enum class Stage : uint8_t { Idle, AwaitingAccesses, Delivered };

  /// Whatever comes next shows that the last instruction is done, or has begun to wait.
  void settle() {
    if (stage_ == Stage::AwaitingAccesses) [[unlikely]] {
      deliverWithRequests();
    }
    if (std::exchange(stage_, Stage::Idle) == Stage::Delivered) generator_->postEvent(event_);
  }

  void deliver() {
    stage_ = Stage::Delivered;
    generator_->event(event_);
  }

  void deliverWithRequests() {
    event_.requests = {requests_.data(), requestCount_};
    deliver();
  }

  [[gnu::noinline]] void deliverBranch(const InstructionEvent& running) {
    if (kind_ == Kind::Added) return;
    if (kind_ == Kind::InvertedBranch) event_.executing ^= event_.active;
    if (kind_ == Kind::IndexedBranch) event_.targets = countTargets(running);
    deliver();
  }

  [[gnu::noinline]] void enter(const ir::Function& function) {
    function_ = &function;
    map_ = kernel_->mapOf(function);
  }

  MemoryRequest& addRequest(const Access& access) {
    if (requestCount_ == requests_.size()) requests_.emplace_back();
    MemoryRequest& request = requests_[requestCount_++];
    request.space = access.space;
    request.kind = access.kind;
    request.clusterRank = access.space == ir::Space::Shared ? access.clusterRank : 0;
    request.bytes = access.bytes;
    return request;
  }

  /// Adds an access to the first request of its sort that its lane is not yet a part of.
  void gather(const Access& access) {
    if (access.bytes == 0) return;
    const trace::LaneMask lane = trace::LaneMask{1} << access.lane;
    MemoryRequest* const end = requests_.data() + requestCount_;
    MemoryRequest* request = std::find_if(requests_.data(), end, [&](const MemoryRequest& each) {
      return (each.lanes & lane) == 0 && each.space == access.space && each.kind == access.kind &&
             each.bytes == access.bytes &&
             (each.space != ir::Space::Shared || each.clusterRank == access.clusterRank);
    });
    if (request == end) {
      request = &addRequest(access);
      request->lanes = 0;
      request->addresses = {};
    }
    request->lanes |= lane;
    request->addresses[access.lane] = access.address;
  }

  std::shared_ptr<MappedKernel> kernel_;
  KernelLaunch launch_;
  /// One that does nothing, unless `begin` has succeeded.
  std::unique_ptr<trace::TraceGenerator> generator_ = std::make_unique<trace::TraceGenerator>();
  std::chrono::steady_clock::time_point start_;

  const trace::KernelCode::Instruction* instructions_;
  const ir::Function* function_ = nullptr;
  const WrittenInstruction* map_ = nullptr;

  trace::TraceEvent event_;
  Kind kind_ = Kind::Added;
  Stage stage_ = Stage::Idle;
  /// The first `requestCount_` are in use.
  std::vector<MemoryRequest> requests_;
  size_t requestCount_ = 0;
};

/// Owns the translators of the launches that this thread is running, the latest first.
thread_local Translator* innermostTranslator = nullptr;

/// Where the list points to a feed's latest translator, or ends.
Translator*& linkTo(const Feed& feed) {
  Translator** link = &innermostTranslator;
  while (*link != nullptr && &(*link)->feed != &feed) link = &(*link)->outer;
  return *link;
}

KernelLaunch describeLaunch(const trace::LaunchEvent& launch, const MappedKernel& kernel,
                            uint32_t process) {
  return {.code = kernel.code(),
          .process = process,
          .number = launch.number,
          .child = launch.child,
          .device = launch.device,
          .stream = launch.order.point.stream,
          .grid = launch.grid,
          .block = launch.block,
          .cluster = launch.cluster,
          .dynamicSharedBytes = launch.dynamicSharedBytes};
}

}  // namespace

template <typename Step>
void Feed::guard(Step step) {
  try {
    step();
  } catch (const std::exception& error) {
    hydrazine::logErrorOnce(std::string("a trace generator has failed: ") + error.what());
    failed_ = true;
  }
}

bool Feed::looksInside(const trace::LaunchEvent& launch) {
  return pipeline_->needsEvents() && pipeline_->selects(launch.kernel->name, launch.number);
}

void Feed::launchBegin(const trace::LaunchEvent& launch) {
  if (!pipeline_->selects(launch.kernel->name, launch.number)) return;
  const auto kernel = kernels_.find(*launch.module, *launch.kernel);
  auto* translator = new Translator(*this, kernel, describeLaunch(launch, *kernel, process_));
  translator->outer = std::exchange(innermostTranslator, translator);
  guard([&] { translator->begin(*pipeline_); });
}

void Feed::launchEnd(const trace::LaunchEvent& launch) {
  if (!pipeline_->selects(launch.kernel->name, launch.number)) return;
  Translator*& link = linkTo(*this);
  const std::unique_ptr<Translator> translator(std::exchange(link, link->outer));
  guard([&] { translator->end(launch.hasFailed); });
}

void Feed::blockEnd(const trace::BlockEvent& block) { linkTo(*this)->endBlock(block.index); }

void Feed::beforeInstruction(const InstructionEvent& event) { linkTo(*this)->instruction(event); }

void Feed::memoryAccess(const InstructionEvent& /*event*/, std::span<const Access> accesses) {
  linkTo(*this)->access(accesses);
}

int Feed::processExit(int status) {
  const bool succeeded = pipeline_->close() && !failed_;
  return succeeded || status != 0 ? status : 1;
}

}  // namespace ocelot::generators
