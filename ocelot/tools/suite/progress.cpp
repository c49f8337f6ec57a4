#include "ocelot/tools/suite/progress.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <boost/locale/utf.hpp>
#include <cstdio>

namespace ocelot::tools::suite {
namespace {

struct Badge {
  std::string_view word;
  int colour;
};

/// In the order of `Outcome`.
constexpr Badge kBadges[] = {{"PASS", 32}, {"FAIL", 31}, {"SKIP", 33}};

bool isCapableTerminal() {
  const char* kind = std::getenv("TERM");
  return isatty(STDOUT_FILENO) && kind && std::string_view(kind) != "dumb";
}

size_t terminalWidth() {
  winsize size = {};
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

/// A reader that has gone is noticed through SIGPIPE.
void show(const std::string& text) {
  std::fputs(text.c_str(), stdout);
  std::fflush(stdout);
}

}  // namespace

Progress::Progress(size_t total) : total_(total), onTerminal_(isCapableTerminal()) {}

Progress::~Progress() { setStatusLine(""); }

void Progress::showResult(const Result& result) {
  ++done_;
  failed_ += result.outcome == Outcome::Failed;
  const Badge& badge = kBadges[static_cast<size_t>(result.outcome)];
  std::string line = onTerminal_ && !std::getenv("NO_COLOR")
                         ? fmt::format("\033[{}m{}\033[0m", badge.colour, badge.word)
                         : std::string(badge.word);
  line += result.outcome == Outcome::Skipped ? std::string(10, ' ')
                                             : fmt::format("{:8.2f} s", result.seconds);
  line += printable("  " + result.title() + (result.reason.empty() ? "" : ": " + result.reason));
  setStatusLine("");
  show(line + "\n");
}

void Progress::showRunning(const std::vector<std::string>& titles) {
  if (onTerminal_) {
    const std::string line = fmt::format("[{}/{}, {} failed, {:.0f} s] {}", done_, total_, failed_,
                                         secondsSince(start_), fmt::join(titles, ", "));
    setStatusLine(printable(line.substr(0, terminalWidth() - 1)));
  }
}

void Progress::setStatusLine(const std::string& line) {
  if (line != statusLine_) {
    statusLine_ = line;
    show("\r\033[K" + line);
  }
}

std::string printable(std::string_view text) {
  std::string result;
  for (auto next = text.begin(); next != text.end();) {
    const auto start = next;
    const uint32_t code = boost::locale::utf::utf_traits<char>::decode(next, text.end());
    const bool isControl = code < ' ' || (code >= 0x7F && code < 0xA0);
    if (code == '\t' || code == '\n' ||
        (!isControl && code <= 0x10FFFF && code != 0xFFFE && code != 0xFFFF)) {
      result.append(start, next);
    } else {
      result += code == '\r' ? "" : "?";
      next = start + 1;
    }
  }
  return result;
}

}  // namespace ocelot::tools::suite
