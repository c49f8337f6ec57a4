#include "ocelot/tools/suite/selection.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "hydrazine/error.h"
#include "hydrazine/text.h"

namespace ocelot::tools::suite {
namespace {

using hydrazine::Error;

/// 0 if it is not a number.
size_t countIn(std::string_view text) {
  size_t count = 0;
  return std::from_chars(text.begin(), text.end(), count).ptr == text.end() ? count : 0;
}

bool matches(const char* pattern, const Run& run) {
  const auto fits = [&](const std::string& word) { return fnmatch(pattern, word.c_str(), 0) == 0; };
  return fits(run.name) || fits(run.name.substr(run.name.rfind('/') + 1)) ||
         std::ranges::any_of(run.tags, fits);
}

}  // namespace

Selection::Selection(std::vector<std::string> filters, std::string_view shard)
    : filters_(std::move(filters)) {
  if (const auto parts = hydrazine::split(shard, '/'); parts.size() == 2) {
    shard_ = countIn(parts[0]);
    shards_ = countIn(parts[1]);
  }
  if (shard_ < 1 || shard_ > shards_) {
    throw Error(fmt::format("--shard is '{}': expected I/N, with I from 1 to N", shard));
  }
}

bool Selection::admits(const Run& run) const {
  bool anyWanted = false;
  bool wanted = false;
  for (const std::string& filter : filters_) {
    if (!filter.starts_with('!')) {
      anyWanted = true;
      wanted |= matches(filter.c_str(), run);
    } else if (matches(filter.c_str() + 1, run)) {
      return false;
    }
  }
  return wanted || !anyWanted;
}

std::vector<Run> Selection::apply(std::vector<Run> runs) const {
  std::erase_if(runs, [&](const Run& run) { return !admits(run); });
  if (runs.empty()) {
    throw Error(
        fmt::format("no case is left by --filter '{}'; a pattern must match a whole name or "
                    "tag, so write '*word*' for a part",
                    fmt::join(filters_, "' --filter '")));
  }
  // Dealing column by column gives each shard its part of the slow columns.
  std::set<std::string> names;
  for (const Run& run : runs) {
    names.insert(run.name);
  }
  const size_t columns = runs.size() / names.size();
  std::vector<Run> dealt;
  for (size_t i = 0; i < runs.size(); ++i) {
    if ((i % columns * names.size() + i / columns) % shards_ == shard_ - 1) {
      dealt.push_back(std::move(runs[i]));
    }
  }
  if (dealt.empty()) {
    throw Error(fmt::format("--shard {}/{} is empty: there are only {} runs", shard_, shards_,
                            runs.size()));
  }
  return dealt;
}

}  // namespace ocelot::tools::suite
