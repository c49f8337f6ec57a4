#include "ocelot/ir/print_declaration.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "hydrazine/bits.h"

namespace ocelot::ir {
namespace {

std::string_view prefixOf(Linkage linkage) {
  constexpr std::string_view kPrefixes[] = {"", ".visible ", ".extern ", ".weak ", ".common "};
  return kPrefixes[static_cast<size_t>(linkage)];
}

bool isOpaque(Type type) { return type >= Type::TexRef; }

std::string printRelocation(const Module& module, const Relocation& relocation) {
  const Operand& target = relocation.target;
  std::string text = target.kind == Operand::Kind::Function ? module.functions[target.id].name
                                                            : module.variables[target.id].name;
  if (relocation.generic) text = "generic(" + text + ")";
  if (target.value != 0) text += fmt::format("+{}", target.value);
  if (relocation.bytes != 1) return text;
  return fmt::format("0x{:X}({})", uint64_t{0xFF} << 8 * relocation.firstByte, text);
}

std::string printInitializer(const Module& module, const Variable& variable) {
  std::map<uint64_t, const Relocation*> relocations;
  uint64_t end = variable.initializer.size();
  for (const Relocation& relocation : variable.relocations) {
    relocations[relocation.offset] = &relocation;
    end = std::max(end, relocation.offset + relocation.bytes);
  }
  const unsigned size = bytesOf(variable.type);
  const unsigned stride = size * variable.vectorSize;
  const auto element = [&](uint64_t offset) {
    const auto found = relocations.find(offset);
    if (found != relocations.end()) return printRelocation(module, *found->second);
    uint64_t bits = 0;
    for (unsigned i = 0; i < std::min(size, 8U) && offset + i < variable.initializer.size(); ++i) {
      bits |= uint64_t{variable.initializer[offset + i]} << 8 * i;
    }
    return printConstant(bits, variable.type);
  };

  std::string text;
  for (uint64_t offset = 0; offset < hydrazine::roundUp(end, stride); offset += size) {
    if (offset != 0) text += ", ";
    if (stride != size && offset % stride == 0) text += '{';
    text += element(offset);
    if (stride != size && (offset + size) % stride == 0) text += '}';
  }
  return variable.isArray ? "{" + text + "}" : text;
}

std::string printParameter(const Module& module, const Function& function,
                           const Operand& parameter) {
  if (!parameter.isRegister()) return printDeclaration(module, function.variables[parameter.id]);
  const Register& reg = function.registers[parameter.id];
  return fmt::format(".reg .{} {}", nameOf(reg.type), identifier(reg.name));
}

std::string printTuning(const Tuning& tuning) {
  std::string text;
  const auto shape = [&](std::string_view name, const std::optional<Tuning::Shape>& value) {
    if (value) text += fmt::format("\n.{} {}", name, fmt::join(*value, ", "));
  };
  const auto number = [&](std::string_view name, const std::optional<uint32_t>& value) {
    if (value) text += fmt::format("\n.{} {}", name, *value);
  };
  shape("maxntid", tuning.maxThreads);
  shape("reqntid", tuning.requiredThreads);
  number("minnctapersm", tuning.minBlocksPerSm);
  number("maxnreg", tuning.maxRegisters);
  if (tuning.explicitCluster) text += "\n.explicitcluster";
  shape("reqnctapercluster", tuning.requiredCluster);
  number("maxclusterrank", tuning.maxClusterRank);
  return text;
}

}  // namespace

std::string identifier(std::string name) {
  std::ranges::replace(name, '.', '$');
  return name;
}

std::string printConstant(uint64_t bits, Type type) {
  if (type == Type::F32) return fmt::format("0f{:08X}", static_cast<uint32_t>(bits));
  if (type == Type::F64) return fmt::format("0d{:016X}", bits);
  if (isSigned(type)) return std::to_string(hydrazine::signExtend(bits, bitsOf(type)));
  return bits <= 0xFFFF ? std::to_string(bits) : fmt::format("0x{:X}", bits);
}

std::string printDeclaration(const Module& module, const Variable& variable) {
  if (variable.space == Space::Tex) return ".tex .u64 " + variable.name;
  std::string text = fmt::format("{}.{}", prefixOf(variable.linkage), nameOf(variable.space));
  if (variable.managed) text += " .attribute(.managed)";
  const bool natural = variable.alignment == bytesOf(variable.type) * variable.vectorSize;
  if (!natural) text += fmt::format(" .align {}", variable.alignment);
  if (variable.vectorSize > 1) text += fmt::format(" .v{}", variable.vectorSize);
  text += fmt::format(" .{} ", nameOf(variable.type));

  // The attributes of a texture or sampler are its initial fields.
  if (!variable.attributes.empty() && isOpaque(variable.type)) {
    return text + variable.name + " = " + variable.attributes;
  }
  if (!variable.attributes.empty()) text += variable.attributes + " ";
  text += variable.name;
  if (variable.isArray) text += variable.count == 0 ? "[]" : fmt::format("[{}]", variable.count);
  if (variable.initializer.empty() && variable.relocations.empty()) return text;
  return text + " = " + printInitializer(module, variable);
}

bool declaresParametersInBody(const Module& module, const Function& function) {
  return function.isKernel && module.versionMajor == 1 && module.versionMinor < 4;
}

std::string printSignature(const Module& module, const Function& function) {
  const auto list = [&](const std::vector<Operand>& parameters, std::string_view separator) {
    std::string text;
    for (const Operand& parameter : parameters) {
      if (!text.empty()) text += separator;
      text += printParameter(module, function, parameter);
    }
    return text;
  };
  std::string text(prefixOf(function.linkage));
  text += function.isKernel ? ".entry " : ".func ";
  if (!function.results.empty()) text += "(" + list(function.results, ", ") + ") ";
  text += function.name;
  if (!declaresParametersInBody(module, function)) {
    text += function.parameters.empty() ? "()" : "(\n  " + list(function.parameters, ",\n  ") + ")";
  }
  if (function.noReturn) text += "\n.noreturn";
  return function.isDefined() ? text + printTuning(function.tuning) : text;
}

std::string printPrototype(const Module& module, const Prototype& prototype) {
  const auto list = [&](const std::vector<Variable>& parameters) {
    std::string text;
    for (Variable parameter : parameters) {
      parameter.name = "_";
      text += (text.empty() ? "" : ", ") + printDeclaration(module, parameter);
    }
    return "(" + text + ")";
  };
  return (prototype.results.empty() ? "" : list(prototype.results) + " ") + "_ " +
         list(prototype.parameters) + (prototype.noReturn ? " .noreturn" : "");
}

}  // namespace ocelot::ir
