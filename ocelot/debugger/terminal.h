#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "hydrazine/descriptor.h"

namespace ocelot::debugger {

/// Writes straight to a file, since another thread may hold the lock of a stream.
void writeAll(int descriptor, std::string_view text);

/// The process's controlling terminal, apart from its standard input and output.
class Terminal {
 public:
  /// Null if there is none, or the process is in its background.
  static std::unique_ptr<Terminal> open();

  explicit Terminal(hydrazine::Descriptor file);
  ~Terminal();

  void write(std::string_view text) const { writeAll(file_.get(), text); }
  /// Empty at the end of input. Ctrl-C drops what has been typed, and asks again.
  std::optional<std::string> readLine();

 private:
  class Editor;

  std::optional<std::string> readPlainLine() const;

  hydrazine::Descriptor file_;
  /// Null without libedit, and for a terminal that cannot move its cursor.
  std::unique_ptr<Editor> editor_;
};

}  // namespace ocelot::debugger
