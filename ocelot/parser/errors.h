#pragma once

#include "hydrazine/error.h"

namespace ocelot::parser {

/// From `parse`: the text does not begin as PTX does.
class NotPtxError : public hydrazine::Error {
 public:
  using Error::Error;
};

/// From `parse`: the text is of a later version of PTX than Ocelot knows.
class VersionError : public hydrazine::Error {
 public:
  using Error::Error;
};

}  // namespace ocelot::parser
