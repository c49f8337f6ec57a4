#include "ocelot/checkers/init/undefined_bytes.h"

namespace ocelot::checkers {

Undefined UndefinedBytes::get(uint64_t offset, unsigned bytes) const {
  Undefined value;
  for (uint64_t part = offset, end = offset + bytes; part < end; part = nextLine(part)) {
    const Line& line = lineAt(part);
    const uint64_t undefined = line.undefined & maskOf(part, end);
    value.bits |= undefined >> part % kLineBytes << (part - offset);
    if ((undefined & line.stored) != 0) value.origin = line.origin;
  }
  return value;
}

void UndefinedBytes::set(uint64_t offset, unsigned bytes, Undefined value) {
  if (value.bits == 0) return define(offset, bytes);
  for (uint64_t part = offset, end = offset + bytes; part < end; part = nextLine(part)) {
    Line& line = lines_.get(part / kLineBytes, blank_);
    const uint64_t mask = maskOf(part, end);
    const uint64_t undefined = value.bits >> (part - offset) << part % kLineBytes & mask;
    line.undefined = (line.undefined & ~mask) | undefined;
    line.stored |= undefined;
    if (undefined != 0) line.origin = value.origin;
  }
}

std::span<UndefinedLocals::Byte> UndefinedLocals::range(uint64_t address, uint64_t bytes) {
  if (address + bytes > bytes_.size()) bytes_.resize(address + bytes);
  return {bytes_.data() + address, bytes};
}

LaneMask UndefinedLocals::lanesWithAny(uint64_t address, uint64_t bytes) {
  LaneMask lanes = 0;
  for (const Byte& byte : range(address, bytes)) lanes |= byte.undefined;
  return lanes;
}

void UndefinedLocals::define(uint64_t address, uint64_t bytes, LaneMask lanes) {
  for (Byte& byte : range(address, bytes)) byte.undefined &= ~lanes;
}

void UndefinedLocals::undefine(uint64_t address, uint64_t bytes, LaneMask lanes) {
  for (uint64_t index = address; index < std::min<uint64_t>(address + bytes, bytes_.size());
       ++index) {
    bytes_[index].undefined |= lanes;
    bytes_[index].stored &= ~lanes;
  }
}

void UndefinedLocals::copy(uint64_t to, uint64_t from, uint64_t bytes, LaneMask lanes) {
  range(std::max(to, from), bytes);
  for (uint64_t offset = 0; offset < bytes; ++offset) {
    const Byte source = bytes_[from + offset];
    Byte& byte = bytes_[to + offset];
    byte.undefined = (byte.undefined & ~lanes) | (source.undefined & lanes);
    byte.stored = (byte.stored & ~lanes) | (source.stored & lanes);
    if ((source.undefined & source.stored & lanes) != 0) byte.origin = source.origin;
  }
}

Undefined UndefinedLocals::get(uint64_t address, unsigned bytes, unsigned lane) {
  Undefined value;
  for (unsigned index = 0; const Byte& byte : range(address, bytes)) {
    value.bits |= uint64_t{byte.undefined >> lane & 1} << index++;
    if ((byte.undefined & byte.stored & laneBit(lane)) != 0) value.origin = byte.origin;
  }
  return value;
}

void UndefinedLocals::set(uint64_t address, unsigned bytes, unsigned lane, Undefined value) {
  for (unsigned index = 0; Byte & byte : range(address, bytes)) {
    byte.undefined &= ~laneBit(lane);
    if ((value.bits >> index++ & 1) == 0) continue;
    byte = {byte.undefined | laneBit(lane), byte.stored | laneBit(lane), value.origin};
  }
}

}  // namespace ocelot::checkers
