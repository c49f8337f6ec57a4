#include <fmt/core.h>

#include <algorithm>

#include "hydrazine/error.h"
#include "hydrazine/numbers.h"
#include "hydrazine/text.h"
#include "ocelot/debugger/commands/command.h"
#include "ocelot/debugger/lane_table.h"
#include "ocelot/debugger/words.h"

namespace ocelot::debugger {
namespace {

using hydrazine::Error;

constexpr uint32_t kMostUnits = 65536;
constexpr uint32_t kListedLines = 10;
/// The letters for units of 1, 2, 4 and 8 bytes.
constexpr std::string_view kUnits = "bhwg";

/// gdb's "/4xw".
struct Format {
  std::optional<uint32_t> count;
  char letter = 0;
  unsigned bytes = 0;
};

Format takeFormat(std::string_view& arguments) {
  Format format;
  if (!arguments.starts_with('/')) return format;
  std::string_view word = takeWord(arguments).substr(1);
  const size_t digits = std::min(word.find_first_not_of("0123456789"), word.size());
  if (digits != 0) format.count = parseNumber(word.substr(0, digits), "a count");
  for (const char letter : word.substr(digits)) {
    if (kFormats.find(letter) != kFormats.npos) {
      format.letter = letter;
    } else if (const size_t unit = kUnits.find(letter); unit != kUnits.npos) {
      format.bytes = 1U << unit;
    } else {
      throw Error(fmt::format("'/{}' is no format: the letters are {}, and the sizes {}", word,
                              kFormats, kUnits));
    }
  }
  return format;
}

char takeLetter(std::string_view& arguments) {
  const Format format = takeFormat(arguments);
  if (format.count || format.bytes != 0)
    throw Error("only 'x' takes a count or a size; use @ or a cast");
  return format.letter;
}

void print(Session& session, std::string_view arguments) {
  const char letter = takeLetter(arguments);
  const Scope scope = session.scope();
  const std::string text = scope.text(parseExpression(arguments)(scope), letter);
  session.console.say(fmt::format("{} = {}", arguments, text));
}

void printLanes(Session& session, std::string_view arguments) {
  const char letter = takeLetter(arguments);
  const Expression expression = parseExpression(arguments);
  session.console.say(
      tabulateLanes(std::string(arguments), session.lanesInFrame(), [&](unsigned lane) {
        const Scope scope = session.scope(lane);
        return scope.text(expression(scope), letter);
      }));
}

/// What the format asks for, or else what the address points to, or else a word.
Type unitFor(const Format& format, Type address) {
  const bool isTyped =
      address.isPointer() && (address.scalar != ir::Type::None || address.pointers > 1);
  if (format.bytes != 0) return {ir::bitsType(8 * format.bytes)};
  if (format.letter == 'c') return {ir::Type::B8};
  return isTyped ? address.pointee() : Type{ir::Type::B32};
}

void examine(Session& session, std::string_view arguments) {
  const Format format = takeFormat(arguments);
  const uint32_t count = format.count.value_or(1);
  if (count == 0 || count > kMostUnits)
    throw Error(fmt::format("the count must be 1 to {}", kMostUnits));
  const Scope scope = session.scope();
  const Value start = scope.load(parseExpression(arguments)(scope));
  if (start.type.isFloat()) throw Error("a floating-point number is no address; did you mean &?");
  const Type unit = unitFor(format, start.type);
  const uint32_t perRow = std::clamp(16 / unit.bytes(), 1U, 8U);
  std::string row;
  try {
    for (uint32_t i = 0; i < count; ++i) {
      const uint64_t address = start.asInteger() + uint64_t{i} * unit.bytes();
      const std::string text = scope.text(Value::at(unit, address), format.letter);
      if (i % perRow == 0)
        row += fmt::format("{}{}:", i == 0 ? "" : "\n", describeAddress(address));
      row += '\t' + text;
    }
  } catch (const Error&) {
    if (!row.empty()) session.console.say(row);
    throw;
  }
  session.console.say(row);
}

const ir::Module& moduleOf(const Session& session) {
  if (session.module == nullptr) throw Error("no kernel has been launched, so no code is known");
  return *session.module;
}

uint32_t linesBefore(uint32_t line, uint32_t count) { return line - std::min(line - 1, count); }

/// The function whose instructions lie around a line of the PTX.
const ir::Function& functionAt(const ir::Module& module, uint32_t line) {
  for (const ir::Function& function : module.functions) {
    for (const ir::BasicBlock& block : function.blocks) {
      if (std::ranges::count(block.instructions, line, &ir::Instruction::line) != 0)
        return function;
    }
  }
  throw Error("the PTX has no instruction there");
}

void disassemble(Session& session, std::string_view arguments) {
  const ir::Module& module = moduleOf(session);
  const uint32_t current = session.hasFrames() ? session.frame().instruction->line : 0;
  const ir::Function* function =
      session.hasFrames() ? &sourceOf(module, session.frame().function->name) : session.kernel;
  if (!arguments.empty()) {
    const FunctionName name{std::string(arguments)};
    const auto found = std::ranges::find_if(module.functions, [&](const ir::Function& each) {
      return each.isDefined() && name.matches(each.name);
    });
    if (found == module.functions.end()) {
      throw Error(fmt::format("the PTX has no function '{}'; it may have been inlined", arguments));
    }
    function = &*found;
  }
  session.console.say(session.listing.ptx(module, *function, 0, UINT32_MAX, current));
}

void listPtx(Session& session, std::optional<uint32_t> around) {
  const ir::Module& module = moduleOf(session);
  const uint32_t current = session.hasFrames() ? session.frame().instruction->line : 0;
  const auto middle =
      lineWithCode({&module, around.value_or(current != 0 ? current : session.kernel->line)});
  if (!middle) throw Error("the PTX has no instruction from that line on");
  const uint32_t last = *middle + kListedLines;
  session.console.say(session.listing.ptx(module, functionAt(module, *middle),
                                          linesBefore(*middle, kListedLines), last, current));
  session.repeated = fmt::format("list ptx:{}", last + kListedLines + 1);
}

SourceLine sourceLineOf(const Session& session, const Location& location) {
  if (const auto* line = std::get_if<SourceLine>(&location)) {
    return {findFile(*session.module, line->file).value_or(line->file), line->line};
  }
  const auto& name = std::get<FunctionName>(location);
  if (const auto start = startOf(*session.module, name)) return *start;
  throw Error(fmt::format("this module has no source lines for '{}'", name.pattern()));
}

void listSource(Session& session, const SourceLine& first, uint32_t last) {
  if (last < first.line) throw Error("the last line comes before the first");
  session.console.say(session.listing.source(first.file, first.line, last));
  session.listed = {first.file, std::max(last, last + 1)};
  session.repeated = "list";
}

void listAround(Session& session, const SourceLine& middle) {
  const uint32_t first = linesBefore(middle.line, kListedLines / 2);
  listSource(session, {middle.file, first}, std::max(first, first + kListedLines - 1));
}

void listOn(Session& session) {
  if (const auto next = session.listed)
    return listAround(session, {next->file, next->line + kListedLines / 2});
  std::optional<SourceLine> here = startOf(moduleOf(session), FunctionName(session.kernel->name));
  if (session.hasFrames()) here = {session.frame().source.file, session.frame().source.line};
  if (!here || here->line == 0) return listPtx(session, std::nullopt);
  listAround(session, *here);
}

void list(Session& session, std::string_view arguments) {
  const ir::Module& module = moduleOf(session);
  if (arguments.empty()) return listOn(session);
  if (arguments == "ptx") return listPtx(session, std::nullopt);
  const size_t comma = arguments.rfind(',');
  const auto last =
      comma == arguments.npos
          ? std::nullopt
          : hydrazine::wholeNumber<uint32_t>(hydrazine::trim(arguments.substr(comma + 1)));
  const std::string_view start =
      hydrazine::trim(arguments.substr(0, last ? comma : arguments.npos));
  const Location location = parseLocation(start, module, session.defaultFile());
  if (const auto* ptx = std::get_if<PtxLine>(&location)) {
    if (last) throw Error("PTX is listed around one line, or whole by 'disassemble'");
    return listPtx(session, ptx->line);
  }
  if (last) return listSource(session, sourceLineOf(session, location), *last);
  listAround(session, sourceLineOf(session, location));
}

constexpr Command kCommands[] = {
    {"print p", "[/FORMAT] EXPRESSION",
     "Shows a value in the selected thread\n"
     "Names:      %r1, param0, variables in memory, threadIdx.x and its like, warp, lane\n"
     "Operators:  C's, and @ for so many elements: *param0@8\n"
     "Casts:      (float*)%rd4, (shared int*)%r5; also local, constant and param\n"
     "Formats:    x hexadecimal, d signed, u unsigned, t binary, c character, f floating point",
     print},
    {"lanes", "[/FORMAT] EXPRESSION", "Shows a value in every lane of the warp", printLanes},
    {"x", "[/COUNT FORMAT SIZE] ADDRESS",
     "Shows memory\n"
     "  x/8f param0    x/4xg %rd4    x/16d shared %r5\n"
     "Formats are as for 'print'. Sizes: b 1, h 2, w 4 and g 8 bytes.",
     examine},
    {"list l", "[LINE | FILE:LINE | FIRST,LAST | FUNCTION | ptx | ptx:LINE]",
     "Shows source or PTX around a place, or goes on", list},
    {"disassemble disas", "[FUNCTION]", "Shows a function's PTX, with its source lines",
     disassemble},
};

}  // namespace

Commands showingCommands() { return kCommands; }

}  // namespace ocelot::debugger
