#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "ocelot/trace/events.h"
#include "ocelot/trace/kernel_code.h"

/// What a trace generator is told: the same while a program runs and when its trace is read back.
namespace ocelot::trace {

struct KernelLaunch {
  enum class Outcome : uint8_t {
    Running,
    Completed,
    Faulted,
    /// The trace ends before the launch did.
    Truncated,
  };

  /// The same object for the launches of one kernel. A generator may keep it.
  std::shared_ptr<const KernelCode> code;
  /// Counts the CUDA processes of a run, from 0.
  uint32_t process = 0;
  /// Counts the launches that the process has submitted, from 0.
  uint64_t number = 0;
  /// 0 for the host's launch. The grids that descend from it have its number, and count from 1.
  uint64_t child = 0;
  uint32_t device = 0;
  /// As in `StreamPoint`.
  uint32_t stream = 0;
  Coordinates grid = {1, 1, 1};
  Coordinates block = {1, 1, 1};
  Coordinates cluster = {1, 1, 1};
  uint32_t dynamicSharedBytes = 0;

  /// These two are set just before `finish`. A trace holds no times.
  Outcome outcome = Outcome::Running;
  std::optional<double> hostSeconds;
};

/// Accesses of one kind and size that lanes of a warp make together.
struct MemoryRequest {
  /// `Global`, `Shared`, `Local`, `Const` or `Param`, also if the instruction's address is generic.
  ir::Space space = ir::Space::Global;
  AccessKind kind = AccessKind::Read;
  /// For `Shared`, the block of the cluster that owns the memory.
  uint8_t clusterRank = 0;
  /// For each lane.
  uint32_t bytes = 0;
  LaneMask lanes = 0;
  /// By lane, within `space`; 0 for the other lanes.
  std::array<uint64_t, 32> addresses = {};
};

/// One warp executes one instruction. Valid only during the call that it is passed to.
struct TraceEvent {
  /// An index into `KernelCode::instructions`, and what is there.
  uint32_t pc = 0;
  const KernelCode::Instruction* instruction = nullptr;
  Coordinates block = {};
  /// Lane n is thread `32 * warp + n` of the block.
  uint32_t warp = 0;
  /// The lanes that have reached the instruction.
  LaneMask active = 0;
  /// Those of them whose guard holds. At a `bra` these are taken, and the others fall through.
  LaneMask executing = 0;
  /// At a `brx.idx`, the number of different labels that the executing lanes go to. Otherwise 0.
  uint32_t targets = 0;
  /// One for most loads, stores and atomics, and none for `ld.param`, `st.param` and calls. There
  /// are more if generic addresses lie in several spaces, or if lanes make several accesses.
  std::span<const MemoryRequest> requests;
};

/// Is shown launches instruction by instruction, one whole launch after another, and from one
/// thread at a time.
class TraceGenerator {
 public:
  virtual ~TraceGenerator() = default;

  /// `launch` is valid until `finish` returns.
  virtual void initialize(const KernelLaunch& /*launch*/) {}
  /// Comes before the instruction takes effect. For instructions other than `ld`, `st`, `atom` and
  /// `red` that access memory, it comes after, when their addresses are known.
  virtual void event(const TraceEvent& /*event*/) {}
  /// Comes next, when the instruction has taken effect or its lanes have begun to wait. The last
  /// event of a launch that does not complete has none.
  virtual void postEvent(const TraceEvent& /*event*/) {}
  /// All threads of a block have ended. The events of several blocks may be interleaved.
  virtual void endBlock(const Coordinates& /*block*/) {}
  /// Also comes when the launch ends in a fault.
  virtual void finish() {}
};

/// Goes up with every change that needs plug-ins to be compiled again.
constexpr uint32_t kPluginVersion = 1;

}  // namespace ocelot::trace

/// Makes a shared library a plug-in. One `Generator` is made in each process, and destroyed when
/// that exits.
#define OCELOT_PLUGIN(Generator)                                                               \
  extern "C" [[gnu::visibility("default")]] uint32_t ocelot_plugin_version() {                 \
    return ::ocelot::trace::kPluginVersion;                                                    \
  }                                                                                            \
  extern "C" [[gnu::visibility("default")]] ::ocelot::trace::TraceGenerator* ocelot_plugin() { \
    return new Generator();                                                                    \
  }
