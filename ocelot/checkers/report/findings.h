#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <functional>
#include <map>
#include <string>
#include <tuple>

#include "ocelot/checkers/report/suppressions.h"

namespace ocelot::checkers {

/// Prints each finding once, counts its repeats, and keeps the report files current.
class Findings {
 public:
  using Listener = std::function<void(const trace::FindingEvent&)>;

  /// Throws `hydrazine::Error` for a file that cannot be read or written.
  Findings(const Settings& settings, Listener listener);

  /// Counts an occurrence. `describe` returns its `Finding`, and is called only for the first with
  /// these two numbers, such as the sites of a race.
  template <typename Describe>
  void report(Kind kind, uint32_t first, uint32_t second, Describe describe) {
    if (!settings_.has(ruleOf(kind).check)) return;
    const auto known = counts_.find({kind, first, second});
    if (known != counts_.end()) {
      ++*known->second;
    } else {
      add({kind, first, second}, describe());
    }
  }

  /// Prints the summary, and returns the status to exit with.
  int finish(int status);

 private:
  using Key = std::tuple<Kind, uint32_t, uint32_t>;

  void add(Key key, Finding&& finding);
  void announce(const Finding& finding);
  /// Throws `hydrazine::Error`.
  void writeFiles(bool complete) const;
  /// Reports the error instead, and returns whether there was none.
  bool tryWriteFiles(bool complete) const;

  Settings settings_;
  Listener listener_;
  Suppressions suppressions_;
  boost::unordered_flat_map<Key, uint64_t*> counts_;
  /// By kind and source positions, which copies of one line of code have in common.
  std::map<std::string, Finding> reported_;
  std::map<std::string, Finding> suppressed_;
  std::vector<const Finding*> inOrder_;
};

}  // namespace ocelot::checkers
