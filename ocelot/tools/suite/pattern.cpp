#include "ocelot/tools/suite/pattern.h"

#include <algorithm>
#include <array>

#include "hydrazine/error.h"

namespace ocelot::tools::suite {

Pattern Pattern::plain(std::string text) {
  if (text.empty()) {
    throw hydrazine::Error("an empty text would be found in any output");
  }
  Pattern pattern;
  pattern.text_ = std::move(text);
  return pattern;
}

Pattern Pattern::expression(std::string text) {
  Pattern pattern = plain(std::move(text));
  auto compiled = std::make_unique<regex_t>();
  if (const int error = regcomp(compiled.get(), pattern.text_.c_str(), REG_EXTENDED | REG_NOSUB)) {
    std::array<char, 200> cause{};
    regerror(error, compiled.get(), cause.data(), cause.size());
    throw hydrazine::Error("'" + pattern.text_ + "' is not a regular expression: " + cause.data());
  }
  pattern.compiled_.reset(compiled.release(), [](regex_t* expression) {
    regfree(expression);
    delete expression;
  });
  return pattern;
}

bool Pattern::occursIn(std::string_view output) const {
  if (!compiled_) {
    return output.find(text_) != output.npos;
  }
  while (!output.empty()) {
    const std::string_view line = takeLine(output);
    regmatch_t range{0, static_cast<regoff_t>(line.size())};
    if (regexec(compiled_.get(), line.data(), 1, &range, REG_STARTEND) == 0) {
      return true;
    }
  }
  return false;
}

std::string_view takeLine(std::string_view& text) {
  std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  line.remove_suffix(line.ends_with('\r') ? 1 : 0);
  return line;
}

}  // namespace ocelot::tools::suite
