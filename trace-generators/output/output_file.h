#pragma once

#include <string>
#include <string_view>

#include "hydrazine/descriptor.h"

namespace ocelot::generators {

/// A file without a buffer, so that a child of `fork` has nothing to write a second time.
/// Everything throws `hydrazine::Error`, naming the file and the cause.
class OutputFile {
 public:
  enum class Mode : uint8_t {
    /// Fails if the file exists.
    Create,
    Replace,
    /// For a file that exists. Several processes may do so at once.
    Append,
  };

  OutputFile(std::string path, Mode mode);
  static OutputFile standardOutput();
  static OutputFile standardError();

  void write(std::string_view bytes);
  /// For a file that holds a list between `opening` and `ending`: adds `items` to it, after a comma
  /// unless it is empty, in turn with other processes that do so.
  void extendList(std::string_view opening, std::string_view items, std::string_view ending);

 private:
  OutputFile(std::string name, hydrazine::Descriptor descriptor)
      : name_(std::move(name)), descriptor_(std::move(descriptor)) {}

  [[noreturn]] void fail() const;

  std::string name_;
  hydrazine::Descriptor descriptor_;
};

/// Makes a folder and those above it, and says whether it is new. Throws `hydrazine::Error`.
bool createFolder(const std::string& path);

}  // namespace ocelot::generators
