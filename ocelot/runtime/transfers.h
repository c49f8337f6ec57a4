#pragma once

#include <cstdint>

#include "ocelot/executive/command.h"
#include "ocelot/runtime/stream.h"

/// Copies and fills, from what a program says to checked commands.
namespace ocelot::runtime {

using executive::Extent;

/// One end of a copy, or the target of a fill, in linear memory.
struct Place {
  uint64_t base = 0;
  /// Bytes from one row to the next, and rows from one slice to the next.
  uint64_t pitch = 0;
  uint64_t rows = 0;
  /// Where the box starts, in bytes, rows and slices.
  uint64_t x = 0;
  uint64_t y = 0;
  uint64_t z = 0;
  /// The program has called it device memory, so pageable memory is an error.
  bool mustBeKnown = false;
};

/// Whether a call has "Async" in its name.
enum class Timing : uint8_t { Synchronous, Asynchronous };

/// Checks that a box, which is not empty, lies within one allocation or in pageable memory.
executive::Region locate(const Place& place, const Extent& extent, bool written);

executive::CopyCommand makeCopy(const Place& destination, const Place& source,
                                const Extent& extent);
executive::FillCommand makeFill(Place destination, const Extent& extent, uint64_t value,
                                unsigned valueBytes);

/// Enqueues a command, and for a synchronous call waits in the cases in which CUDA does.
void transfer(Stream& stream, executive::CopyCommand command, Timing timing);
void transfer(Stream& stream, executive::FillCommand command, Timing timing);

/// All of the above, for a stream handle. An empty box succeeds whatever its places.
void copy(const Place& destination, const Place& source, const Extent& extent, Handle stream = 0,
          Timing timing = Timing::Synchronous);
void fill(const Place& destination, const Extent& extent, uint64_t value, unsigned valueBytes,
          Handle stream = 0, Timing timing = Timing::Synchronous);

}  // namespace ocelot::runtime
