#include "ocelot/checkers/report/findings.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "hydrazine/error.h"
#include "hydrazine/log.h"
#include "hydrazine/text.h"

namespace ocelot::checkers {
namespace {

using hydrazine::counted;

/// The files are written again after each of this many findings, in case the program crashes.
constexpr size_t kFindingsSavedAtOnce = 100;

/// Absolute, since the program may change its folder, and with the process id for `%p`.
std::string reportPath(std::string path) {
  if (const size_t mark = path.find("%p"); mark != path.npos) {
    path.replace(mark, 2, std::to_string(getpid()));
  }
  return path.empty() ? path : std::filesystem::absolute(path).string();
}

void writeReport(const std::string& path, const std::string& text) {
  std::ofstream file(path);
  file << text << '\n' << std::flush;
  if (!file) throw hydrazine::Error(fmt::format("cannot write {}: {}", path, std::strerror(errno)));
}

std::string identityOf(const Finding& finding) {
  std::vector<std::string> sides;
  for (const Note& note :
       std::span(finding.notes).first(std::min(finding.distinctNotes, finding.notes.size()))) {
    std::string& side = sides.emplace_back(note.variable);
    for (const auto& [source, code] : note.stack) {
      side += source.line != 0 ? fmt::format("|{}:{}", source.file, source.line)
                               : fmt::format("|{} {}", source.function, code);
    }
  }
  std::ranges::sort(sides);
  return fmt::format("{}\n{}", ruleOf(finding.kind).id(), fmt::join(sides, "\n"));
}

void print(const std::string& text) { static_cast<void>(std::fputs(text.c_str(), stderr)); }

std::string summaryOf(std::span<const Finding* const> findings, size_t suppressed) {
  std::string text = fmt::format("ocelot: {}", counted(findings.size(), "finding"));
  text += suppressed == 0 ? "\n" : fmt::format(", and {} suppressed\n", suppressed);
  std::map<Kind, std::pair<size_t, uint64_t>> totals;
  for (const Finding* finding : findings) {
    ++totals[finding->kind].first;
    totals[finding->kind].second += finding->count;
  }
  for (const auto& [kind, total] : totals) {
    text += fmt::format("  {:>4} {} ({})\n", total.first, ruleOf(kind).id(),
                        counted(total.second, "occurrence"));
  }
  const auto lacksLines = [](const Finding* finding) {
    const auto& notes = finding->notes;
    return !notes.empty() && notes[0].thread && notes[0].stack.back().source.line == 0;
  };
  if (std::ranges::any_of(findings, lacksLines))
    text += "  Compile with -lineinfo to see source lines.\n";
  return text;
}

}  // namespace

Findings::Findings(const Settings& settings, Listener listener)
    : settings_(settings), listener_(std::move(listener)), suppressions_(settings) {
  settings_.jsonFile = reportPath(settings.jsonFile);
  settings_.sarifFile = reportPath(settings.sarifFile);
  writeFiles(false);
}

void Findings::add(Key key, Finding&& finding) {
  const bool isSuppressed = suppressions_.covers(finding);
  std::string identity = identityOf(finding);
  const auto [entry, isNew] =
      (isSuppressed ? suppressed_ : reported_).try_emplace(std::move(identity), std::move(finding));
  ++entry->second.count;
  counts_[key] = &entry->second.count;
  if (isNew && !isSuppressed) announce(entry->second);
}

void Findings::announce(const Finding& finding) {
  inOrder_.push_back(&finding);
  print(toText(finding));
  if (inOrder_.size() <= kFindingsSavedAtOnce) tryWriteFiles(false);
  trace::FindingEvent event{ruleOf(finding.kind).checkName(), finding.message};
  // These are reported when their thread may be long gone.
  const bool isLate = finding.kind == Kind::Leak || finding.kind == Kind::UseBeforeAllocation;
  if (const auto& thread =
          finding.notes.empty() || isLate ? std::nullopt : finding.notes.front().thread) {
    event = {event.check, event.message, true, thread->block, thread->thread};
  }
  if (listener_) listener_(event);
}

void Findings::writeFiles(bool complete) const {
  const Results results{inOrder_, suppressed_.size(), complete};
  if (!settings_.jsonFile.empty()) writeReport(settings_.jsonFile, toJson(results));
  if (!settings_.sarifFile.empty()) writeReport(settings_.sarifFile, toSarif(results));
}

bool Findings::tryWriteFiles(bool complete) const try {
  writeFiles(complete);
  return true;
} catch (const hydrazine::Error& error) {
  hydrazine::logErrorOnce(error.what());
  return false;
}

int Findings::finish(int status) {
  const bool written = tryWriteFiles(true);
  if (!inOrder_.empty()) print(summaryOf(inOrder_, suppressed_.size()));
  // Only the low byte reaches whoever waits for the process.
  const bool succeeds = status % 256 == 0;
  return succeeds && (!inOrder_.empty() || !written) ? settings_.exitStatus : status;
}

}  // namespace ocelot::checkers
