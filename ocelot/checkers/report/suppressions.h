#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ocelot/checkers/report/finding.h"

namespace ocelot::checkers {

/// The findings that the user has accepted. docs/checkers.md has the format.
class Suppressions {
 public:
  /// Throws `hydrazine::Error`, with the file and the line.
  explicit Suppressions(const Settings& settings);

  bool covers(const Finding& finding) const;

 private:
  struct Entry {
    /// A check, a rule or "all".
    std::string rule;
    /// For `fnmatch`.
    std::string pattern;
  };

  void add(std::string_view text, std::string_view fileName);
  void addLine(std::string_view line);

  std::vector<Entry> entries_;
};

}  // namespace ocelot::checkers
