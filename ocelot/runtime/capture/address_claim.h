#pragma once

#include <span>

#include "ocelot/runtime/capture/launch_record.h"

/// Memory at the addresses that a capture had, so that the pointers in it stay valid.
namespace ocelot::runtime::capture {

/// Something else of this process lies there. Another process may have better luck.
class Collision : public hydrazine::Error {
 public:
  using Error::Error;
};

struct Span {
  uint64_t begin = 0;
  uint64_t end = 0;
};

/// The pages that a launch could use, in order. Throws `hydrazine::Error` if no process could map
/// them.
std::vector<Span> pagesOf(const LaunchRecord& record);

/// Addresses that nothing else can take while this lives.
class AddressClaim {
 public:
  using Backing = std::vector<std::shared_ptr<const executive::Memory>>;

  virtual ~AddressClaim() = default;

  /// Gives `pagesOf(record)` memory for as long as the result lives, which is in the same order.
  virtual Backing back(const LaunchRecord& record, executive::Device& device) = 0;
  /// Whether that memory starts as zeros, and a module's variables can be loaded into it.
  virtual bool isHostMemory() const = 0;
};

/// For the CPU devices, which must not yet have allocated anything when this is first called. Both
/// throw `Collision`.
std::unique_ptr<AddressClaim> claimOnHost(std::vector<Span> pages);
/// For a GPU: through its own virtual memory, or if that will not give the addresses, as host
/// memory that is registered with it.
std::unique_ptr<AddressClaim> claimOn(executive::Adapter& adapter, std::vector<Span> pages);

}  // namespace ocelot::runtime::capture
