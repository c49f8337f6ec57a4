#include <fmt/core.h>

#include <algorithm>

#include "hydrazine/error.h"
#include "hydrazine/text.h"
#include "ocelot/debugger/commands/command.h"
#include "ocelot/debugger/words.h"

namespace ocelot::debugger {
namespace {

using hydrazine::Error;
using Target = decltype(Breakpoint::target);

constexpr uint64_t kMostWatchedBytes = uint64_t{1} << 20;
constexpr std::string_view kChecks[] = {"memory", "race", "init", "sync", "leak"};

/// Moves what follows the word "if" from the arguments to the breakpoint.
void takeCondition(std::string_view& arguments, Breakpoint& breakpoint) {
  for (std::string_view rest = arguments; !rest.empty();) {
    const std::string_view word = takeWord(rest);
    if (word != "if" && !word.starts_with("if(")) continue;
    const std::string_view condition = hydrazine::trim({word.begin() + 2, arguments.end()});
    if (condition.empty()) throw Error("expected a condition after 'if'");
    breakpoint.setCondition(condition);
    arguments = hydrazine::trim({arguments.begin(), word.begin()});
    return;
  }
}

/// Other modules may be loaded later, so what this one lacks is no error.
void warnOfPending(Session& session, std::string_view what) {
  session.console.say(fmt::format("This module has no {}; waiting for one that has.", what));
}

Target resolve(Session& session, SourceLine at) {
  const auto path = findFile(*session.module, at.file);
  if (!path) {
    warnOfPending(session, session.module->files.empty() ? "source lines (compile with -lineinfo)"
                                                         : "code from " + at.file);
    return at;
  }
  const auto line = lineWithCode(*session.module, at);
  if (!line)
    throw Error(fmt::format("{} has no device code from line {} on", hydrazine::fileNameOf(*path),
                            at.line));
  return SourceLine{at.file, *line};
}

Target resolve(Session& /*session*/, const PtxLine& at) {
  const auto line = lineWithCode(at);
  if (!line) throw Error(fmt::format("the PTX has no instruction from line {} on", at.line));
  return PtxLine{at.module, *line};
}

Target resolve(Session& session, const FunctionName& name) {
  if (hasFunction(*session.module, name)) return name;
  if (name.pattern() == "kernel") return EveryKernel{};
  warnOfPending(session, "function " + name.pattern());
  return name;
}

Target parseTarget(Session& session, std::string_view text) {
  std::string_view rest = text;
  const std::string_view first = takeWord(rest);
  if (first == "finding") {
    if (!rest.empty() && std::ranges::count(kChecks, rest) == 0) {
      throw Error(fmt::format("expected memory, race, init, sync or leak, not '{}'", rest));
    }
    return AnyFinding{std::string(rest)};
  }
  if (first == "kernel" && !rest.empty()) text = rest;
  if (session.module == nullptr) throw Error("no kernel has been launched, so no code is known");
  if (text.empty()) {
    const Frame here = session.frame();
    if (here.source.line != 0) return SourceLine{here.source.file, here.source.line};
    return PtxLine{session.module, here.instruction->line};
  }
  return std::visit([&](const auto& location) { return resolve(session, location); },
                    parseLocation(text, *session.module, session.defaultFile()));
}

void announce(Session& session, const Breakpoint& breakpoint) {
  session.console.say(breakpoint.describe(session.add(breakpoint)));
}

template <bool kTemporary>
void setBreakpoint(Session& session, std::string_view arguments) {
  Breakpoint breakpoint{.isTemporary = kTemporary};
  takeCondition(arguments, breakpoint);
  breakpoint.target = parseTarget(session, arguments);
  announce(session, breakpoint);
}

template <Watch::Kind kKind>
void setWatchpoint(Session& session, std::string_view arguments) {
  Breakpoint breakpoint;
  takeCondition(arguments, breakpoint);
  const Scope scope = session.scope();
  const Value value = parseExpression(arguments)(scope);
  if (!value.address) {
    throw Error("only memory can be watched, as in 'watch *(int*)%rd1' or 'watch tile[3]'");
  }
  const uint64_t count = value.count.value_or(1);
  if (count > kMostWatchedBytes / value.type.bytes()) {
    throw Error(fmt::format("at most {} bytes can be watched", kMostWatchedBytes));
  }
  const Watch watch{kKind, std::string(arguments), value, scope.placeOf(*value.address),
                    count * value.type.bytes()};
  scope.load(Value::at(value.type, *value.address));
  watch.read(session.memory);
  breakpoint.target = watch;
  announce(session, breakpoint);
}

unsigned takeBreakpoint(const Session& session, std::string_view& arguments) {
  const unsigned number = parseNumber(takeWord(arguments), "the number of a breakpoint");
  if (!session.breakpoints.contains(number))
    throw Error(fmt::format("there is no breakpoint {}", number));
  return number;
}

/// Those that are listed, or else all.
std::vector<unsigned> chosen(const Session& session, std::string_view arguments) {
  std::vector<unsigned> numbers;
  if (arguments.empty()) {
    for (const auto& [number, breakpoint] : session.breakpoints) numbers.push_back(number);
  }
  while (!arguments.empty()) numbers.push_back(takeBreakpoint(session, arguments));
  return numbers;
}

void remove(Session& session, std::string_view arguments) {
  for (const unsigned number : chosen(session, arguments)) session.breakpoints.erase(number);
}

template <bool kEnabled>
void enable(Session& session, std::string_view arguments) {
  for (const unsigned number : chosen(session, arguments)) {
    session.breakpoints.at(number).isEnabled = kEnabled;
  }
}

void condition(Session& session, std::string_view arguments) {
  const unsigned number = takeBreakpoint(session, arguments);
  session.breakpoints.at(number).setCondition(arguments);
}

void ignore(Session& session, std::string_view arguments) {
  const unsigned number = takeBreakpoint(session, arguments);
  session.breakpoints.at(number).ignored = parseNumber(arguments, "a count");
}

constexpr Command kCommands[] = {
    {"break b br catch", "[WHERE] [if CONDITION]",
     "Stops at a kernel, a function, a source line, a PTX line or a finding\n"
     "  break scale                   a kernel, once in each launch, or a device function\n"
     "  break kernel                  every kernel\n"
     "  break 12, break app.cu:12     a source line, in each warp that comes to it\n"
     "  break ptx:80                  a line of this module's PTX\n"
     "  break finding [race]          whatever a checker reports\n"
     "  break 12 if threadIdx.x == 5  only where that holds, with that thread selected",
     setBreakpoint<false>},
    {"tbreak", "[WHERE] [if CONDITION]", "The same, only once", setBreakpoint<true>},
    {"watch wa", "EXPRESSION [if CONDITION]",
     "Stops after memory has changed\n"
     "  watch param0[7]    watch tile    watch *(shared float*)%r5@4",
     setWatchpoint<Watch::Kind::Change>},
    {"rwatch", "EXPRESSION [if CONDITION]", "Stops after it is read",
     setWatchpoint<Watch::Kind::Read>},
    {"awatch", "EXPRESSION [if CONDITION]", "Stops after it is read or written",
     setWatchpoint<Watch::Kind::Access>},
    {"delete d", "[NUMBER...]", "Deletes breakpoints and watchpoints, or all of them", remove},
    {"disable dis", "[NUMBER...]", "Switches them off", enable<false>},
    {"enable en", "[NUMBER...]", "Switches them on", enable<true>},
    {"condition", "NUMBER [CONDITION]", "Sets or removes a condition", condition},
    {"ignore", "NUMBER COUNT", "Lets so many hits pass", ignore},
};

}  // namespace

Commands breakpointCommands() { return kCommands; }

}  // namespace ocelot::debugger
