#pragma once

#include "ocelot/devices/cpu/codegen/builder.h"

namespace ocelot::cpu {

/// The values `start + stride * lane`, and whether the active lanes of a vector have them.
struct Line {
  Value* start;
  Value* fits;
};

/// Tests a guess about a vector of integers. It may fail where the guess holds, but only rarely.
Line fitLine(Builder& b, Value* vector, int64_t stride, Value* mask);

}  // namespace ocelot::cpu
