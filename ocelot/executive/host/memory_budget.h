#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <utility>

#include "ocelot/executive/status.h"

namespace ocelot::executive {

/// Counts bytes against a limit. The system commits memory only when it is touched, and by then it
/// can refuse only by ending the process.
class MemoryBudget {
 public:
  /// A part of it, held for as long as the object lives.
  class Share {
   public:
    /// Throws `Status::OutOfMemory`.
    Share(std::shared_ptr<MemoryBudget> budget, uint64_t bytes)
        : budget_(std::move(budget)), bytes_(bytes) {
      uint64_t left = budget_->left_;
      do {
        require(bytes <= left, Status::OutOfMemory);
      } while (!budget_->left_.compare_exchange_weak(left, left - bytes));
    }
    Share(Share&&) = default;
    ~Share() {
      if (budget_) budget_->left_ += bytes_;
    }

    /// Throws likewise, and then stays where it was.
    void moveTo(std::shared_ptr<MemoryBudget> budget) {
      Share other(std::move(budget), bytes_);
      budget_.swap(other.budget_);
    }

   private:
    std::shared_ptr<MemoryBudget> budget_;
    uint64_t bytes_;
  };

  explicit MemoryBudget(uint64_t bytes = UINT64_MAX) : left_(bytes) {}

  uint64_t left() const { return left_; }

 private:
  std::atomic<uint64_t> left_;
};

}  // namespace ocelot::executive
