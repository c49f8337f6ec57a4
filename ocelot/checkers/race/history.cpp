#include "ocelot/checkers/race/history.h"

#include <bit>
#include <cstring>

namespace ocelot::checkers {

size_t HistoryLine::reshape(size_t first, size_t last, unsigned from, unsigned to,
                            const Cell& cell) {
  const bool keepsHead = from != startOf(first);
  const bool keepsTail = to != pieces_[last].end;
  // A thread that walks along its bytes extends one piece.
  const bool extends = !keepsHead && first != 0 && pieces_[first - 1].cell == cell;
  const size_t index = extends ? first - 1 : first + static_cast<size_t>(keepsHead);
  const size_t rest = keepsTail ? last : last + 1;
  const size_t restCount = pieces_.size() - rest;
  const size_t size = index + 1 + restCount;

  // The growth of the container would not fit the 32 pieces of a line of words.
  if (size > pieces_.capacity()) {
    decltype(pieces_) larger;
    larger.reserve(std::max<size_t>(std::bit_ceil(size), 4));
    larger.assign(pieces_.begin(), pieces_.end());
    pieces_ = std::move(larger);
  }
  while (pieces_.size() < size) pieces_.emplace_back();
  if (restCount == 1) {
    pieces_[index + 1] = pieces_[rest];
  } else {
    std::memmove(pieces_.data() + index + 1, pieces_.data() + rest, restCount * sizeof(Piece));
  }
  while (pieces_.size() > size) pieces_.pop_back();
  if (keepsHead) pieces_[first].end = from;
  pieces_[index] = {cell, static_cast<uint8_t>(to)};
  return index;
}

}  // namespace ocelot::checkers
