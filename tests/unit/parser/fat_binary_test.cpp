#include "ocelot/parser/fat_binary.h"

#include <elf.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "tests/unit/parser/support.h"

namespace ocelot::test {
namespace {

using namespace std::string_literals;
using parser::NoPtxError;

constexpr uint16_t kPtx = 1;
constexpr uint16_t kCubin = 2;

template <typename T>
void put(std::string& bytes, size_t offset, const T& value) {
  std::memcpy(&bytes.at(offset), &value, sizeof value);
}

parser::Bytes view(const std::string& bytes) {
  return {reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()};
}

std::string entry(uint16_t kind, uint32_t architecture, const std::string& payload,
                  uint64_t flags = 0, uint64_t uncompressed = 0) {
  std::string bytes = std::string(64, '\0') + payload + std::string(8 - payload.size() % 8, '\0');
  put(bytes, 0, kind);
  put<uint32_t>(bytes, 4, 64);
  put<uint64_t>(bytes, 8, bytes.size() - 64);
  put<uint32_t>(bytes, 16, uncompressed != 0 ? payload.size() : 0);
  put(bytes, 28, architecture);
  put(bytes, 40, flags);
  put(bytes, 56, uncompressed);
  return bytes;
}

std::string fatBinary(const std::string& entries) {
  std::string bytes = "\x50\xED\x55\xBA\1\0\x10\0"s + std::string(8, '\0') + entries;
  put<uint64_t>(bytes, 8, entries.size());
  return bytes;
}

/// An ELF file with one section besides the names.
std::string cubin(const std::string& section, const std::string& contents) {
  const std::string names = '\0' + section + '\0';
  constexpr size_t kData = sizeof(Elf64_Ehdr) + 3 * sizeof(Elf64_Shdr);
  std::string bytes = std::string(kData, '\0') + names + contents;
  put(bytes, 0,
      Elf64_Ehdr{.e_ident = {0x7F, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB},
                 .e_shoff = sizeof(Elf64_Ehdr),
                 .e_shnum = 3,
                 .e_shstrndx = 1});
  put(bytes, kData - 2 * sizeof(Elf64_Shdr),
      Elf64_Shdr{.sh_type = SHT_STRTAB, .sh_offset = kData, .sh_size = names.size()});
  put(bytes, kData - sizeof(Elf64_Shdr),
      Elf64_Shdr{.sh_name = 1,
                 .sh_type = SHT_PROGBITS,
                 .sh_offset = kData + names.size(),
                 .sh_size = contents.size()});
  return bytes;
}

struct Wrapper {
  uint32_t magic = 0x466243B1;
  uint32_t version = 1;
  const void* fatBinary = nullptr;
  const void* objects = nullptr;
};

std::string ptxOf(const std::string& image, unsigned capability = 90) {
  return parser::extractPtx(view(image), capability).text;
}

// Five literals, a match of nine at distance one, and five more literals.
const std::string kLz4 = entry(kPtx, 80, "\x55ptx a\1\0\x50 end\0"s, 0x2000, 19);
// A frame of one block that repeats a byte five times.
const std::string kZstd = entry(kPtx, 80, "\x28\xB5\x2F\xFD\x20\5\x2B\0\0z"s, 0x8000, 5);

TEST(FatBinary, IsDecompressed) {
  EXPECT_EQ(ptxOf(fatBinary(entry(kPtx, 80, "plain"))), "plain");
  EXPECT_EQ(ptxOf(fatBinary(kLz4)), "ptx aaaaaaaaaa end");
  EXPECT_EQ(ptxOf(fatBinary(kZstd)), "zzzzz");
}

TEST(FatBinary, YieldsTheHighestTargetThatFitsElseTheLowest) {
  const std::string image =
      fatBinary(entry(kPtx, 120, "120") + entry(kCubin, 86, "code") + entry(kPtx, 75, "75") +
                entry(kPtx, 90, "90") + entry(kPtx, 90, "90a", 0x100000) + entry(kPtx, 80, "80"));
  const std::pair<unsigned, const char*> cases[] = {
      {52, "75"}, {86, "80"}, {90, "90a"}, {100, "90"}, {121, "120"}};
  for (const auto& [capability, text] : cases) EXPECT_EQ(ptxOf(image, capability), text);
}

TEST(FatBinary, WithoutPtxSaysHowToRebuild) {
  const std::string code = cubin(".text", "code");
  EXPECT_THAT([&] { ptxOf(fatBinary(entry(kCubin, 86, code))); },
              failsWith<NoPtxError>("sm_86 and no PTX; rebuild"));
  EXPECT_THAT([&] { ptxOf(code); }, failsWith<NoPtxError>("code=compute_80"));
}

TEST(Cubin, YieldsThePtxOfItsLineInformation) {
  const std::string code = cubin(".nv_debug_ptx_txt", "one\0two\0"s);
  EXPECT_EQ(ptxOf(code), "one\ntwo\n");
  EXPECT_EQ(ptxOf(fatBinary(entry(kCubin, 86, code))), "one\ntwo\n");
  EXPECT_EQ(parser::imageAt((code + "more").data()).size(), code.size());
}

TEST(FatBinary, IsNeverMistakenForSoundWhenCutShort) {
  for (const std::string& image : {fatBinary(kLz4 + kZstd), cubin(".nv_debug_ptx_txt", "text")}) {
    for (size_t size = 4; size < image.size(); ++size) {
      EXPECT_THAT([&] { ptxOf(image.substr(0, size)); }, failsWith("truncated"));
    }
  }
}

TEST(FatBinary, ReportsDamage) {
  const std::tuple<size_t, uint32_t, const char*> cases[] = {
      {4, 0x00100002, "unknown version"}, {16 + 4, 0, "too short"},
      {16 + 12, 0xFFFFFFFF, "truncated"}, {16 + 16, 4096, "truncated"},
      {16 + 36, 4096, "truncated"},       {16 + 56, 6, "cannot be decompressed"},
      {16 + 60, 1, "claims to be"},       {16 + 64, 0, "cannot be decompressed"},
  };
  for (const auto& [offset, value, message] : cases) {
    std::string image = fatBinary(kZstd);
    put(image, offset, value);
    EXPECT_THAT([&] { ptxOf(image); }, failsWith(message));
  }
}

TEST(Wrapper, LeadsToThePtxOfEachObject) {
  const std::string first = fatBinary(entry(kPtx, 80, "first"));
  const std::string second = fatBinary(kZstd);
  const std::string compiled = fatBinary(entry(kCubin, 80, cubin(".text", "code")));
  const std::string library = fatBinary(entry(kPtx, 121, "call __cuda_syscall_cnpv2GetDevice;"));
  const auto textsOf = [&](std::vector<const void*> objects) {
    objects.push_back(nullptr);
    const Wrapper wrapper{.version = 2, .fatBinary = compiled.data(), .objects = objects.data()};
    std::string texts;
    for (const parser::Ptx& ptx : parser::extractAllPtx(&wrapper, 90)) texts += ptx.text + ';';
    return texts;
  };
  EXPECT_EQ(textsOf({first.data(), compiled.data(), library.data(), second.data()}),
            "first;zzzzz;");
  EXPECT_THROW(textsOf({compiled.data(), library.data()}), NoPtxError);

  const Wrapper plain{.fatBinary = first.data()};
  EXPECT_EQ(parser::extractAllPtx(&plain, 90).at(0).text, "first");
}

TEST(Image, IsNotReadPastMappedMemory) {
  const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  auto* pages = static_cast<char*>(
      mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(mprotect(pages + page, page, PROT_NONE), 0);
  char* start = pages + page - 32;
  fatBinary(kZstd).copy(start, 32);
  EXPECT_THAT([&] { parser::imageAt(start); }, failsWith("truncated fat binary"));
  EXPECT_THAT([&] { parser::imageAt(pages + page); }, failsWith("not readable"));
  EXPECT_THAT([] { parser::imageAt(nullptr); }, failsWith("not readable"));
  const Wrapper wild{.fatBinary = pages + page};
  EXPECT_THAT([&] { parser::unwrap(&wild); }, failsWith("truncated fat binary"));
  munmap(pages, 2 * page);
}

}  // namespace
}  // namespace ocelot::test
