#include "ocelot/runtime/capture/session.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "hydrazine/log.h"
#include "ocelot/ir/printer.h"
#include "ocelot/runtime/context.h"
#include "trace-generators/selection.h"

namespace ocelot::runtime::capture {
namespace {

using executive::Completion;
using executive::LaunchCommand;

/// For a kernel that has already shown that it waits for the program.
constexpr std::chrono::milliseconds kShortPatience(200);

/// How many times as long a kernel that polls is waited for if there is nobody to wait for. It is
/// then most likely long, or slow to compile; but the program may yet make a second stream.
constexpr unsigned kRoundsIfAlone = 30;

std::string countOfLaunches(uint64_t count) {
  return fmt::format("{} launch{}", count, count == 1 ? "" : "es");
}

}  // namespace

/// One launch on its way to a file, to the second device, or both.
class Session::ChosenLaunch {
 public:
  ChosenLaunch(Session& session, uint64_t number, const std::string& kernel)
      : session_(session),
        settings_(session.settings_),
        number_(number),
        kernel_(kernel),
        saves_(session.folder_ && !session.cannotSave_ &&
               generators::selectsLaunch(settings_.saved, kernel, number)),
        verifies_(session.verifier_ && !session.cannotVerify_ && !session.differs_ &&
                  generators::selectsLaunch(settings_.verified, kernel, number)) {}

  bool isChosen() const { return saves_ || verifies_; }

  /// Returns false, without having made the launch, if it cannot run alone.
  bool run(Context& context, executive::Queue& queue, const LaunchCommand& command,
           Origin* origin) {
    if (!origin) return forgo("its module has no PTX");
    const auto standstill = session_.traffic_.stop(
        queue, [&] { sayOnce(fmt::format("{} is waiting for earlier work to end", title())); });
    if (!standstill) {
      return forgo(
          "earlier work has not ended, and may be waiting for the program (see --patience)");
    }
    executive::Device& device = context.device();
    if (device.failure() != Status::Success) return false;
    begin(context, command, *origin);

    const uint64_t failures = device.failedCommands();
    queue.submit(command, Completion::Queued);
    if (!awaitEnd(queue, device, *origin)) {
      giveUp(queue);
    } else if (device.failure() == Status::Success && device.failedCommands() != failures) {
      end(Status::NotSupported, *origin);
    } else {
      end(device.failure(), *origin);
    }
    return true;
  }

 private:
  std::string title() const { return LaunchRecord{number_, kernel_}.title(); }

  void sayOnce(const std::string& text) {
    if (!std::exchange(hasSpoken_, true)) hydrazine::logWarning(text);
  }

  bool forgo(std::string_view cause) {
    const char* verb = saves_ ? (verifies_ ? "captured or verified" : "captured") : "verified";
    if (isChosen()) hydrazine::logWarning(fmt::format("{} is not {}: {}", title(), verb, cause));
    session_.unsaved_ += std::exchange(saves_, false);
    session_.unverified_ += std::exchange(verifies_, false);
    return false;
  }

  /// A step that fails once, on a full disk for instance, is not tried for later launches.
  void attempt(bool& isWanted, std::atomic<bool>& hasFailed, std::string_view verb,
               const std::function<void()>& step) {
    try {
      if (isWanted) step();
    } catch (const std::exception& error) {
      hydrazine::logError(
          fmt::format("cannot {} {}, or later ones: {}", verb, title(), textOf(error)));
      isWanted = false;
      hasFailed = true;
    }
  }
  void ifSaving(const std::function<void()>& step) {
    attempt(saves_, session_.cannotSave_, "capture", step);
  }
  void ifVerifying(const std::function<void()>& step) {
    attempt(verifies_, session_.cannotVerify_, "verify", step);
  }

  void begin(Context& context, const LaunchCommand& command, Origin& origin) {
    const auto write = [&](CaptureWriter& writer) {
      Code& code = *origin.code;
      if (!code.ptx) code.ptx = Packed::of(ir::print(*code.module), true);
      if (!snapshot_) {
        snapshot_.emplace(context, Snapshot::Subject{command, number_, *code.module,
                                                     origin.loaded.lock()->variables(),
                                                     origin.facts.usesHeap, session_.conditions()});
      }
      writer.writeLaunch(snapshot_->record(), *code.ptx, snapshot_->source());
    };
    ifSaving([&] {
      Folder& folder = *session_.folder_;
      write(toFile_.emplace(draft_.emplace(folder.path()).file(), "in " + folder.path(), true));
      path_ = folder.publish(*draft_, number_, kernel_);
      ++session_.saved_;
      for (const std::string& omission : snapshot_->record().omissions) {
        if (session_.saidOmissions_.insert(kernel_ + omission).second) {
          hydrazine::logWarning(fmt::format("the capture of {} lacks {}", title(), omission));
        }
      }
    });
    ifVerifying([&] {
      write(toVerifier_.emplace(session_.verifier_->emptyFile(), "a file in memory", false));
    });
  }

  bool hostCanAnswer() const {
    using enum BufferKind;
    return !snapshot_ || !snapshot_->record().omissions.empty() ||
           std::ranges::any_of(snapshot_->record().buffers, [](const Buffer& buffer) {
             return buffer.kind == Pinned || buffer.kind == Managed || buffer.kind == Registered ||
                    buffer.kind == Mapped;
           });
  }

  bool awaitEnd(const executive::Queue& queue, const executive::Device& device, Origin& origin) {
    const auto hasEnded = [&] { return queue.idle() || device.failure() != Status::Success; };
    const std::chrono::seconds patience(settings_.patienceSeconds);
    unsigned rounds = hostCanAnswer() || session_.traffic_.hasSeveralQueues() ? 1 : kRoundsIfAlone;
    while (!pollUntil(hasEnded, origin.hasWaited ? kShortPatience : patience)) {
      if (origin.facts.mayWait && --rounds == 0) {
        origin.hasWaited = true;
        return false;
      }
      sayOnce(fmt::format("{} is still running{}", title(),
                          saves_ ? "; " + path_ + " can be replayed even if it never ends" : ""));
    }
    return true;
  }

  /// What the program does from now on would be mixed up with the result.
  void giveUp(executive::Queue& queue) {
    constexpr std::string_view kCause =
        "it has not ended, and may be waiting for the program (see --patience)";
    session_.traffic_.abandon(queue);
    if (std::exchange(saves_, false)) {
      hydrazine::logWarning(fmt::format("{} is captured without its result: {}", title(), kCause));
    }
    forgo(kCause);
  }

  void end(Status status, const Origin& origin) {
    ifSaving([&] { toFile_->writeResult(snapshot_->record(), status, snapshot_->source()); });
    ifVerifying([&] {
      toVerifier_->writeResult(snapshot_->record(), status, snapshot_->source());
      judge(secondOpinion(origin.facts.mayWait));
    });
  }

  Verdict secondOpinion(bool mayWait) {
    Verifier& verifier = *session_.verifier_;
    verifier.request();
    for (unsigned rounds = hostCanAnswer() ? 1 : kRoundsIfAlone;;) {
      if (auto verdict = verifier.await(std::chrono::seconds(settings_.verifySeconds))) {
        return std::move(*verdict);
      }
      if (mayWait && --rounds == 0) {
        verifier.cancel();
        return {.text = fmt::format("it has not ended on {}, where it may be waiting for what only "
                                    "the program can do (see --verify-patience)",
                                    verifier.deviceName())};
      }
      sayOnce(fmt::format("{} is still running on {}", title(), verifier.deviceName()));
    }
  }

  void judge(const Verdict& verdict) {
    saves_ = false;
    if (verdict.kind == Verdict::Kind::Different) {
      session_.differs_ = true;
      hydrazine::logError(fmt::format("the devices differ in {}: {}", title(), verdict.text));
    } else if (verdict.kind == Verdict::Kind::Unknown) {
      forgo(verdict.text);
    } else {
      ++session_.agreed_;
    }
  }

  Session& session_;
  const Settings& settings_;
  uint64_t number_;
  const std::string& kernel_;
  bool saves_;
  bool verifies_;
  bool hasSpoken_ = false;
  std::optional<Snapshot> snapshot_;
  std::optional<Draft> draft_;
  std::string path_;
  std::optional<CaptureWriter> toFile_;
  std::optional<CaptureWriter> toVerifier_;
};

Session::Session(const Configuration& configuration)
    : settings_(configuration.capturing),
      traffic_(std::chrono::seconds(settings_.patienceSeconds)) {
  if (!settings_.folder.empty()) folder_.emplace(settings_);
  if (configuration.verifyOn) verifier_.emplace(*configuration.verifyOn, settings_);
}

void Session::noteFunction(const std::shared_ptr<const executive::DeviceFunction>& function,
                           std::shared_ptr<const ir::Module> module,
                           const std::shared_ptr<executive::DeviceModule>& loaded) {
  const std::string& name = function->info().name;
  if (codeOf(*module, name).empty()) return;
  auto origin = std::make_shared<Origin>(Origin{function, nullptr, loaded, {*module, name}});
  const std::lock_guard lock(mutex_);
  std::erase_if(origins_, [](const auto& entry) { return entry.second->function.expired(); });
  for (const auto& [key, other] : origins_) {
    if (other->code->module == module) origin->code = other->code;
  }
  if (!origin->code) origin->code = std::make_shared<Code>(Code{std::move(module)});
  origins_[function.get()] = std::move(origin);
}

std::shared_ptr<Session::Origin> Session::originOf(const executive::DeviceFunction& function) {
  const std::lock_guard lock(mutex_);
  const auto found = origins_.find(&function);
  return found == origins_.end() || found->second->function.expired() ? nullptr : found->second;
}

void Session::noteCondition(const std::shared_ptr<const executive::Memory>& word) {
  const std::lock_guard lock(mutex_);
  std::erase_if(conditions_, [](const auto& each) { return each.expired(); });
  conditions_.push_back(word);
}

std::vector<MemoryPort::MemoryHandle> Session::conditions() {
  std::vector<MemoryPort::MemoryHandle> words;
  const std::lock_guard lock(mutex_);
  for (const auto& each : conditions_) {
    if (auto word = each.lock()) words.push_back(std::move(word));
  }
  return words;
}

void Session::launch(Context& context, executive::Queue& queue, LaunchCommand command,
                     Completion completion) {
  const std::shared_ptr<Origin> origin = originOf(*command.function);
  ChosenLaunch chosen(*this, launches_++, command.function->info().name);
  if (!chosen.isChosen() || !chosen.run(context, queue, command, origin.get())) {
    traffic_.submit(queue, std::move(command), Completion::Queued,
                    !origin || origin->facts.mayWait);
  }
  if (completion == Completion::Ended) queue.mark(false)->wait();
}

int Session::finish(int status) {
  const auto others = [](uint64_t count) {
    return count == 0 ? "" : fmt::format("; {} could not be", count);
  };
  if (folder_) {
    fmt::print(stderr, "ocelot: {} of {} captured in {}{}\n", saved_.load(),
               countOfLaunches(launches_), folder_->path(), others(unsaved_));
  }
  if (verifier_) {
    fmt::print(stderr, "ocelot: {} of {} verified on {}{}{}\n", agreed_.load(),
               countOfLaunches(launches_), verifier_->deviceName(),
               differs_ ? " before the first difference" : "", others(unverified_));
  }
  if (status != 0) return status;
  if (differs_) return kDifferenceStatus;
  return cannotSave_ || cannotVerify_ || unverified_ != 0 ? kIncompleteStatus : 0;
}

}  // namespace ocelot::runtime::capture
