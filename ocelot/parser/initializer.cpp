#include "ocelot/parser/initializer.h"

#include <bit>
#include <functional>
#include <numeric>
#include <span>

#include "ocelot/ir/binder.h"
#include "ocelot/parser/expression.h"
#include "ocelot/parser/limits.h"

namespace ocelot::parser {
namespace {

using Kind = ir::Operand::Kind;
using Extents = std::span<const uint64_t>;

uint64_t product(Extents extents) {
  return std::accumulate(extents.begin(), extents.end(), uint64_t{1}, std::multiplies());
}

class InitializerParser {
 public:
  InitializerParser(Context& context, ir::Variable& variable)
      : context_(context),
        lexer_(context.lexer),
        variable_(variable),
        size_(bytesOf(variable.type)) {}

  /// Reads the value that starts at scalar number `first`. Returns how many items its list had.
  uint64_t parseValue(Extents extents, uint64_t first) {
    if (extents.empty()) {
      parseScalar(first * size_);
      return 1;
    }
    lexer_.expect("{");
    const uint64_t stride = product(extents.subspan(1));
    uint64_t count = 0;
    for (; !lexer_.accept("}"); ++count) {
      if (count != 0) lexer_.expect(",");
      const uint64_t start = first + count * stride;
      if (count != 0 && count == extents[0]) {
        lexer_.fail(lexer_.peek(), "too many initial values for " + parser::quoted(variable_.name));
      }
      if (start * size_ >= limits::kInitializerBytes) {
        lexer_.failLimit(lexer_.peek(),
                         "too many initial bytes in " + parser::quoted(variable_.name),
                         limits::kInitializerBytes);
      }
      parseValue(extents.subspan(1), start);
    }
    return count;
  }

 private:
  void parseScalar(uint64_t offset) {
    const Token start = lexer_.peek();
    if (!startsConstant(start)) {
      if (size_ != 4 && size_ != 8) lexer_.fail(start, "an address does not fit this type");
      parseAddress({.offset = offset, .bytes = static_cast<uint8_t>(size_)});
      return;
    }
    const Constant constant = parseConstant(lexer_);
    if (lexer_.accept("(")) {
      parseMasked(start, constant.bits, offset);
      lexer_.expect(")");
      return;
    }
    const auto bits = ir::convertConstant(constant.bits, constant.type, variable_.type);
    if (!bits)
      lexer_.fail(start, "this value does not fit the type of " + parser::quoted(variable_.name));
    store(offset, *bits);
  }

  /// Reads the inside of `0xFF00(...)`, which picks one byte.
  void parseMasked(const Token& start, uint64_t mask, uint64_t offset) {
    const auto byte = static_cast<uint8_t>(std::countr_zero(mask) / 8 % 8);
    if (mask != uint64_t{0xFF} << 8 * byte) lexer_.fail(start, "a mask must select one whole byte");
    if (startsConstant(lexer_.peek())) {
      store(offset, (parseConstant(lexer_).bits & mask) >> 8 * byte);
    } else {
      parseAddress({.offset = offset, .bytes = 1, .firstByte = byte});
    }
  }

  void parseAddress(ir::Relocation relocation) {
    Token name = lexer_.expectName();
    relocation.generic = name.text == "generic" && lexer_.accept("(");
    if (relocation.generic) {
      name = lexer_.expectName();
      lexer_.expect(")");
    }
    const Symbol symbol = context_.scopes.get(name);
    const auto space =
        symbol.kind == Kind::Global ? context_.module.variables[symbol.id].space : ir::Space::Reg;
    if (symbol.kind != Kind::Function && space != ir::Space::Global && space != ir::Space::Const) {
      lexer_.fail(name, "the address of " + quoted(name.text) + " cannot be an initial value");
    }
    relocation.target = {.kind = symbol.kind,
                         .type = ir::Type::U64,
                         .id = symbol.id,
                         .value = parseDisplacement(lexer_)};
    store(relocation.offset, 0);
    variable_.relocations.push_back(relocation);
  }

  void store(uint64_t offset, uint64_t bits) {
    std::vector<uint8_t>& bytes = variable_.initializer;
    if (offset != bytes.size()) {
      context_.expansion.charge(lexer_.peek(), offset - bytes.size());
      bytes.resize(offset);
    }
    for (unsigned i = 0; i < size_; ++i, bits >>= 8) bytes.push_back(static_cast<uint8_t>(bits));
  }

  Context& context_;
  Lexer& lexer_;
  ir::Variable& variable_;
  unsigned size_;
};

}  // namespace

void parseInitializer(Context& context, ir::Variable& variable, std::vector<uint64_t> extents) {
  const bool open = !extents.empty() && extents[0] == 0;
  const uint64_t rowLength = open ? product(Extents(extents).subspan(1)) : 0;
  if (variable.vectorSize > 1) extents.push_back(variable.vectorSize);
  const uint64_t rows = InitializerParser(context, variable).parseValue(extents, 0);
  if (open) variable.count = rows * rowLength;
}

}  // namespace ocelot::parser
