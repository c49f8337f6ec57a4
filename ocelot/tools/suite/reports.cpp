#include "ocelot/tools/suite/reports.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "hydrazine/error.h"
#include "hydrazine/quoting.h"
#include "hydrazine/text.h"
#include "ocelot/tools/field.h"
#include "ocelot/tools/suite/progress.h"

namespace ocelot::tools::suite {
namespace {

using hydrazine::jsonString;

constexpr std::string_view kSavedFormat = "ocelot-suite-results";
constexpr std::string_view kSavedVersion = "1";
/// A smaller difference is the noise of starting a process.
constexpr double kLeastSlowdownSeconds = 0.2;
/// How much of a log's end goes into a JUnit file.
constexpr size_t kQuotedLogBytes = 16 << 10;

std::string xml(std::string_view text) {
  static const std::map<char, std::string_view> kEscapes = {
      {'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}};
  std::string result;
  for (const char letter : printable(text)) {
    const auto escape = kEscapes.find(letter);
    result += escape != kEscapes.end() ? escape->second : std::string_view(&letter, 1);
  }
  return result;
}

std::string endOfLog(const Result& result) try {
  const std::string log = hydrazine::readFile(result.log);
  return log.substr(log.size() - std::min(log.size(), kQuotedLogBytes));
} catch (const hydrazine::Error& error) {
  return error.what();
}

std::string junitCase(const Result& result, const std::string& suite) {
  std::string detail;
  if (result.outcome == Outcome::Failed) {
    detail = fmt::format(R"(<failure message="{}">{}</failure>)", xml(result.reason),
                         xml(endOfLog(result)));
  } else if (result.outcome == Outcome::Skipped) {
    detail = fmt::format(R"(<skipped message="{}"/>)", xml(result.reason));
  }
  return fmt::format(R"(    <testcase classname="{}.{}" name="{}" time="{:.3f}">{}</testcase>)",
                     xml(suite), xml(result.column.label()), xml(result.name), result.seconds,
                     detail);
}

Result readResult(const Field& entry) {
  const Field outcome = entry.require("outcome");
  const auto known = std::ranges::find(kOutcomeNames, outcome.text());
  if (known == kOutcomeNames.end()) {
    outcome.fail(fmt::format("expected one of {}", fmt::join(kOutcomeNames, ", ")));
  }
  return {.name = entry.require("name").text(),
          .column = {entry.require("device").text(), entry.require("checks").text()},
          .outcome = static_cast<Outcome>(known - kOutcomeNames.begin()),
          .seconds = entry.require("seconds").number(0, 1e9)};
}

std::string section(std::string_view heading, const std::vector<std::string>& lines) {
  return lines.empty() ? "" : fmt::format("\n{}:\n  {}\n", heading, fmt::join(lines, "\n  "));
}

}  // namespace

size_t countOf(Results results, Outcome outcome) {
  return std::ranges::count(results, outcome, &Result::outcome);
}

std::string summaryOf(Results results) {
  std::vector<std::string> failures;
  for (const Result& result : results) {
    if (result.outcome == Outcome::Failed) {
      failures.push_back(fmt::format("{}: {}\n    {}", result.title(), result.reason, result.log));
    }
  }
  return printable(fmt::format("{}\n{} passed, {} failed, {} skipped\n",
                               section("Failures", failures), countOf(results, Outcome::Passed),
                               failures.size(), countOf(results, Outcome::Skipped)));
}

std::string changesSince(Results earlier, Results results, double slowdown) {
  std::vector<std::string> broken;
  std::vector<std::string> slower;
  std::vector<std::string> dropped;
  std::vector<std::string> mended;
  size_t shared = 0;
  for (const Result& now : results) {
    const auto before = std::ranges::find_if(earlier, [&](const Result& candidate) {
      return candidate.name == now.name && candidate.column == now.column;
    });
    shared += before != earlier.end();
    const Outcome was = before != earlier.end() ? before->outcome : Outcome::Skipped;
    if (now.outcome == Outcome::Failed && was != Outcome::Failed) {
      broken.push_back(now.title() + ": " + now.reason);
    } else if (now.outcome == Outcome::Skipped && was == Outcome::Passed) {
      dropped.push_back(now.title() + ": " + now.reason);
    } else if (now.outcome == Outcome::Passed && was == Outcome::Failed) {
      mended.push_back(now.title());
    } else if (now.outcome == Outcome::Passed && was == Outcome::Passed &&
               now.seconds > before->seconds * slowdown &&
               now.seconds > before->seconds + kLeastSlowdownSeconds) {
      slower.push_back(
          fmt::format("{}: from {:.2f} s to {:.2f} s", now.title(), before->seconds, now.seconds));
    }
  }
  return printable(
      section("New failures", broken) + section("Slowdowns", slower) +
      section("Newly skipped", dropped) + section("No longer failing", mended) +
      fmt::format("\nThe saved run has {} of these {}. New failures: {}. Slowdowns: {}.\n", shared,
                  results.size(), broken.size(), slower.size()));
}

std::string junitOf(Results results, const std::string& suite) {
  std::string cases;
  double seconds = 0;
  for (const Result& result : results) {
    cases += junitCase(result, suite) + "\n";
    seconds += result.seconds;
  }
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="{}" tests="{}" failures="{}" errors="0" skipped="{}" time="{:.3f}">
{}  </testsuite>
</testsuites>
)",
                     xml(suite), results.size(), countOf(results, Outcome::Failed),
                     countOf(results, Outcome::Skipped), seconds, cases);
}

std::string jsonOf(Results results, const std::string& suite) {
  std::vector<std::string> rows;
  for (const Result& result : results) {
    rows.push_back(fmt::format(
        R"({{"name": {}, "device": {}, "checks": {}, "outcome": {}, "reason": {}, )"
        R"("seconds": {:.3f}, "cpuSeconds": {:.3f}, "log": {}}})",
        jsonString(result.name), jsonString(result.column.device), jsonString(result.column.checks),
        jsonString(kOutcomeNames[static_cast<size_t>(result.outcome)]),
        jsonString(printable(result.reason)), result.seconds, result.cpuSeconds,
        jsonString(result.log)));
  }
  return fmt::format(R"({{
  "format": {},
  "version": {},
  "ocelot": {},
  "suite": {},
  "results": [
    {}
  ]
}}
)",
                     jsonString(kSavedFormat), kSavedVersion, jsonString(OCELOT_VERSION),
                     jsonString(suite), fmt::join(rows, ",\n    "));
}

std::vector<Result> loadSavedRun(const std::string& path) {
  const Field root = Field::load(path);
  const std::optional<Field> format = root.isMap() ? root.find("format") : std::nullopt;
  if (!format || format->text() != kSavedFormat) {
    throw hydrazine::Error(path + " is not a run saved by `ocelot suite --json`");
  }
  root.requireVersion(kSavedVersion);
  std::vector<Result> results;
  for (const Field& entry : root.require("results").items()) {
    results.push_back(readResult(entry));
  }
  return results;
}

}  // namespace ocelot::tools::suite
