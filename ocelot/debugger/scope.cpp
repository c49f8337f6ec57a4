#include "ocelot/debugger/scope.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "hydrazine/bits.h"
#include "hydrazine/error.h"

namespace ocelot::debugger {
namespace {

using hydrazine::Error;

constexpr uint64_t kMostElementsShown = 1024;

/// The parameter types in a mangled name, as far as `Type` can tell them. Empty for a C name.
std::vector<std::optional<Type>> signatureOf(const std::string& symbol) {
  const std::string name = trace::demangle(symbol);
  std::vector<std::optional<Type>> types;
  size_t end = name.rfind(')');
  int depth = 0;
  for (size_t i = end; end != name.npos && depth >= 0 && i-- != 0;) {
    depth += int{name[i] == ')' || name[i] == '>'} - int{name[i] == '(' || name[i] == '<'};
    if (depth >= 0 && (depth != 0 || name[i] != ',')) continue;
    std::string text = name.substr(i + 1, end - i - 1);
    if (text.ends_with('&')) text.back() = '*';
    const bool isPointer = text.ends_with('*');
    const auto type = text.find_first_of("<(") == text.npos ? typeNamed(text) : std::nullopt;
    types.insert(types.begin(), type || !isPointer ? type : Type{ir::Type::None, 1});
    end = i;
  }
  return types;
}

/// PTX declares arrays and structures as bytes. Their alignment is the best guess at an element.
Value valueOf(const ir::Variable& variable, uint64_t address, uint64_t bytes) {
  if (!variable.isArray && variable.vectorSize == 1) return Value::at({variable.type}, address);
  Type element{variable.type};
  if (element.bytes() == 1 && bytes % variable.alignment == 0) {
    element.scalar = ir::bitsType(8 * (variable.alignment > 8 ? 4 : variable.alignment));
  }
  return Value::at(element, address, bytes / element.bytes());
}

const ir::Variable* findVariable(std::span<const ir::Variable> variables, const std::string& name) {
  const auto found = std::ranges::find(variables, name, &ir::Variable::name);
  return found == variables.end() ? nullptr : &*found;
}

/// "tile" for the mangled name of a variable in a function or a namespace.
std::string shortNameOf(const std::string& symbol) {
  const std::string name = trace::demangle(symbol);
  return name.substr(name.rfind(':') + 1);
}

/// Compilers declare registers by size alone, and take `.s` or `.u` forms as they please.
Type typeOfRegister(ir::Type declared, const RegisterValue& value) {
  if (ir::isFloat(value.type) && ir::bitsOf(value.type) == ir::bitsOf(declared))
    return {value.type};
  if (ir::isFloat(declared)) return {declared};
  switch (ir::bitsOf(declared)) {
    case 8:
      return {ir::Type::S8};
    case 16:
      return {ir::Type::S16};
    case 32:
      return {ir::Type::S32};
    case 64: {
      const bool isSmall = value.words[0] + (uint64_t{1} << 32) < uint64_t{1} << 33;
      return {isSmall ? ir::Type::S64 : ir::Type::B64};
    }
    default:
      return {declared};
  }
}

}  // namespace

const ir::Function& sourceOf(const ir::Module& module, const std::string& symbol) {
  const auto found = std::ranges::find(module.functions, symbol, &ir::Function::name);
  if (found == module.functions.end()) throw Error("the module has no function " + symbol);
  return *found;
}

Scope::Scope(const Memory& memory, std::optional<Thread> thread, std::optional<size_t> depth)
    : memory_(memory), thread_(thread) {
  const Position* position = thread ? thread->position() : nullptr;
  if (position == nullptr) return;
  calls_ = position->callers;
  calls_.push_back({position->function, position->instruction, position->frameBase});
  if (depth && *depth < calls_.size()) calls_.resize(*depth + 1);
}

Value Scope::lookUp(std::string_view name) const {
  if (const auto index = lookUpIndex(name)) return *index;
  if (name.starts_with('%')) return lookUpRegister(name);
  for (const auto list : {&Scope::parameters, &Scope::variables}) {
    for (const NamedValue& known : (this->*list)()) {
      if (known.name == name) return known.value;
    }
  }
  if (name.starts_with('$')) return lookUp('%' + std::string(name.substr(1)));
  const auto isNamed = [&](const ir::Register& reg) { return reg.name == name; };
  if (!calls_.empty() && std::ranges::any_of(calls_.back().function->registers, isNamed)) {
    return lookUpRegister(name);
  }
  throw Error(
      fmt::format("no '{}' is known here; see 'info args', 'info variables' and, for the "
                  "source's scalars, 'info registers'",
                  name));
}

std::optional<Value> Scope::lookUpIndex(std::string_view name) const {
  if (!thread_) return std::nullopt;
  if (name == "lane" || name == "%laneid") return Value::integer(thread_->lane());
  if (name == "warp" || name == "%warpid") return Value::integer(thread_->warpIndex());
  const size_t axis = std::string_view("xyz").find(name.back());
  if (name.size() < 3 || axis == name.npos || name[name.size() - 2] != '.') return std::nullopt;
  name.remove_suffix(2);
  const Launch& launch = *thread_->launch;
  const std::tuple<std::string_view, std::string_view, Coordinates> vectors[] = {
      {"threadIdx", "%tid", coordinatesAt(thread_->index, launch.blockSize)},
      {"blockIdx", "%ctaid", coordinatesAt(thread_->block, launch.gridSize)},
      {"blockDim", "%ntid", launch.blockSize},
      {"gridDim", "%nctaid", launch.gridSize}};
  for (const auto& [inCuda, inPtx, vector] : vectors) {
    if (name == inCuda || name == inPtx) return Value::integer(vector[axis]);
  }
  return std::nullopt;
}

Value Scope::lookUpRegister(std::string_view name) const {
  if (calls_.empty()) throw Error(fmt::format("{} cannot be read: no thread is running", name));
  const ir::Function& function = *calls_.back().function;
  const auto found = std::ranges::find(function.registers, name, &ir::Register::name);
  if (found == function.registers.end()) {
    throw Error(fmt::format("{} has no register {}",
                            trace::withoutSignature(trace::demangle(function.name)), name));
  }
  if (const auto value = readRegister(found - function.registers.begin())) return *value;
  throw Error(fmt::format("{} has not been set yet", name));
}

std::optional<Value> Scope::readRegister(ir::RegisterId id) const {
  if (calls_.empty()) return std::nullopt;
  const ir::Function& function = *calls_.back().function;
  const auto held = thread_->warp()->read(calls_.size() - 1, function, id, thread_->lane());
  if (!held) return std::nullopt;
  return Value{typeOfRegister(function.registers[id].type, *held), held->words[0], held->words[1]};
}

std::vector<NamedValue> Scope::parameters() const {
  std::vector<NamedValue> parameters;
  if (!thread_) return parameters;
  const Launch& launch = *thread_->launch;
  const bool isKernel = calls_.size() <= 1;
  const ir::Function& function =
      isKernel ? *launch.kernel : sourceOf(*launch.module, calls_.back().function->name);
  const auto signature = signatureOf(function.name);
  uint64_t end = 0;
  for (size_t i = 0; i < function.parameters.size(); ++i) {
    const ir::Operand& formal = function.parameters[i];
    const ir::Variable variable = formal.isRegister()
                                      ? ir::Variable{.type = function.registers[formal.id].type}
                                      : function.variables[formal.id];
    const uint64_t offset = hydrazine::roundUp(end, variable.alignment);
    end = offset + variable.bytes();
    uint64_t address = toGeneric(ir::Space::Param, offset);
    if (!isKernel) {
      const trace::CallSite& call = calls_.back();
      const auto& table = thread_->warp()->symbolsOf(calls_.size() - 1, *call.function);
      address = toGeneric(ir::Space::Local,
                          call.frameBase + table.symbols.at(table.parameters.at(i)).address);
    }
    Value value = valueOf(variable, address, variable.bytes());
    // The two differ in number for a member function, and for a large result.
    const auto type = signature.size() == function.parameters.size() ? signature[i] : std::nullopt;
    if (type && type->bytes() <= variable.bytes()) value = Value::at(*type, address);
    parameters.push_back({fmt::format("param{}", i), value});
  }
  return parameters;
}

void Scope::addVariablesOf(size_t depth, std::vector<NamedValue>& variables) const {
  const trace::CallSite& call = calls_[depth];
  const ir::Module& module = *thread_->launch->module;
  const ir::Function& function = sourceOf(module, call.function->name);
  for (const trace::Symbol& symbol : thread_->warp()->symbolsOf(depth, *call.function).symbols) {
    const ir::Variable* variable =
        findVariable(symbol.isInFrame ? function.variables : module.variables, symbol.name);
    if (variable == nullptr || variable->space == ir::Space::Param) continue;
    const uint64_t address = symbol.address + (symbol.isInFrame ? call.frameBase : 0);
    const uint64_t bytes =
        symbol.isDynamic ? thread_->liveBlock()->event.shared.size() - address : symbol.bytes;
    variables.push_back(
        {shortNameOf(symbol.name), valueOf(*variable, toGeneric(symbol.space, address), bytes)});
  }
}

std::vector<NamedValue> Scope::variables() const {
  std::vector<NamedValue> found;
  for (size_t depth = calls_.size(); depth-- != 0;) addVariablesOf(depth, found);
  for (const auto& [address, allocation] : memory_.allocations()) {
    // Strings and tables that the compiler has made would bury the program's own variables.
    const std::string& name = allocation.name;
    if (name.empty() || name.starts_with("__unnamed_") || name.find('$') != name.npos) continue;
    const ir::Variable* variable =
        thread_ ? findVariable(thread_->launch->module->variables, allocation.name) : nullptr;
    const ir::Variable bytes{.isArray = true};
    found.push_back({shortNameOf(allocation.name),
                     valueOf(variable ? *variable : bytes, address, allocation.bytes)});
  }
  // An inner one hides any other of its name.
  std::vector<NamedValue> visible;
  for (const NamedValue& each : found) {
    if (std::ranges::count(visible, each.name, &NamedValue::name) == 0) visible.push_back(each);
  }
  return visible;
}

Value Scope::load(const Value& value) const {
  if (!value.address) return value;
  if (value.count) return {value.type.pointer(), *value.address};
  if (value.type.scalar == ir::Type::None && !value.type.isPointer()) {
    throw Error("what a void* points to has no type; cast it, as in *(float*)");
  }
  std::array<uint64_t, 2> words = {};
  memory_.read(placeOf(*value.address),
               std::as_writable_bytes(std::span(words)).first(value.type.bytes()));
  return {value.type, words[0], words[1]};
}

std::string Scope::text(const Value& value, char format) const {
  if (!value.count) return load(value).text(format);
  std::string list;
  for (uint64_t i = 0; i < std::min(*value.count, kMostElementsShown); ++i) {
    const Value element = Value::at(value.type, *value.address + i * value.type.bytes());
    list += (i == 0 ? "" : ", ") + load(element).text(format);
  }
  return '{' + list + (*value.count > kMostElementsShown ? ", ...}" : "}");
}

}  // namespace ocelot::debugger
