#pragma once

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

/// Every file of a trace is a signature and a sequence of compressed, checked chunks.
/// docs/tracing.md describes the format.
namespace ocelot::generators {

constexpr uint32_t kTraceVersion = 1;

enum class ChunkType : uint32_t { Module = 1, Launch, Events, LaunchEnd, ProcessEnd };

struct Chunk {
  ChunkType type = ChunkType::Events;
  /// The number of warp instructions in it.
  uint32_t events = 0;
  std::string_view bytes;
};

class ChunkWriter {
 public:
  /// Is given whole chunks, the first with the signature before it.
  using Sink = std::function<void(std::string_view bytes)>;

  explicit ChunkWriter(Sink sink) : sink_(std::move(sink)) {}

  void write(const Chunk& chunk);

 private:
  Sink sink_;
  uint32_t written_ = 0;
};

class ChunkReader {
 public:
  explicit ChunkReader(std::istream& input) : input_(input) {}

  /// The next whole chunk, valid until the next call; none if the input ends before that does.
  /// Throws `Damage`, or `hydrazine::Error` for a file of a later version.
  std::optional<Chunk> next();

 private:
  bool read(void* into, size_t bytes);
  bool readSignature();

  std::istream& input_;
  uint32_t read_ = 0;
  std::string packed_;
  std::string unpacked_;
};

/// Throws `hydrazine::Error` unless this Ocelot reads that version.
void checkTraceVersion(uint64_t version);

}  // namespace ocelot::generators
