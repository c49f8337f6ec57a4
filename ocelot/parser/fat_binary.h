#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "hydrazine/error.h"

namespace ocelot::parser {

using Bytes = std::span<const uint8_t>;

/// The image is sound but holds no PTX. A damaged image throws a plain `hydrazine::Error`.
class NoPtxError : public hydrazine::Error {
 public:
  using Error::Error;
};

enum class ImageKind : uint8_t { Ptx, FatBinary, Wrapper, Cubin };

/// Goes by the first four bytes. Whatever has no known magic number counts as PTX text.
ImageKind kindOf(Bytes image);

/// The extent of an image that a program gave by its address alone: the size that its headers
/// state, or the length of its text. Throws if that reaches into unmapped memory.
Bytes imageAt(const void* image);

/// The fat binaries behind the wrapper that `__cudaRegisterFatBinary` receives: one, or after
/// separable compilation one for each object.
std::vector<Bytes> unwrap(const void* wrapper);

/// `imageAt`, but for a wrapper the fat binary that a GPU loads: the linked one, if there are
/// several.
Bytes containerOf(const void* image);

/// The fat binary of NVIDIA's device runtime library among a wrapper's objects; else empty.
Bytes deviceRuntimeIn(const void* image);

/// One translation of a fat binary's source.
struct FatBinaryEntry {
  enum class Kind : uint8_t { Ptx, Cubin, Other };
  enum class Compression : uint8_t { None, Lz4, Zstd };

  Kind kind = Kind::Other;
  Compression compression = Compression::None;
  /// 90 for `sm_90` and `sm_90a`.
  unsigned architecture = 0;
  /// 'a' or 'f' for an architecture- or family-specific target, else 0.
  char suffix = 0;
  /// The source file or object, if recorded.
  std::string name;
  /// As stored. It points into the fat binary.
  Bytes payload;
  uint64_t uncompressedSize = 0;

  /// The payload, decompressed.
  std::string contents() const;
};

/// Lists a fat binary, checking every bound but decompressing nothing.
std::vector<FatBinaryEntry> entriesOf(Bytes fatBinary);

struct Ptx {
  std::string text;
  /// For messages; may be empty.
  std::string name;
};

/// Whether this is NVIDIA's library for device-side launches, which Ocelot replaces.
bool isDeviceRuntime(const Ptx& ptx);

/// Orders a module's targets for a device: the least is the one to run. `isSpecific` is for a
/// target with a suffix, such as `sm_90a`.
std::tuple<bool, unsigned, bool> rankTarget(unsigned architecture, bool isSpecific,
                                            unsigned capability);

/// The PTX of a fat binary, of a cubin built with `-lineinfo` or `-G`, or of plain text. Of several
/// targets it takes the highest not above `capability` (90 for 9.0), else the lowest. Throws
/// `NoPtxError`, which says how to rebuild, if there is none.
Ptx extractPtx(Bytes image, unsigned capability);

/// `extractPtx` for an image of any kind given by its address. A wrapper can yield several texts,
/// which are to be linked; its objects without PTX are passed over unless all lack it, and
/// NVIDIA's device runtime library always is.
std::vector<Ptx> extractAllPtx(const void* image, unsigned capability);

}  // namespace ocelot::parser
