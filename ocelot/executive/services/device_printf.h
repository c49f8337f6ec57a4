#pragma once

#include <cstdint>
#include <string>

#include "ocelot/executive/service.h"

namespace ocelot::executive {

/// The characters at a generic address, up to a null or to `limit` of them. Throws `Fault`.
std::string readString(const Invocation& invocation, unsigned lane, uint64_t address,
                       size_t limit = std::string::npos);

struct FormattedText {
  std::string text;
  /// How many arguments the format took.
  unsigned arguments = 0;
};

/// What one lane's `vprintf` prints. Both addresses are generic. Throws `Fault`.
FormattedText formatDeviceText(const Invocation& invocation, unsigned lane, uint64_t format,
                               uint64_t arguments);

}  // namespace ocelot::executive
