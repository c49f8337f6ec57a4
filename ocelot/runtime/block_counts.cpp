#include "ocelot/runtime/block_counts.h"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <list>

#include "hydrazine/log.h"
#include "ocelot/runtime/context.h"
#include "ocelot/runtime/module.h"
#include "ocelot/runtime/platform.h"
#include "ocelot/runtime/program.h"
#include "ocelot/runtime/queued_work.h"
#include "trace-generators/block_count_table.h"
#include "trace-generators/output/output_file.h"

namespace ocelot::runtime {
namespace {

using generators::OutputFile;

/// One array of counters in one context.
struct Watched {
  std::shared_ptr<Context> context;
  /// 0 once it has been unloaded.
  Handle module = 0;
  std::shared_ptr<const executive::Memory> memory;
  transforms::BlockCounters counters;
  /// As last read; empty if they never were.
  std::vector<uint64_t> counts;

  void read() try {
    if (context->device().failure() != Status::Success) return;
    std::vector<uint64_t> now(memory->bytes() / sizeof(uint64_t));
    context->device().createQueue(0)->submit(
        executive::CopyCommand{.destination = {.address = reinterpret_cast<uint64_t>(now.data())},
                               .source = {.address = memory->address(), .memory = memory},
                               .extent = {memory->bytes()}},
        executive::Completion::Ended);
    counts = std::move(now);
  } catch (const StatusError&) {
    // The earlier reading stands, and `retireIf` speaks up if there is none.
  }
};

std::mutex mutex;
std::list<Watched> watched;
generators::BlockCountTable totals;
std::string csvPath;
/// A child of `fork` inherits the list, but has run nothing.
std::atomic<pid_t> countingProcess = 0;

template <typename Condition>
void retireIf(Condition condition) {
  watched.remove_if([&](Watched& each) {
    if (!condition(each)) return false;
    each.read();
    if (each.counts.empty()) {
      hydrazine::logWarning("the block counts of a module are lost, since its device has failed");
    } else {
      totals.add(each.counters, each.counts);
    }
    return true;
  });
}

/// NVIDIA's driver shuts down before the program's last destructors have run.
void readAheadOfExit() {
  if (countingProcess != getpid()) return;
  awaitQueuedWork();
  const std::lock_guard lock(mutex);
  for (Watched& each : watched) each.read();
}

bool hasCounters(const executive::Variables& variables) {
  const auto first = variables.lower_bound(transforms::kBlockCounters);
  return first != variables.end() && first->first.starts_with(transforms::kBlockCounters);
}

void watchCounters(Context& context, Handle module, const ir::Module& code,
                   const executive::Variables& variables) {
  std::vector<transforms::BlockCounters> arrays;
  try {
    arrays = transforms::findBlockCounters(code);
  } catch (const hydrazine::Error& error) {
    hydrazine::logWarning(fmt::format("a module's block counts cannot be read: {}", error.what()));
  }
  for (transforms::BlockCounters& counters : arrays) {
    const auto variable = variables.find(counters.variable);
    if (variable == variables.end()) continue;
    const std::lock_guard lock(mutex);
    if (countingProcess.exchange(getpid()) == 0) {
      const std::string& path = Platform::get().configuration().tracing.blockCountFile;
      if (!path.empty()) csvPath = std::filesystem::absolute(path);
      std::atexit(readAheadOfExit);
    }
    watched.push_back({context.shared_from_this(), module, variable->second, std::move(counters)});
  }
}

}  // namespace

void watchBlockCounts(const Module& module) {
  if (!hasCounters(module.variables())) return;
  watchCounters(module.context(), module.handle(), *module.program().code(), module.variables());
}

void watchBlockCounts(Context& context, const ir::Module& code,
                      const executive::Variables& variables) {
  if (hasCounters(variables)) watchCounters(context, 0, code, variables);
}

void collectBlockCounts(const Module& module) {
  if (countingProcess != getpid()) return;
  const bool isIdle = module.context().isIdle();
  const std::lock_guard lock(mutex);
  retireIf([&](Watched& each) {
    if (each.module == module.handle()) each.module = 0;
    return isIdle && each.module == 0 && each.context.get() == &module.context();
  });
}

void collectBlockCounts(const Context& context) {
  if (countingProcess != getpid()) return;
  const std::lock_guard lock(mutex);
  retireIf([&](const Watched& each) { return each.context.get() == &context; });
}

void reportBlockCounts() try {
  if (countingProcess != getpid()) return;
  const std::lock_guard lock(mutex);
  retireIf([](const Watched&) { return true; });
  if (csvPath.empty()) {
    OutputFile::standardError().write(totals.text());
  } else {
    OutputFile(csvPath, OutputFile::Mode::Append).write(totals.csv());
  }
} catch (const hydrazine::Error& error) {
  hydrazine::logError(error.what());
}

}  // namespace ocelot::runtime
