#pragma once

#include <regex.h>

#include <memory>
#include <string>
#include <string_view>

namespace ocelot::tools::suite {

/// Something to look for in a program's output.
class Pattern {
 public:
  static Pattern plain(std::string text);
  /// A POSIX extended expression, which matches within a line. Throws `hydrazine::Error`.
  static Pattern expression(std::string text);

  const std::string& text() const { return text_; }
  bool occursIn(std::string_view output) const;

 private:
  std::string text_;
  std::shared_ptr<regex_t> compiled_;
};

/// Removes the first line from `text`, and returns it without its LF or CRLF.
std::string_view takeLine(std::string_view& text);

}  // namespace ocelot::tools::suite
