#include "ocelot/tools/suite/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstring>
#include <vector>

#include "hydrazine/error.h"
#include "hydrazine/mapped_file.h"
#include "hydrazine/text.h"

namespace ocelot::tools::suite {

struct FileFormat {
  std::string_view name;
  void (*compare)(const Comparison& comparison, std::string_view file, std::string_view reference);
};

namespace {

using hydrazine::Error;

/// Wide enough for every double and every 64-bit integer.
using Number = long double;

/// Counts the numbers that are out of tolerance, and remembers the first.
class Tally {
 public:
  explicit Tally(const Comparison& comparison) : comparison_(comparison) {}

  void add(Number value, Number reference, const auto& describe) {
    ++count_;
    if (!isClose(value, reference) && wrong_++ == 0) {
      first_ = describe();
    }
  }

  void judge() const {
    if (static_cast<double>(wrong_) > comparison_.outliers * static_cast<double>(count_)) {
      throw Error(fmt::format("{} of {} numbers are off; first, {}", wrong_, count_, first_));
    }
  }

 private:
  bool isClose(Number value, Number reference) const {
    if (!std::isfinite(value) || !std::isfinite(reference)) {
      return value == reference || (std::isnan(value) && std::isnan(reference));
    }
    return std::abs(value - reference) <=
           comparison_.absolute + comparison_.relative * std::abs(reference);
  }

  const Comparison& comparison_;
  uint64_t count_ = 0;
  uint64_t wrong_ = 0;
  std::string first_;
};

struct Token {
  /// Empty at the end of the file.
  std::string_view text;
  std::optional<Number> value;
};

/// Cuts the selected lines of a text into numbers, words and single other characters.
class Tokenizer {
 public:
  Tokenizer(std::string_view text, const Comparison& comparison)
      : rest_(hydrazine::withoutByteOrderMark(text)), comparison_(comparison) {}

  size_t lineNumber() const { return lineNumber_; }

  Token next() {
    if (!skipBlanks()) {
      return {};
    }
    const Token token = leadingNumber().value_or(Token{line_.substr(0, wordLength())});
    line_.remove_prefix(token.text.size());
    return token;
  }

 private:
  static bool isLetter(unsigned char c) { return std::isalpha(c) || c == '_' || c >= 0x80; }

  bool skipBlanks() {
    size_t start = 0;
    while ((start = line_.find_first_not_of(" \t\r\f\v")) == line_.npos) {
      if (rest_.empty()) {
        return false;
      }
      line_ = takeLine(rest_);
      ++lineNumber_;
      if ((comparison_.only && !comparison_.only->occursIn(line_)) ||
          (comparison_.ignore && comparison_.ignore->occursIn(line_))) {
        line_ = {};
      }
    }
    line_.remove_prefix(start);
    return true;
  }

  /// Digits in a word, as in a name or a digest, are a part of it.
  size_t wordLength() const {
    size_t length = 1;
    while (isLetter(line_[0]) && length < line_.size() &&
           (isLetter(line_[length]) || std::isdigit(static_cast<unsigned char>(line_[length])))) {
      ++length;
    }
    return length;
  }

  std::optional<Token> leadingNumber() const {
    const char* first = line_.data() + line_.starts_with('+');
    const char* last = line_.data() + line_.size();
    double value = 0;
    const auto [end, error] = std::from_chars(first, last, value);
    // "information" does not start with a number.
    if (error != std::errc() || (!std::isfinite(value) && end != last && isLetter(*end))) {
      return std::nullopt;
    }
    Token token{{line_.data(), end}, value};
    if (std::abs(value) >= 0x1p53) {
      token.value = std::strtold(std::string(token.text).c_str(), nullptr);
    }
    return token;
  }

  std::string_view rest_;
  std::string_view line_;
  size_t lineNumber_ = 0;
  const Comparison& comparison_;
};

std::string describe(const Token& token) {
  return token.text.empty() ? "the end of the file" : fmt::format("'{:.40}'", token.text);
}

void compareText(const Comparison& comparison, std::string_view file, std::string_view reference) {
  Tokenizer ours(file, comparison);
  Tokenizer theirs(reference, comparison);
  Tally tally(comparison);
  Token expected = theirs.next();
  if (expected.text.empty()) {
    throw Error("the reference has nothing to compare");
  }
  for (Token found = ours.next(); !found.text.empty() || !expected.text.empty();
       found = ours.next(), expected = theirs.next()) {
    const auto difference = [&] {
      return fmt::format("line {} has {} in place of {}", ours.lineNumber(), describe(found),
                         describe(expected));
    };
    if (found.value && expected.value) {
      tally.add(*found.value, *expected.value, difference);
    } else if (found.text != expected.text) {
      throw Error(difference());
    }
  }
  tally.judge();
}

void compareSizes(std::string_view file, std::string_view reference, uint64_t header) {
  if (reference.size() <= header) {
    throw Error("the reference has nothing to compare");
  }
  if (file.size() != reference.size()) {
    throw Error(fmt::format("it has {} bytes in place of {}", file.size(), reference.size()));
  }
}

void requireSameBytes(std::string_view file, std::string_view reference) {
  if (const auto other = std::ranges::mismatch(file, reference).in1; other != file.end()) {
    throw Error(fmt::format("the byte at offset {} is another", other - file.begin()));
  }
}

void compareBytes(const Comparison&, std::string_view file, std::string_view reference) {
  compareSizes(file, reference, 0);
  requireSameBytes(file, reference);
}

template <typename T>
void compareArrays(const Comparison& comparison, std::string_view file,
                   std::string_view reference) {
  const uint64_t header = comparison.header;
  compareSizes(file, reference, header);
  if ((file.size() - header) % sizeof(T) != 0) {
    throw Error(fmt::format("{} bytes are not an array of {}", file.size() - header,
                            comparison.format->name));
  }
  requireSameBytes(file.substr(0, header), reference.substr(0, header));
  Tally tally(comparison);
  for (size_t offset = header; offset < file.size(); offset += sizeof(T)) {
    T found;
    T expected;
    std::memcpy(&found, &file[offset], sizeof(T));
    std::memcpy(&expected, &reference[offset], sizeof(T));
    tally.add(found, expected, [&] {
      return fmt::format("element {} is {} in place of {}", (offset - header) / sizeof(T), found,
                         expected);
    });
  }
  tally.judge();
}

constexpr FileFormat kFormats[] = {
    {"text", compareText},           {"bytes", compareBytes},
    {"f32", compareArrays<float>},   {"f64", compareArrays<double>},
    {"i8", compareArrays<int8_t>},   {"u8", compareArrays<uint8_t>},
    {"i16", compareArrays<int16_t>}, {"u16", compareArrays<uint16_t>},
    {"i32", compareArrays<int32_t>}, {"u32", compareArrays<uint32_t>},
    {"i64", compareArrays<int64_t>}, {"u64", compareArrays<uint64_t>},
};

}  // namespace

const FileFormat& findFileFormat(std::string_view name) {
  std::vector<std::string_view> names;
  for (const FileFormat& format : kFormats) {
    if (format.name == name) {
      return format;
    }
    names.push_back(format.name);
  }
  throw Error(fmt::format("expected one of {}, not '{}'", fmt::join(names, ", "), name));
}

void compareFiles(const Comparison& comparison, const std::filesystem::path& directory) {
  const hydrazine::MappedFile file(directory / comparison.file);
  const hydrazine::MappedFile reference(directory / comparison.reference);
  if (std::filesystem::equivalent(directory / comparison.file, directory / comparison.reference)) {
    throw Error(comparison.file + " is compared with itself");
  }
  try {
    comparison.format->compare(comparison, file.text(), reference.text());
  } catch (const Error& error) {
    throw Error(
        fmt::format("{} differs from {}: {}", comparison.file, comparison.reference, error.what()));
  }
}

}  // namespace ocelot::tools::suite
