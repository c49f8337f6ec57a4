#pragma once

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <cstdint>

#include "ocelot/checkers/model/ids.h"

namespace ocelot::checkers {

/// A sparse vector clock: for some sets of threads, the time before which their accesses are known
/// to have happened. It is a persistent radix tree, so a copy costs nothing and a join only as much
/// as the clocks differ, even when thousands of blocks meet at one counter. Not thread-safe.
class Clock {
 public:
  /// What an entry speaks of.
  enum class Level : uint8_t {
    Block,
    Warp,
    Thread,
    /// An asynchronous copy, by its ticket, has ended.
    Ticket,
    /// The work that descends from an operation, and has begun with a block below the time.
    Descendants,
    /// The same and the operation itself.
    Family,
  };
  using Key = uint64_t;

  static constexpr unsigned kIndexBits = 29;
  static Key key(BlockNumber block, Level level, uint32_t index = 0) {
    return uint64_t{block} << 32 | static_cast<uint64_t>(level) << kIndexBits | index;
  }

  bool empty() const { return !root_; }
  /// 0 if there is no such entry.
  uint32_t operator[](Key key) const;
  void raise(Key key, uint32_t time);
  void join(const Clock& other) {
    if (other.root_ && other.root_ != root_) root_ = merge(root_, other.root_);
  }
  /// Whether one is a copy of the other.
  bool operator==(const Clock&) const = default;

 private:
  struct Node;
  using Link = boost::intrusive_ptr<const Node>;

  struct Node {
    /// A leaf's key, or the bits above `branch` that all keys below have.
    Key prefix = 0;
    /// The one bit that tells the children apart; 0 in a leaf.
    Key branch = 0;
    uint32_t time = 0;
    Link children[2];
    mutable uint32_t references = 0;

    bool covers(Key key) const { return (key & ~(branch | (branch - 1))) == prefix; }
    // NOLINTBEGIN(readability-identifier-naming): Boost looks for these names.
    friend void intrusive_ptr_add_ref(const Node* node) { ++node->references; }
    friend void intrusive_ptr_release(const Node* node) {
      if (--node->references == 0) destroy(node);
    }
    // NOLINTEND(readability-identifier-naming)
    static void destroy(const Node* node);
  };

  static Link merge(const Link& a, const Link& b);
  static Link mergeBelow(const Link& upper, const Link& lower);

  Link root_;
};

}  // namespace ocelot::checkers
