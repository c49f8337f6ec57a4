#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "trace-generators/file/headers.h"
#include "trace-generators/pipeline.h"

namespace ocelot::generators {

/// A trace to read. Everything throws `hydrazine::Error`, which names the file, if the trace is
/// damaged or of a later version.
class StoredTrace {
 public:
  struct Launch : LaunchHeader {
    std::string path;
    /// Warp instructions.
    uint64_t events = 0;
    uint64_t fileBytes = 0;
  };

  /// Checks every chunk, so that a damaged trace is refused before any of it is shown.
  explicit StoredTrace(const std::string& folder);

  /// By process, number and child.
  const std::vector<Launch>& launches() const { return launches_; }
  uint32_t processes() const { return processes_; }
  /// Of all its files.
  uint64_t bytes() const { return bytes_; }
  /// A sentence for each place where the trace has been cut short.
  const std::vector<std::string>& gaps() const { return gaps_; }

  std::shared_ptr<const trace::KernelCode> codeOf(const Launch& launch);

  /// Shows the pipeline the launches that it selects, and leaves it open.
  void replay(Pipeline& pipeline);

 private:
  void addProcess(const std::string& folder, uint32_t process);
  void addLaunch(const std::string& path, uint32_t process);
  void checkEnd(const std::string& folder, uint32_t process, uint64_t launchFiles);

  std::vector<Launch> launches_;
  uint32_t processes_ = 0;
  uint64_t bytes_ = 0;
  std::vector<std::string> gaps_;
  std::map<uint64_t, std::shared_ptr<const ir::Module>> modules_;
  std::map<std::pair<uint64_t, std::string>, std::shared_ptr<const trace::KernelCode>> kernels_;
};

}  // namespace ocelot::generators
