#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

#include "hydrazine/error.h"
#include "ocelot/debugger/commands/command.h"
#include "ocelot/debugger/words.h"

namespace ocelot::debugger {
namespace {

using hydrazine::Error;
using Kind = Stepper::Kind;

constexpr std::string_view kStepNames[] = {"step", "next", "stepi", "nexti", "finish"};

void resume(Session& session, std::string_view /*arguments*/) {
  session.state = Session::State::Running;
  session.repeated = "continue";
}

template <Kind kKind>
void step(Session& session, std::string_view arguments) {
  uint32_t count = arguments.empty() ? 1 : parseNumber(arguments, "a count");
  if (count == 0) throw Error("the count must be at least 1");
  session.repeated = fmt::format("{} {}", kStepNames[static_cast<size_t>(kKind)], arguments);
  for (; kKind == Kind::Step && session.hiddenFrames != 0 && count != 0; --count) {
    session.focusOn(session.focus, session.hiddenFrames - 1);
  }
  if (count == 0) return session.showPosition(describe(session.frame()));

  session.state = Session::State::Running;
  if (!session.focus || session.focus->state() == Thread::State::Exited) {
    session.stopsAnywhere = true;
    return;
  }
  const bool enters = kKind == Kind::Step || kKind == Kind::StepInstruction;
  session.stepper.emplace(kKind, count, *session.focus,
                          session.hiddenFrames + (enters ? 0 : session.selectedFrame));
}

void finish(Session& session, std::string_view /*arguments*/) {
  if (session.selectedFrame + 1 == session.frames().size()) {
    throw Error("a kernel has no caller to return to; use 'continue'");
  }
  session.console.say("Running until the return from " + describe(session.frame()));
  step<Kind::Finish>(session, "");
}

void detach(Session& session, std::string_view /*arguments*/) {
  session.state = Session::State::Detached;
}

void quitWith(Session& /*session*/, std::string_view arguments) {
  const uint32_t status = arguments.empty() ? 0 : parseNumber(arguments, "an exit status");
  if (status > UINT8_MAX) throw Error("an exit status is at most 255");
  quit(static_cast<int>(status));
}

constexpr Command kCommands[] = {
    {"continue c run r", "", "Runs until something stops it\nCtrl-C does.", resume},
    {"step s start", "[COUNT]",
     "Runs the thread to another source line, into calls\n"
     "Without line information, it is 'stepi'. Other warps run as they would anyway, and pass\n"
     "their breakpoints.",
     step<Kind::Step>},
    {"next n", "[COUNT]", "The same, over calls", step<Kind::Next>},
    {"stepi si", "[COUNT]", "Runs the thread for one PTX instruction", step<Kind::StepInstruction>},
    {"nexti ni", "[COUNT]", "The same, over calls", step<Kind::NextInstruction>},
    {"finish fin", "", "Runs until the selected frame returns", finish},
    {"detach", "", "Lets the program run on without the debugger", detach},
    {"quit q kill exit", "[STATUS]", "Ends the program at once", quitWith},
};

}  // namespace

Commands runningCommands() { return kCommands; }

void quit(int status) {
  // The program's destructors would wait for the kernel that is stopped.
  if (ftrylockfile(stdout) == 0) static_cast<void>(std::fflush(stdout));
  _exit(status);
}

}  // namespace ocelot::debugger
