#include "hydrazine/log.h"

#include <cstdio>
#include <mutex>
#include <unordered_set>

namespace hydrazine {
namespace {

void log(const char* level, std::string_view text) {
  std::fprintf(stderr, "ocelot: %s: %.*s\n", level, static_cast<int>(text.size()), text.data());
}

}  // namespace

void logError(std::string_view text) { log("error", text); }

void logErrorOnce(std::string_view text) {
  static std::mutex mutex;
  // Never destroyed: a program may meet errors while it exits.
  static auto& written = *new std::unordered_set<size_t>;
  const std::lock_guard lock(mutex);
  if (written.insert(std::hash<std::string_view>{}(text)).second) {
    logError(text);
  }
}

void logWarning(std::string_view text) { log("warning", text); }

}  // namespace hydrazine
