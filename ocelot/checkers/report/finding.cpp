#include "ocelot/checkers/report/finding.h"

#include <fmt/core.h>

#include "hydrazine/quoting.h"
#include "ocelot/trace/geometry.h"

namespace ocelot::checkers {
namespace {

constexpr Rule kRules[] = {
    {Check::Memory, "out-of-bounds", "An access outside the object that its pointer came from"},
    {Check::Memory, "use-after-free", "An access that does not precede the freeing of its memory"},
    {Check::Memory, "use-before-allocation",
     "An access that does not follow the stream-ordered allocation of its memory"},
    {Check::Memory, "misaligned", "An address that is not a multiple of the size of the access"},
    {Check::Memory, "host-pointer", "A kernel's access to pageable host memory"},
    {Check::Memory, "invalid-access",
     "An access through a null or wild pointer, or another that faults"},
    {Check::Memory, "exited-block", "An access to the shared memory of a block that has exited"},
    {Check::Memory, "host-access", "The host's access to device memory"},
    {Check::Race, "data", "Unordered accesses by two threads, one of which writes"},
    {Check::Race, "streams", "Unordered accesses by two launches or copies, one of which writes"},
    {Check::Race, "asynchronous", "An access that is not ordered with an asynchronous copy"},
    {Check::Race, "volatile", "A race in which both accesses are volatile or atomic"},
    {Check::Race, "mixed-atomic", "A plain read that races with an atomic update"},
    {Check::Race, "scope", "Atomic accesses whose scope does not hold both threads"},
    {Check::Race, "same-value", "Unordered writes of the same value"},
    {Check::Init, "branch", "An undefined value decides a branch"},
    {Check::Init, "address", "An undefined value decides an address"},
    {Check::Sync, "divergent-barrier", "The threads of a block meet at different barriers"},
    {Check::Sync, "mask", "The mask of a warp operation does not match the lanes that execute it"},
    {Check::Sync, "absent-lane", "A value is used that was shuffled from a lane that took no part"},
    {Check::Sync, "deadlock", "Threads wait for what will never happen"},
    {Check::Leak, "allocation", "Memory that is never freed"},
};
static_assert(std::size(kRules) == static_cast<size_t>(Kind::Leak) + 1);

/// Templates make names that fill a screen.
constexpr size_t kLongestName = 120;

std::string shortened(const std::string& function) {
  std::string name = trace::withoutSignature(function);
  if (name.size() <= kLongestName) return name;
  std::string outline;
  int depth = 0;
  for (const char letter : name) {
    depth -= static_cast<int>(letter == '>' && depth > 0);
    if (depth == 0) outline += letter;
    if (letter == '<' && depth++ == 0) outline += "...";
  }
  return outline;
}

std::string frameText(const StackFrame& frame) {
  const trace::SourcePosition& source = frame.source;
  std::string text = source.function.empty() ? "??" : shortened(source.function);
  if (source.line != 0) text += fmt::format(" {}:{}", source.file, source.line);
  if (source.column != 0) text += fmt::format(":{}", source.column);
  return frame.code.empty() ? text : fmt::format("{} ({})", text, frame.code);
}

std::string threadText(const ThreadName& name) {
  return fmt::format("thread {} of block {} of kernel {}", trace::describe(name.thread),
                     trace::describe(name.block), shortened(name.kernel));
}

}  // namespace

std::span<const Rule> rules() { return kRules; }

std::string Rule::id() const { return fmt::format("{}/{}", checkName(), name); }

std::string toText(const Finding& finding) {
  const Rule& rule = ruleOf(finding.kind);
  std::string text;
  // Names come from the program's files, and must not steer the terminal.
  const auto addLine = [&](const std::string& line) { text += hydrazine::printable(line) + '\n'; };
  addLine(fmt::format("ocelot: {} error: {} [{}]", rule.checkName(), finding.message, rule.id()));
  for (const Note& note : finding.notes) {
    addLine(fmt::format("  {}{}", note.text, note.thread ? " by " + threadText(*note.thread) : ""));
    for (size_t i = 0; i < note.stack.size(); ++i) {
      addLine(fmt::format("    #{} {}", i, frameText(note.stack[i])));
    }
  }
  return text;
}

}  // namespace ocelot::checkers
