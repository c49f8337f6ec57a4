#pragma once

#include <fmt/core.h>

#include <string>
#include <unordered_set>

namespace ocelot::tools {

/// What `ocelot doctor` finds, printed as it goes. It says nothing twice.
class Report {
 public:
  void good(const std::string& text) { print("ok", text); }
  void note(const std::string& text) { print("note", text); }
  void problem(const std::string& text) { problems_ += print("problem", text) ? 1 : 0; }

  unsigned problems() const { return problems_; }

 private:
  bool print(const char* kind, const std::string& text) {
    const bool isNew = said_.insert(text).second;
    if (isNew) {
      fmt::print("{:<9}{}\n", kind, text);
    }
    return isNew;
  }

  std::unordered_set<std::string> said_;
  unsigned problems_ = 0;
};

}  // namespace ocelot::tools
