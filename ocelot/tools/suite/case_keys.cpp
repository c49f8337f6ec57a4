#include "ocelot/tools/suite/case_keys.h"

#include <limits>

#include "hydrazine/text.h"

namespace ocelot::tools::suite {
namespace {

constexpr double kLargest = std::numeric_limits<double>::max();

Command readCommand(const Field& field, const Variables& variables) {
  Command command;
  appendWords(command, field, variables);
  if (command.words.empty() || command.words.front().empty()) {
    field.fail("names no program");
  }
  return command;
}

Pattern readExpression(const Field& field, const Variables& variables) {
  const std::string text = variables.expand(field);
  return field.locate([&] { return Pattern::expression(text); });
}

Pattern readPattern(const Field& field, const Variables& variables) {
  if (const auto expression = field.isMap() ? field.find("pattern") : std::nullopt) {
    constexpr std::string_view kKeys[] = {"pattern"};
    field.allowKeys(kKeys);
    return readExpression(*expression, variables);
  }
  const std::string text = variables.expand(field);
  return field.locate([&] { return Pattern::plain(text); });
}

/// A key that the format would ignore is a mistake.
std::vector<std::string_view> comparisonKeys(std::string_view format) {
  std::vector<std::string_view> keys = {"file", "reference", "format"};
  if (format == "text") {
    keys.insert(keys.end(), {"absolute", "relative", "outliers", "only", "ignore"});
  } else if (format != "bytes") {
    keys.insert(keys.end(), {"absolute", "relative", "outliers", "header"});
  }
  return keys;
}

Comparison readComparison(const Field& field, const Variables& variables) {
  const std::optional<Field> format = field.find("format");
  const std::string formatName = format ? format->text() : "text";
  Comparison comparison;
  comparison.format = format.value_or(field).locate([&] { return &findFileFormat(formatName); });
  field.allowKeys(comparisonKeys(formatName));
  const auto number = [&](std::string_view key, double most) {
    const std::optional<Field> value = field.find(key);
    return value ? value->number(0, most) : 0;
  };
  const auto expression = [&](std::string_view key) {
    const std::optional<Field> value = field.find(key);
    return value ? std::optional(readExpression(*value, variables)) : std::nullopt;
  };
  comparison.file = variables.expand(field.require("file"));
  comparison.reference = variables.expand(field.require("reference"));
  comparison.absolute = number("absolute", kLargest);
  comparison.relative = number("relative", kLargest);
  comparison.outliers = number("outliers", 0.5);
  comparison.only = expression("only");
  comparison.ignore = expression("ignore");
  if (const auto header = field.find("header")) {
    comparison.header = header->integer(0, int64_t{1} << 40);
  }
  return comparison;
}

std::string readText(const Field& field, const Variables& variables) {
  return variables.expand(field);
}

template <auto member, auto read>
void readOne(Run& run, const Field& field, const Variables& variables) {
  run.*member = read(field, variables);
}

template <auto member, auto read>
void readList(Run& run, const Field& field, const Variables& variables) {
  for (const Field& item : field.items()) {
    (run.*member).push_back(read(item, variables));
  }
}

void readArguments(Run& run, const Field& field, const Variables& variables) {
  appendWords(run.command, field, variables);
}

void readDirectory(Run& run, const Field& field, const Variables& variables) {
  run.directory = run.home / variables.expand(field);
}

void readTimeout(Run& run, const Field& field, const Variables&) {
  run.timeout = field.number(1e-3, 1e7);
}

void readStatus(Run& run, const Field& field, const Variables&) {
  run.status = static_cast<int>(field.integer(0, 255));
}

void readSkip(Run& run, const Field& field, const Variables& variables) {
  run.skip = variables.expand(field);
  for (const std::string_view word : {"true", "false", "yes", "no", "on", "off"}) {
    if (hydrazine::lowerCase(run.skip) == word) {
      field.fail("expected the reason for skipping, or \"\" for not skipping");
    }
  }
}

constexpr CaseKey kCaseKeys[] = {
    {"command", readOne<&Run::command, readCommand>},
    {"arguments", readArguments},
    {"setup", readList<&Run::setup, readCommand>},
    {"after", readList<&Run::after, readCommand>},
    {"directory", readDirectory},
    {"timeout", readTimeout},
    {"status", readStatus},
    {"expect", readList<&Run::expected, readPattern>},
    {"forbid", readList<&Run::forbidden, readPattern>},
    {"compare", readList<&Run::comparisons, readComparison>},
    {"tags", readList<&Run::tags, readText>},
    {"skip", readSkip},
};

}  // namespace

std::span<const CaseKey> caseKeys() { return kCaseKeys; }

}  // namespace ocelot::tools::suite
