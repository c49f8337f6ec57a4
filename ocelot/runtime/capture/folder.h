#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hydrazine/descriptor.h"
#include "ocelot/runtime/capture/settings.h"

/// Where captures lie and what they are called. Everything here throws `hydrazine::Error`.
namespace ocelot::runtime::capture {

/// A file with a hidden name, which goes with this object unless it has been published.
class Draft {
 public:
  explicit Draft(const std::string& folder);
  Draft(const Draft&) = delete;
  ~Draft();

  int file() const { return file_.get(); }

 private:
  friend class Folder;

  std::string path_;
  hydrazine::Descriptor file_;
};

/// One process's share of a folder of captures. Other processes may be adding theirs.
class Folder {
 public:
  /// Makes the folder if need be.
  explicit Folder(const Settings& settings);

  /// Absolute.
  const std::string& path() const { return path_; }

  /// Gives a file a name that no other has, and returns its path.
  std::string publish(Draft& draft, uint64_t launch, const std::string& kernel);

 private:
  uint64_t unusedRun() const;

  std::string path_;
  std::string prefix_;
  std::string suffix_;
  /// Tells this process's captures from those of others.
  std::optional<uint64_t> run_;
};

/// The paths, with each folder replaced by the captures in it, in the order of their launches.
std::vector<std::string> findCaptures(const std::vector<std::string>& paths);

}  // namespace ocelot::runtime::capture
