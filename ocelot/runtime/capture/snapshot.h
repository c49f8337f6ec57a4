#pragma once

#include "ocelot/runtime/capture/capture_file.h"
#include "ocelot/runtime/capture/device_state.h"

namespace ocelot::runtime::capture {

/// Finds all that a launch could reach, and keeps it allocated. The devices must be at rest.
class Snapshot {
 public:
  struct Subject {
    const executive::LaunchCommand& command;
    uint64_t number;
    const ir::Module& module;
    const executive::Variables& variables;
    bool usesHeap;
    /// The words of conditional nodes, which are no allocation of the program's.
    std::vector<MemoryPort::MemoryHandle> conditions;
  };

  Snapshot(Context& context, const Subject& subject);

  const LaunchRecord& record() const { return record_; }
  /// Reads what memory holds when it is called.
  CaptureWriter::Source source();

 private:
  struct Entry {
    Buffer buffer;
    MemoryPort::MemoryHandle memory;
  };

  void describeDevice();
  void addAllocations();
  void addTextures();
  void addHeap(bool isUsed);
  void add(BufferKind kind, MemoryPort::MemoryHandle memory, uint64_t bytes);
  bool isReadable(const MemoryPort::MemoryHandle& memory);

  Context& context_;
  MemoryPort port_;
  LaunchRecord record_;
  /// By address.
  std::map<uint64_t, Entry> entries_;
};

}  // namespace ocelot::runtime::capture
