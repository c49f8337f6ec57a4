// Stands in for libFuzzer in the ordinary build: gives a target each file in the folders named.

#include <filesystem>

#include "hydrazine/text.h"
#include "tests/readers/fuzzers/target.h"

int main(int argc, char** argv) try {
  size_t count = 0;
  for (const char* folder : std::span(argv, argc).subspan(1)) {
    for (const auto& file : std::filesystem::directory_iterator(folder)) {
      std::fprintf(stderr, "%s\n", file.path().c_str());
      const std::string bytes = hydrazine::readFile(file.path());
      LLVMFuzzerTestOneInput(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
      ++count;
    }
  }
  return count != 0 ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return EXIT_FAILURE;
}
