#pragma once

#include <boost/dynamic_bitset/dynamic_bitset.hpp>
#include <cstdint>

namespace hydrazine {

using BitSet = boost::dynamic_bitset<uint64_t>;

/// Calls `visit` with each member, lowest first.
template <typename Visit>
void forEachMember(const BitSet& set, Visit&& visit) {
  for (size_t i = set.find_first(); i != BitSet::npos; i = set.find_next(i)) {
    visit(static_cast<uint32_t>(i));
  }
}

}  // namespace hydrazine
