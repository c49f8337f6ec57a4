#pragma once

#include <map>

#include "ocelot/ir/module.h"
#include "ocelot/runtime/capture/launch_record.h"

namespace ocelot::runtime::capture {

/// A set of `B8`, `B16`, `B32` and `B64`, for integers and the unknown, and of floating-point
/// types.
using TypeSet = uint64_t;

constexpr TypeSet setOf(ir::Type type) { return TypeSet{1} << static_cast<unsigned>(type); }

/// What a launch may store in each of its buffers. Memory has no types, and a tolerance that took
/// two floats for a double, or an integer for a float, would hide a wrong result.
///
/// It follows addresses from the kernel's parameters and variables, and values from the
/// instructions that compute them, without regard to order. A store through any other pointer
/// counts for every buffer.
class StoredTypes {
 public:
  StoredTypes(const ir::Module& module, const LaunchRecord& record);

  TypeSet in(const Buffer& buffer) const;

 private:
  std::map<const Buffer*, TypeSet> known_;
  TypeSet anywhere_ = 0;
};

}  // namespace ocelot::runtime::capture
