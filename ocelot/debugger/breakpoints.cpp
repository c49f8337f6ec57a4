#include "ocelot/debugger/breakpoints.h"

#include <fmt/core.h>

#include "hydrazine/text.h"
#include "ocelot/debugger/words.h"

namespace ocelot::debugger {
namespace {

template <typename... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <typename... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

/// The lanes of an event but those whose last position, in the same call, passes a test.
template <typename Test>
LaneMask lanesNotAt(const Warp& warp, const trace::InstructionEvent& event, Test test) {
  LaneMask lanes = event.active;
  for (const Position& last : warp.positions()) {
    if (last.callers.size() == event.callers.size() && test(last)) lanes &= ~last.lanes;
  }
  return lanes;
}

/// For a breakpoint on the source locations that pass a test.
template <typename Test>
Arrival arrivalIn(const ir::Module& module, const Warp& warp, const trace::InstructionEvent& event,
                  Test test) {
  const auto inner = findInlined(module, event.instruction->location, test);
  if (!inner || !hasSourceLine(module, event.instruction->location)) return {};
  const auto wasIn = [&](const Position& last) {
    return findInlined(module, last.lineLocation, test).has_value();
  };
  return {lanesNotAt(warp, event, wasIn), *inner};
}

/// The lanes that are new to the function.
Arrival arrivalAtStart(const Warp& warp, const trace::InstructionEvent& event) {
  return {.lanes = lanesNotAt(warp, event, [](const Position&) { return true; }),
          .startsKernel = event.callers.empty()};
}

}  // namespace

bool Watch::overlaps(const Place& other, uint64_t otherBytes) const {
  return other.owner == place.owner && other.address < place.address + bytes &&
         place.address < other.address + otherBytes;
}

std::vector<std::byte> Watch::read(const Memory& memory) const {
  std::vector<std::byte> contents(bytes);
  memory.read(place, contents);
  return contents;
}

void Breakpoint::setCondition(std::string_view text) {
  condition = text.empty() ? nullptr : parseExpression(text);
  conditionText = text;
}

std::string_view Breakpoint::kindName() const {
  const auto* watch = std::get_if<Watch>(&target);
  if (watch == nullptr) return isTemporary ? "Temporary breakpoint" : "Breakpoint";
  if (watch->kind == Watch::Kind::Change) return "Watchpoint";
  return watch->kind == Watch::Kind::Read ? "Read watchpoint" : "Access watchpoint";
}

std::string Breakpoint::describe(unsigned number) const {
  const std::string name = std::visit(
      Overloaded{[](const SourceLine& at) {
                   return fmt::format("{}:{}", hydrazine::fileNameOf(at.file), at.line);
                 },
                 [](const PtxLine& at) { return fmt::format("PTX line {}", at.line); },
                 [](const FunctionName& name) { return name.pattern(); },
                 [](const EveryKernel&) { return std::string("every kernel"); },
                 [](const AnyFinding& any) {
                   return fmt::format("any {}{}finding", any.check, any.check.empty() ? "" : " ");
                 },
                 [](const Watch& watch) { return watch.expression; }},
      target);
  return fmt::format("{} {}: {}{}{}", kindName(), number, name, condition ? " if " : "",
                     conditionText);
}

Arrival arrivalAt(const Breakpoint& breakpoint, const ir::Module& module, const Warp& warp,
                  const trace::InstructionEvent& event) {
  if (!breakpoint.isEnabled) return {};
  const auto atSourceLine = [&](const SourceLine& at) {
    return arrivalIn(module, warp, event, [&](const ir::Location& place) {
      return place.line == at.line && isFileNamed(module.files[place.file], at.file);
    });
  };
  const auto atPtxLine = [&](const PtxLine& at) -> Arrival {
    if (at.module != &module || event.instruction->line != at.line) return {};
    // One line may have become several instructions.
    return {lanesNotAt(warp, event, [&](const Position& last) {
      return last.instruction->line == at.line && last.instruction != event.instruction;
    })};
  };
  const auto inFunction = [&](const FunctionName& name) {
    if (event.index == 0 && name.matches(event.function->name)) return arrivalAtStart(warp, event);
    return arrivalIn(module, warp, event, [&](const ir::Location& place) {
      return place.inlinedAt != 0 && name.matches(place.inlinedFunction);
    });
  };
  const auto inKernel = [&](const EveryKernel&) {
    return event.index == 0 && event.callers.empty() ? arrivalAtStart(warp, event) : Arrival{};
  };
  const auto never = [](const auto&) { return Arrival{}; };
  return std::visit(Overloaded{atSourceLine, atPtxLine, inFunction, inKernel, never},
                    breakpoint.target);
}

}  // namespace ocelot::debugger
