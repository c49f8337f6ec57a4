#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <memory>
#include <vector>

#include "ocelot/checkers/model/operations.h"
#include "ocelot/checkers/model/paged_array.h"

/// Most reads are of allocations that their launch does not write, and whose writers it follows.
/// They can race only with the later writes of other launches and copies, which are ordered after
/// all of the launch or none of it. So one bit for each element is all that has to be remembered.
namespace ocelot::checkers {

/// The elements of an allocation that one instruction of one launch has read.
struct ReadSet {
  const Operation* reader = nullptr;
  SiteId site = 0;
  /// The logarithm of an element's bytes.
  unsigned shift = 0;
  /// Further reads must go into the history.
  bool isClosed = false;
  PagedArray<uint64_t, 64> bits;
};

/// What an allocation keeps.
struct ReadSets {
  /// The oldest first.
  std::vector<std::shared_ptr<ReadSet>> sets;
  /// Whatever follows these follows every write so far.
  std::vector<trace::StreamPoint> writers;
  const Operation* lastWriter = nullptr;
};

/// What a launch keeps for one instruction and one allocation.
struct Reading {
  /// Its first reads go into the history, where they keep their threads for a report.
  uint32_t reads = 0;
  std::shared_ptr<ReadSet> set;
};

/// By site and object.
using Readings = boost::unordered_flat_map<uint64_t, Reading>;

}  // namespace ocelot::checkers
