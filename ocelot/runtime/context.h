#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <unordered_map>
#include <vector>

#include "ocelot/executive/device.h"
#include "ocelot/runtime/object.h"
#include "ocelot/runtime/texture_objects.h"
#include "ocelot/runtime/visible_device.h"

namespace ocelot::runtime {

class Function;
class KernelSymbol;
class Module;
class Program;
class Stream;

/// CUDA's special stream handles. 0 stands for one of the two.
constexpr Handle kLegacyStream = 1;
constexpr Handle kPerThreadStream = 2;

/// Owns the streams, events, modules and memory made while it was current. Thread-safe.
class Context final : public Object, public std::enable_shared_from_this<Context> {
 public:
  /// Makes one and publishes it.
  static std::shared_ptr<Context> open(VisibleDevice& device, unsigned flags,
                                       Handle handle = newHandle());
  /// Those that are open.
  static std::vector<std::shared_ptr<Context>> all();
  /// `drain` for each of them.
  static void drainAll();

  Context(VisibleDevice& device, Handle handle);

  /// Gives up all that it owns. Work that has not been drained goes on.
  void close();

  /// Unlike the handle, it changes when a primary context is reset.
  uint64_t id() const { return id_; }
  VisibleDevice& visibleDevice() const { return visibleDevice_; }
  executive::Device& device() const { return *device_; }
  bool isPrimary() const { return handle() == visibleDevice_.primaryHandle(); }

  /// Itself if it is on that device, or else that device's primary context.
  std::shared_ptr<Context> nearestOn(int device);

  /// Throws the fault that has ended its work, if one has.
  void checkUsable() const;
  /// The ends of the streams that are still at work.
  std::vector<std::shared_ptr<const executive::Marker>> unfinishedWork() const;
  /// Waits for all work so far.
  void drain();
  bool isIdle() const;
  /// `drain`, and then `collect`.
  void synchronize();
  /// For after the host has waited for something: writes out what kernels have printed and throws
  /// their errors.
  void collect();
  /// Throws the errors alone.
  void checkLaunches() const;

  std::shared_ptr<Stream> createStream(bool blocking, int priority);
  /// Its work goes on, and is still waited for.
  void destroyStream(Stream& stream);
  std::shared_ptr<Stream> legacyStream() const;
  std::shared_ptr<Stream> perThreadStream();
  /// The ends of the unfinished work that anything new in `stream` follows without being told to:
  /// the legacy stream and the blocking streams wait for one another.
  std::vector<std::shared_ptr<const executive::Marker>> implicitDependencies(const Stream& stream);
  std::vector<std::shared_ptr<Stream>> streams() const;

  /// Loads a program that serves all contexts, unless it has been loaded here already.
  std::shared_ptr<Module> moduleOf(const std::shared_ptr<Program>& program);
  std::shared_ptr<Function> functionOf(const KernelSymbol& kernel);
  /// Those that `moduleOf` has loaded.
  std::vector<std::shared_ptr<Module>> modules();
  void unload(const Program& program);

  TextureObjects& textureObjects() { return textureObjects_; }

  void enablePeerAccess(Context& peer);
  void disablePeerAccess(Context& peer);
  /// Whether another context's kernels have ever been allowed to use its memory.
  bool hasBeenPeer() const { return hasBeenPeer_; }

  /// Preferences that are reported back, and that nothing depends on.
  std::atomic<unsigned> flags = 0;
  std::atomic<int> cacheConfig = 0;

 private:
  uint64_t id_;
  VisibleDevice& visibleDevice_;
  std::shared_ptr<executive::Device> device_;
  std::atomic<bool> hasBeenPeer_ = false;
  TextureObjects textureObjects_{*this};

  mutable std::mutex mutex_;
  std::shared_ptr<Stream> legacyStream_;
  std::vector<std::shared_ptr<Stream>> streams_;
  /// Destroyed, but perhaps still at work.
  std::vector<std::shared_ptr<Stream>> retiredStreams_;
  std::set<uint64_t> peers_;

  /// Apart from the other, since loading takes long.
  std::recursive_mutex moduleMutex_;
  std::map<Handle, std::shared_ptr<Module>> modules_;
  std::unordered_map<Handle, std::shared_ptr<Function>> functions_;
};

}  // namespace ocelot::runtime
