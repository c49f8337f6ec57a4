#include "ocelot/checkers/race/clock.h"

#include <bit>

namespace ocelot::checkers {

void Clock::Node::destroy(const Node* node) { delete node; }

uint32_t Clock::operator[](Key key) const {
  const Node* node = root_.get();
  while (node && node->branch != 0) node = node->children[(key & node->branch) != 0].get();
  return node && node->prefix == key ? node->time : 0;
}

void Clock::raise(Key key, uint32_t time) {
  if ((*this)[key] < time) root_ = merge(root_, new Node{.prefix = key, .time = time});
}

/// Returns `b` or else `a` itself where that holds the result, which keeps clocks sharing nodes.
Clock::Link Clock::merge(const Link& a, const Link& b) {
  if (!a || a == b) return b;
  if (a->branch == b->branch && a->prefix == b->prefix) {
    if (a->branch == 0) return a->time > b->time ? a : b;
    Link low = merge(a->children[0], b->children[0]);
    Link high = merge(a->children[1], b->children[1]);
    for (const Link* same : {&b, &a}) {
      if (low == (*same)->children[0] && high == (*same)->children[1]) return *same;
    }
    return new Node{a->prefix, a->branch, 0, {std::move(low), std::move(high)}};
  }
  if (a->branch > b->branch && a->covers(b->prefix)) return mergeBelow(a, b);
  if (b->branch > a->branch && b->covers(a->prefix)) return mergeBelow(b, a);
  const Key branch = std::bit_floor(a->prefix ^ b->prefix);
  const bool swapped = (a->prefix & branch) != 0;
  return new Node{
      a->prefix & ~(branch | (branch - 1)), branch, 0, {swapped ? b : a, swapped ? a : b}};
}

Clock::Link Clock::mergeBelow(const Link& upper, const Link& lower) {
  const bool isHigh = (lower->prefix & upper->branch) != 0;
  const Link child = merge(lower, upper->children[isHigh]);
  if (child == upper->children[isHigh]) return upper;
  return new Node{upper->prefix,
                  upper->branch,
                  0,
                  {isHigh ? upper->children[0] : child, isHigh ? child : upper->children[1]}};
}

}  // namespace ocelot::checkers
