#pragma once

#include <string>
#include <vector>

#include "ocelot/tools/suite/processes.h"
#include "ocelot/tools/suite/result.h"

namespace ocelot::tools::suite {

/// Prints a line for each result. On a terminal, a last line says what is running.
class Progress {
 public:
  explicit Progress(size_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void showResult(const Result& result);
  void showRunning(const std::vector<std::string>& titles);

 private:
  void setStatusLine(const std::string& line);

  size_t total_;
  size_t done_ = 0;
  size_t failed_ = 0;
  bool onTerminal_;
  Clock::time_point start_ = Clock::now();
  std::string statusLine_;
};

/// The text in valid UTF-8, without the control characters that would upset a terminal or XML. Tabs
/// and line feeds stay.
std::string printable(std::string_view text);

}  // namespace ocelot::tools::suite
