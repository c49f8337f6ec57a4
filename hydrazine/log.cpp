#include "hydrazine/log.h"

#include <cstdio>

namespace hydrazine {
namespace {

void log(const char* level, std::string_view text) {
  std::fprintf(stderr, "ocelot: %s: %.*s\n", level, static_cast<int>(text.size()), text.data());
}

}  // namespace

void logError(std::string_view text) { log("error", text); }

void logWarning(std::string_view text) { log("warning", text); }

}  // namespace hydrazine
