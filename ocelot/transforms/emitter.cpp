#include "ocelot/transforms/emitter.h"

#include <algorithm>
#include <array>
#include <bit>
#include <ranges>
#include <string>
#include <utility>

#include "hydrazine/error.h"
#include "hydrazine/numbers.h"
#include "ocelot/ir/builder.h"

namespace ocelot::transforms {
namespace {

bool isSpaceWord(std::string_view word) {
  constexpr std::array<std::string_view, 5> kSpaces = {"global", "shared", "local", "const",
                                                       "param"};
  return std::ranges::count(kSpaces, word.substr(0, word.find(':'))) != 0;
}

bool precedesSpace(std::string_view word) {
  constexpr std::array<std::string_view, 12> kWords = {"to",      "weak",    "volatile", "mmio",
                                                       "relaxed", "acquire", "release",  "acq_rel",
                                                       "cta",     "cluster", "gpu",      "sys"};
  return std::ranges::count(kWords, word) != 0;
}

}  // namespace

ir::Instruction& Emitter::emit(std::string_view mnemonic, std::vector<ir::Operand> operands) {
  // An operand may come from another instruction, whose marks mean nothing here.
  for (ir::Operand& operand : operands) {
    operand.written = operand.listed = operand.paired = false;
  }
  ir::Instruction& instruction =
      output_.emplace_back(ir::makeInstruction(function_, mnemonic, std::move(operands)));
  instruction.line = line_;
  instruction.location = location_;
  return instruction;
}

ir::Operand Emitter::compute(ir::Type type, std::string_view mnemonic,
                             std::vector<ir::Operand> sources) {
  const ir::Operand result = ir::Operand::reg(function_.addRegister(type));
  sources.insert(sources.begin(), result);
  emit(mnemonic, std::move(sources));
  return result;
}

ir::Instruction& Emitter::move(ir::RegisterId target, const ir::Operand& source) {
  const ir::Type type = function_.registers[target].type;
  const bool isFloat = type == ir::Type::F32 || type == ir::Type::F64;
  const bool keepsType = type == ir::Type::Pred || (isFloat && source.isImmediate());
  return emit(std::string("mov.").append(nameOf(keepsType ? type : ir::bitsType(ir::bitsOf(type)))),
              {ir::Operand::reg(target), source});
}

void Emitter::copyVariable(uint32_t from, uint32_t to) {
  const ir::Variable& source = function_.variables[from];
  const ir::Variable& target = function_.variables[to];
  const uint64_t bytes = std::min(source.bytes(), target.bytes());
  const uint64_t widest = std::min({source.alignment, target.alignment, 8U});
  for (uint64_t offset = 0; offset < bytes;) {
    const unsigned size = std::bit_floor(std::min(widest, bytes - offset));
    const auto access = [&](std::string opcode, const ir::Variable& variable) {
      return opcode.append(nameOf(variable.space)) + ".b" + std::to_string(size * 8);
    };
    const ir::Operand value = compute(ir::bitsType(std::max(16U, size * 8)), access("ld.", source),
                                      {addressOf(from, offset)});
    emit(access("st.", target), {addressOf(to, offset), value});
    offset += size;
  }
}

ir::Operand addressOf(uint32_t variable, int64_t offset) {
  return {.kind = ir::Operand::Kind::Variable, .address = true, .id = variable, .value = offset};
}

uint32_t addVariable(ir::Function& function, ir::Variable variable) {
  // Passes keep the order of variables, so the last such name has the highest number.
  constexpr std::string_view kPrefix = "__ocelot_variable";
  uint64_t highest = 0;
  for (const ir::Variable& other : std::views::reverse(function.variables)) {
    if (!other.name.starts_with(kPrefix)) continue;
    highest =
        hydrazine::leadingNumber<uint64_t>(std::string_view(other.name).substr(kPrefix.size()));
    break;
  }
  variable.name = std::string(kPrefix) + std::to_string(highest + 1);
  function.variables.push_back(std::move(variable));
  return function.variables.size() - 1;
}

const ir::Mnemonic* withSpace(const ir::Mnemonic& mnemonic, ir::Space space) {
  std::vector<std::string> words = mnemonic.words;
  std::erase_if(words, isSpaceWord);
  words.emplace(std::ranges::find_if_not(words, precedesSpace), nameOf(space));
  std::string text = mnemonic.text.substr(0, mnemonic.text.find('.'));
  for (const std::string& word : words) text.append(".").append(word);
  try {
    return &ir::mnemonic(text);
  } catch (const hydrazine::Error&) {
    return nullptr;
  }
}

const ir::Mnemonic& onLocalMemory(const ir::Mnemonic& mnemonic) {
  const ir::Mnemonic* local = withSpace(mnemonic, ir::Space::Local);
  if (local == nullptr) {
    throw hydrazine::Error("'" + mnemonic.text + "' applies only to a kernel's parameters");
  }
  return *local;
}

const ir::Operand* addressOperand(const ir::Instruction& instruction) {
  for (const ir::Operand& operand : instruction.operands) {
    if (operand.address) return &operand;
  }
  return nullptr;
}

ir::Operand* addressOperand(ir::Instruction& instruction) {
  return const_cast<ir::Operand*>(addressOperand(std::as_const(instruction)));
}

}  // namespace ocelot::transforms
