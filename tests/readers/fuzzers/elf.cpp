// Any bytes are refused, or give sections, symbols and names that lie within them.

#include "hydrazine/elf.h"

#include <elf.h>

#include "ocelot/loading/runtime_copy.h"
#include "ocelot/parser/embedded.h"
#include "tests/readers/fuzzers/target.h"

namespace ocelot::fuzzers {
namespace {

void readAllOf(parser::Bytes bytes) {
  const hydrazine::ElfFile file(bytes);
  require(file.size() <= bytes.size(), "a file ends within its input");
  for (const auto& section : file.sections()) {
    requireWithin(section.name, bytes);
    requireWithin(section.contents, bytes);
  }
  for (const char* table : {".symtab", ".dynsym"}) {
    accepts([&] {
      for (const auto& symbol : file.symbols(table)) requireWithin(symbol.name, bytes);
    });
  }
  accepts([&] {
    for (const auto name : file.dynamicStrings(DT_NEEDED)) requireWithin(name, bytes);
  });
  accepts([&] { loading::findRuntimeCopy(file); });
  accepts([&] { loading::holdsStrippedRuntime(file); });
  accepts([&] { parser::extractPtx(bytes, 90); });
}

/// This also reads archives of ELF files.
void readPtxIn(parser::Bytes bytes) {
  for (const parser::EmbeddedPtx& ptx : parser::findEmbeddedPtx(bytes).texts) ptx.text();
}

}  // namespace
}  // namespace ocelot::fuzzers

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace ocelot::fuzzers;
  accepts([&] { readAllOf({data, size}); });
  accepts([&] { readPtxIn({data, size}); });
  return 0;
}
