#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace hydrazine {

/// A file's contents, for when it may be huge and little of it is read.
class MappedFile {
 public:
  /// Throws `Error`, naming the file and the cause.
  explicit MappedFile(const std::string& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::span<const uint8_t> bytes() const { return bytes_; }
  std::string_view text() const {
    return {reinterpret_cast<const char*>(bytes_.data()), bytes_.size()};
  }

 private:
  std::span<uint8_t> bytes_;
};

}  // namespace hydrazine
