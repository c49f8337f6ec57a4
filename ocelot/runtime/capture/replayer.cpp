#include "ocelot/runtime/capture/replayer.h"

#include <fmt/core.h>

#include "ocelot/executive/observation.h"
#include "ocelot/parser/parser.h"
#include "ocelot/runtime/block_counts.h"
#include "ocelot/runtime/capture/kernel_facts.h"
#include "ocelot/runtime/context.h"
#include "ocelot/runtime/launch.h"
#include "ocelot/runtime/load_passes.h"

namespace ocelot::runtime::capture {
namespace {

using executive::Limit;
using Kind = Verdict::Kind;

/// What the program must have set for such a launch.
void allow(Function& function, const LaunchShape& shape) try {
  if (shape.dynamicSharedBytes > static_cast<uint64_t>(function.options().maxDynamicSharedBytes)) {
    function.setAttribute(FunctionAttribute::MaxDynamicSharedBytes,
                          static_cast<int>(shape.dynamicSharedBytes));
  }
  if (shape.cluster && shape.cluster->count() > maxClusterBlocks(function)) {
    function.setAttribute(FunctionAttribute::NonPortableClusters, 1);
  }
} catch (const StatusError&) {
  // `makeLaunch` says what is too large.
}

/// What the replay may have needed and has not had, each on a new line.
std::string gapsIn(const LaunchRecord& record, bool heapIsLost) {
  std::string lines;
  for (const std::string& omission : record.omissions) {
    lines += "\n  the capture lacks " + omission;
  }
  if (heapIsLost) lines += "\n  this device's malloc and free do not know the captured heap";
  return lines;
}

}  // namespace

void Replayer::openContext(const LaunchRecord& record) {
  if (context_ && context_->device().failure() != Status::Success) closeContext();
  if (!context_) {
    context_ = Context::open(device_, 0);
    port_.emplace(context_->device());
  }
  executive::Device& device = context_->device();
  for (const auto& [limit, value] : {std::pair(Limit::StackBytes, record.stackBytes),
                                     {Limit::PendingLaunches, record.pendingLaunches},
                                     {Limit::HeapBytes, record.heapBytes}}) {
    const bool isSetByStage = limit == Limit::HeapBytes && heapOf(device);
    if (!isSetByStage && device.limit(limit) != value) device.setLimit(limit, value);
  }
}

void Replayer::closeContext() {
  for (auto& [ptx, module] : modules_) module.loads.clear();
  port_.reset();
  if (context_) context_->close();
  context_.reset();
}

StagedModule Replayer::moduleOf(const CaptureReader& capture, const AddressClaim& claim) {
  const LaunchRecord& record = capture.record();
  auto known = modules_.find(capture.storedPtx());
  if (known == modules_.end()) {
    auto code = std::make_shared<ir::Module>(parser::parse(capture.ptx(), record.moduleName));
    applyLoadPasses(*code);
    known = modules_.emplace(capture.storedPtx(), KnownModule{std::move(code)}).first;
  }
  auto& [code, loads] = known->second;
  std::vector<uint64_t> addresses = functionAddressesIn(capture);
  for (const Buffer& buffer : record.buffers) {
    if (!buffer.name.empty()) addresses.push_back(buffer.address);
  }
  // Observers tie a loaded module to its variables, which each replay allocates anew.
  if (executive::Observers::exist() && !addresses.empty()) loads.clear();
  if (!loads.contains(addresses)) {
    const StagedModule staged = stageModule(code, capture, context_->device(), *port_, claim);
    loads.emplace(addresses, staged);
    // Counters that were captured hold the program's counts, and go with the stage.
    executive::Variables added = staged.loaded->variables();
    for (const Buffer& buffer : record.buffers) added.erase(buffer.name);
    watchBlockCounts(*context_, *code, added);
  }
  return loads.at(addresses);
}

Status Replayer::launch(const LaunchRecord& record, const StagedModule& module) {
  const auto code = module.loaded->findFunction(record.kernel);
  if (!code) throw hydrazine::Error("its PTX lacks the kernel " + record.kernel);
  const auto function = std::make_shared<Function>(*context_, 0, code);
  allow(*function, record.shape);
  LaunchOperation operation =
      makeLaunch(function, record.shape, std::as_bytes(std::span(record.arguments)));
  port_->queue().submit(
      executive::LaunchCommand{code, operation.shape, std::move(operation.parameters)},
      Completion::Ended);
  context_->device().flushOutput();
  return context_->device().takeError();
}

Verdict Replayer::replay(const CaptureReader& capture, AddressClaim& claim) {
  const LaunchRecord& record = capture.record();
  openContext(record);
  Stage stage(capture, context_->device(), *port_, claim);
  const StagedModule module = moduleOf(capture, claim);
  stage.set(module);
  const Status status = launch(record, module);
  Verdict verdict = judge(capture, status, stage, module);
  if (verdict.kind != Kind::Different) return verdict;

  const KernelFacts facts(*module.code, record.kernel);
  const bool heapIsLost = facts.usesHeap && record.heapAddress != 0 && !heapOf(context_->device());
  const std::string gaps = gapsIn(record, heapIsLost);
  // The difference may then be the capture's doing, and not the device's.
  if (!gaps.empty()) verdict.kind = Kind::Unknown;
  verdict.text += gaps;
  for (const std::string_view freedom : facts.freedoms) {
    verdict.text += fmt::format("\n  the kernel {}", freedom);
  }
  return verdict;
}

Verdict Replayer::judge(const CaptureReader& capture, Status status, Stage& stage,
                        const StagedModule& module) const {
  const std::string& here = device_.properties().name;
  const std::string& there = capture.record().device;
  const std::optional<Status> captured = capture.result();
  if (status == Status::NotSupported || captured == Status::NotSupported) {
    return {Kind::Unknown,
            "it needs what is not supported on " + (status == Status::NotSupported ? here : there)};
  }
  if (status != Status::Success) {
    const std::string failure = fmt::format("it fails on {}: {}", here, describe(status));
    if (!captured) return {Kind::Different, failure + "\n  the capture has no result"};
    if (*captured == Status::Success)
      return {Kind::Different, failure + "\n  it did not on " + there};
    return {Kind::FailsAlike, fmt::format("{}\n  it failed on {} too{}", failure, there,
                                          *captured == status ? "" : ": " + describe(*captured))};
  }
  if (!captured) {
    return {Kind::NothingToCompare, fmt::format("it ends on {}; the capture has no result", here)};
  }
  if (*captured != Status::Success) {
    return {Kind::Different, fmt::format("it does not fail on {}\n  it did on {}: {}", here, there,
                                         describe(*captured))};
  }
  const Comparison comparison = stage.compare(module, tolerance_);
  if (!comparison.isEqual()) {
    return {Kind::Different, comparison.describe(there, here == there ? here + " again" : here)};
  }
  const uint64_t tolerated = comparison.tolerated();
  return {Kind::Equal,
          fmt::format(
              "memory on {} equals the captured result{}", here,
              tolerated == 0 ? "" : fmt::format(", {} values within the tolerance", tolerated))};
}

}  // namespace ocelot::runtime::capture
