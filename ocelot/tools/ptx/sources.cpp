#include "ocelot/tools/ptx/sources.h"

#include <fmt/core.h>

#include <array>
#include <cstdio>
#include <filesystem>
#include <utility>

#include "hydrazine/log.h"
#include "hydrazine/mapped_file.h"
#include "hydrazine/text.h"
#include "ocelot/parser/parser.h"

namespace ocelot::tools::ptx {
namespace {

constexpr std::string_view kBanner = "// ---- ocelot: module ";

std::string readStandardInput() {
  std::string contents;
  std::array<char, 1 << 14> block;
  while (!std::feof(stdin)) {
    contents.append(block.data(), std::fread(block.data(), 1, block.size(), stdin));
    if (std::ferror(stdin)) throw hydrazine::Error("cannot read standard input");
  }
  return contents;
}

/// Returns the bytes of `source.file`, and sets `source.contents`.
std::string_view load(Source& source) {
  std::error_code ignored;
  if (source.file != "-" && std::filesystem::is_regular_file(source.file, ignored)) {
    const auto mapped = std::make_shared<hydrazine::MappedFile>(source.file);
    source.contents = mapped;
    return mapped->text();
  }
  const auto text = std::make_shared<std::string>(
      source.file == "-" ? readStandardInput() : hydrazine::readFile(source.file));
  source.contents = text;
  return *text;
}

parser::EmbeddedPtx plainText(std::string_view text, unsigned number) {
  return {.number = number, .target = parser::targetIn(text), .text = [text] {
            return parser::withoutPadding(std::string(text));
          }};
}

std::vector<parser::EmbeddedPtx> splitAtBanners(std::string_view text) {
  const std::string separator = "\n" + std::string(kBanner);
  std::vector<parser::EmbeddedPtx> texts;
  unsigned number = 0;
  for (std::string_view previous; !text.empty();) {
    const std::string_view part =
        text.substr(0, std::min(text.find(separator), text.size() - 1) + 1);
    const std::string_view module = part.substr(0, part.find(','));
    number += std::exchange(previous, module) != module;
    texts.push_back(plainText(part.substr(part.find('\n') + 1), number));
    text.remove_prefix(part.size());
  }
  return texts;
}

std::vector<parser::EmbeddedPtx> searchBinary(parser::Bytes bytes, const std::string& name) try {
  parser::EmbeddedModules found = parser::findEmbeddedPtx(bytes);
  if (found.withoutPtx != 0) {
    hydrazine::logWarning(fmt::format("{}: passing over {} of its modules, with only machine code",
                                      name, found.withoutPtx));
  }
  return std::move(found.texts);
} catch (const hydrazine::Error& error) {
  throw hydrazine::Error(name + ": " + error.what());
}

}  // namespace

std::string Source::name() const {
  const std::string path = file == "-" ? "<stdin>" : file;
  return isEmbedded ? fmt::format("{}[{}:{}]", path, number, target) : path;
}

ir::Module Source::parse() const { return parser::parse(text(), name()); }

std::string Source::banner() const {
  return fmt::format("{}{}, {} ----\n", kBanner, number, target);
}

std::vector<Source> readSources(const std::vector<std::string>& files) {
  std::vector<Source> sources;
  for (const std::string& file : files) {
    Source source{.file = file};
    const std::string_view text = load(source);
    const parser::Bytes bytes(reinterpret_cast<const uint8_t*>(text.data()), text.size());
    std::vector<parser::EmbeddedPtx> texts;
    if (parser::isBinary(bytes)) {
      texts = searchBinary(bytes, source.name());
    } else if (text.starts_with(kBanner)) {
      texts = splitAtBanners(text);
    }
    source.isEmbedded = !texts.empty();
    if (texts.empty()) texts.push_back(plainText(text, 1));

    const unsigned before = sources.empty() ? 0 : sources.back().number;
    for (parser::EmbeddedPtx& each : texts) {
      each.number += before;
      static_cast<parser::EmbeddedPtx&>(sources.emplace_back(source)) = std::move(each);
    }
  }
  return sources;
}

}  // namespace ocelot::tools::ptx
