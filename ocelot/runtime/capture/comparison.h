#pragma once

#include <functional>
#include <span>

#include "ocelot/runtime/capture/settings.h"
#include "ocelot/runtime/capture/stored_types.h"

namespace ocelot::runtime::capture {

/// Compares the memory of two runs of a launch, piece by piece in the order of addresses.
class Comparison {
 public:
  struct Rules {
    Tolerance tolerance;
    /// Asked only of a buffer that differs.
    std::function<TypeSet(const Buffer&)> typesIn;
    /// If set, says which words of the second run may stand for any word of the first but 0.
    std::function<bool(uint64_t)> isFreePointer;
  };

  Comparison(const LaunchRecord& record, Rules rules) : record_(record), rules_(std::move(rules)) {}

  /// `offset` is a multiple of 8.
  void add(const Buffer& buffer, uint64_t offset, std::string_view first, std::string_view second);

  bool isEqual() const { return buffersThatDiffer_ == 0; }
  /// How many elements differ by no more than the tolerance.
  uint64_t tolerated() const { return tolerated_; }
  /// The first difference, with both values, and how many others there are.
  std::string describe(std::string_view firstDevice, std::string_view secondDevice) const;

 private:
  struct Difference {
    const Buffer* buffer = nullptr;
    uint64_t offset = 0;
    unsigned bytes = 0;
    TypeSet types = 0;
    uint64_t first = 0;
    uint64_t second = 0;
  };

  uint64_t toleratedBits(TypeSet types, uint64_t first, uint64_t second);
  void note(const Difference& difference);

  const LaunchRecord& record_;
  Rules rules_;
  Difference earliest_;
  const Buffer* latest_ = nullptr;
  uint64_t inEarliestBuffer_ = 0;
  uint64_t buffersThatDiffer_ = 0;
  uint64_t tolerated_ = 0;
};

}  // namespace ocelot::runtime::capture
