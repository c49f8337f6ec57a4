#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace llvm {
class MemoryBuffer;
class Module;
}  // namespace llvm

namespace ocelot::cpu {

/// Object code on disk, kept from run to run and shared by the user's processes. Whatever goes
/// wrong with it only costs a compilation: a file that is damaged is ignored and replaced, and a
/// folder that cannot be written, or that others can write, is not used for that.
class ObjectCache {
 public:
  /// With an empty `folder` nothing is kept. The least recently used files go beyond `bytes`.
  ObjectCache(std::string folder, uint64_t bytes);

  bool isEnabled() const { return !folder_.empty(); }

  /// `context` is all else that the code depends on: processor, options and LLVM's version.
  static std::string keyFor(const llvm::Module& module, std::string_view context);

  std::unique_ptr<llvm::MemoryBuffer> find(const std::string& key) const;
  void add(const std::string& key, const llvm::MemoryBuffer& object) const;

 private:
  std::string pathOf(const std::string& key) const;

  std::string folder_;
  uint64_t bytes_;
};

}  // namespace ocelot::cpu
