#include "ocelot/ir/implied_flush.h"

#include <algorithm>
#include <string>
#include <utility>

#include "hydrazine/error.h"

namespace ocelot::ir {
namespace {

bool impliesFlush(const Module& module, const Mnemonic& mnemonic) {
  if (module.architecture / 10 != 1 || !mnemonic.isPure() || mnemonic.has("ftz") ||
      std::ranges::count(mnemonic.types, Type::F32) == 0) {
    return false;
  }
  // Up to PTX 1.4 these conversions keep subnormals.
  const bool convertsWide = mnemonic.opcode == Opcode::Cvt &&
                            (bitsOf(mnemonic.type(0)) == 64 || mnemonic.type(1) == Type::F64);
  return !convertsWide || std::pair(module.versionMajor, module.versionMinor) > std::pair(1U, 4U);
}

}  // namespace

const Mnemonic& withImpliedFlush(const Module& module, const Mnemonic& mnemonic) {
  if (!impliesFlush(module, mnemonic)) return mnemonic;
  std::string text = mnemonic.text;
  text.insert(text.find('.' + std::string(nameOf(mnemonic.type()))), ".ftz");
  try {
    return ir::mnemonic(text);
  } catch (const hydrazine::Error&) {
    return mnemonic;  // It only moves bits, as `mov` and `selp` do.
  }
}

}  // namespace ocelot::ir
