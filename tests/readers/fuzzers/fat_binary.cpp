// Any bytes are refused, or give entries that lie within them and decompress to their stated size.

#include "ocelot/parser/fat_binary.h"

#include "tests/readers/fuzzers/target.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace ocelot::fuzzers;
  namespace parser = ocelot::parser;
  const parser::Bytes image(data, size);
  accepts([&] {
    for (const parser::FatBinaryEntry& entry : parser::entriesOf(image)) {
      requireWithin(entry.payload, image);
      accepts([&] {
        require(entry.contents().size() == entry.uncompressedSize, "an entry has its stated size");
      });
    }
  });
  for (const unsigned capability : {75, 90}) {
    accepts([&] { parser::extractPtx(image, capability); });
  }
  return 0;
}
