#pragma once

#include <cstdint>
#include <map>

namespace ocelot::runtime {

class VisibleDevice;

enum class Addresses : uint8_t {
  /// The CPU devices hand memory over where it is, so the pointers in it stay valid.
  KeepIfPossible,
  /// Copies device memory even then, as it is copied to or from a GPU.
  Renew,
};

/// Moves the allocations, arrays, textures and surfaces of one device's primary context to
/// another's, and gives that the values of its module variables: see docs/capture.md. It waits for
/// the work of both, and no other thread may use either meanwhile.
///
/// Returns the new address of each allocation and variable by its old one, and likewise the handle
/// of any texture or surface that could not keep its own. Throws `StatusError`, and then the source
/// has all that it had.
std::map<uint64_t, uint64_t> switchContext(VisibleDevice& destination, VisibleDevice& source,
                                           Addresses addresses = Addresses::KeepIfPossible);

}  // namespace ocelot::runtime
