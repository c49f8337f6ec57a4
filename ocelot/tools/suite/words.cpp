#include "ocelot/tools/suite/words.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <utility>

namespace ocelot::tools::suite {
namespace {

/// Linux takes no longer argument.
constexpr size_t kLongestValue = 128 << 10;

struct Word {
  std::string text;
  /// `<` or `>` if it is the file of a redirection.
  char redirection = 0;
};

std::vector<Word> splitWords(const Field& field) {
  std::vector<Word> words;
  bool inWord = false;
  char quote = 0;
  char redirection = 0;
  const auto current = [&]() -> std::string& {
    if (!std::exchange(inWord, true)) {
      words.push_back({"", std::exchange(redirection, 0)});
    }
    return words.back().text;
  };
  for (const char letter : field.text()) {
    const bool redirects = letter == '<' || letter == '>';
    if (quote != 0 && letter == quote) {
      quote = 0;
    } else if (quote != 0) {
      current() += letter;
    } else if (letter == '\'' || letter == '"') {
      quote = letter;
      current();
    } else if (std::isspace(static_cast<unsigned char>(letter))) {
      inWord = false;
    } else if (redirects && !inWord && redirection == 0) {
      redirection = letter;
    } else if (redirects || letter == '|' || letter == '&' || letter == ';' || letter == '`') {
      field.fail(fmt::format("this '{}' needs a shell; quote it, or write sh -c '...'", letter));
    } else {
      current() += letter;
    }
  }
  if (quote != 0) {
    field.fail(fmt::format("a {} is not closed", quote));
  }
  if (redirection != 0) {
    field.fail(fmt::format("no file follows '{}'", redirection));
  }
  return words;
}

}  // namespace

void Variables::set(const std::string& name, std::string value) {
  values_[name] = std::move(value);
}

void Variables::define(const Field& definition) {
  definitions_.insert_or_assign(definition.key(), definition);
}

std::string Variables::expand(const Field& field) const { return expand(field.text(), field); }

std::string Variables::expand(std::string_view text, const Field& field) const {
  std::string result;
  while (!text.empty()) {
    size_t length = 1;
    if (text.starts_with("$${")) {
      result += "${";
      length = 3;
    } else if (text.starts_with("${")) {
      const size_t end = text.find('}');
      if (end == text.npos) {
        field.fail("a ${ is not closed");
      }
      result += valueOf(std::string(text.substr(2, end - 2)), field);
      length = end + 1;
    } else {
      result += text.front();
    }
    text.remove_prefix(length);
    if (result.size() > kLongestValue) {
      field.fail(fmt::format("is longer than {} bytes", kLongestValue));
    }
  }
  return result;
}

std::string Variables::valueOf(const std::string& name, const Field& user) const {
  if (const auto known = values_.find(name); known != values_.end()) {
    return known->second;
  }
  const auto definition = definitions_.find(name);
  if (definition == definitions_.end()) {
    user.fail(fmt::format("there is no variable '{}'", name));
  }
  if (std::ranges::count(expanding_, name) != 0) {
    user.fail(fmt::format("the variable '{}' is defined by itself", name));
  }
  expanding_.push_back(name);
  std::string value = expand(definition->second);
  expanding_.pop_back();
  return values_[name] = std::move(value);
}

void appendWords(Command& command, const Field& field, const Variables& variables) {
  if (field.isList()) {
    for (const Field& item : field.items()) {
      command.words.push_back(variables.expand(item));
    }
    return;
  }
  for (const Word& word : splitWords(field)) {
    std::string& place = word.redirection == '<'   ? command.input
                         : word.redirection == '>' ? command.output
                                                   : command.words.emplace_back();
    place = variables.expand(word.text, field);
  }
}

std::string shellQuoted(const std::string& word) {
  const auto isPlain = [](unsigned char letter) {
    return std::isalnum(letter) || std::string_view("_-+=.,/@:").find(letter) != std::string::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, isPlain)) {
    return word;
  }
  std::string result = "'";
  for (const char letter : word) {
    result += letter == '\'' ? "'\\''" : std::string(1, letter);
  }
  return result + "'";
}

}  // namespace ocelot::tools::suite
