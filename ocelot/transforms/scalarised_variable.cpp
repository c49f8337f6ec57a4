#include "ocelot/transforms/scalarised_variable.h"

#include <algorithm>
#include <bit>
#include <string>

#include "hydrazine/bits.h"

namespace ocelot::transforms {
namespace {

using ir::Operand;

/// The width of the narrowest register that can be shifted and holds this much.
unsigned widthFor(unsigned bytes) { return std::max(16U, std::bit_ceil(bytes * 8)); }

ir::Type typeOf(const Emitter& emitter, const Operand& value) {
  return emitter.function().registers[value.id].type;
}

unsigned widthOf(const Emitter& emitter, const Operand& value) {
  return ir::bitsOf(typeOf(emitter, value));
}

/// Emits `opcode.bN`, with N the width of the first source.
Operand bitwise(Emitter& emitter, const std::string& opcode, std::vector<Operand> sources) {
  const unsigned width = widthOf(emitter, sources.front());
  return emitter.compute(ir::bitsType(width), opcode + ".b" + std::to_string(width),
                         std::move(sources));
}

Operand shifted(Emitter& emitter, const std::string& opcode, const Operand& value, uint64_t bytes) {
  return bytes == 0 ? value : bitwise(emitter, opcode, {value, Operand::immediate(bytes * 8)});
}

/// The low `from` bits of a register, cut or extended to a register of `to` bits.
Operand converted(Emitter& emitter, Operand value, unsigned from, unsigned to, bool bySign) {
  if (widthOf(emitter, value) == to && from >= to) return value;
  if (ir::isFloat(typeOf(emitter, value))) value = bitwise(emitter, "mov", {value});
  const std::string kind = bySign ? ".s" : ".u";
  return emitter.compute(ir::bitsType(to),
                         "cvt" + kind + std::to_string(to) + kind + std::to_string(from), {value});
}

Operand resized(Emitter& emitter, const Operand& value, unsigned width) {
  return converted(emitter, value, widthOf(emitter, value), width, false);
}

void assign(Emitter& emitter, const Operand& target, const Operand& value,
            std::optional<ir::Guard> guard) {
  const unsigned width = widthOf(emitter, target);
  const std::string mnemonic = width == 8 ? "cvt.u8.u16" : "mov.b" + std::to_string(width);
  emitter.emit(mnemonic, {target, value}).guard = guard;
}

}  // namespace

void ScalarisedVariable::cutAt(uint64_t offset) {
  const auto after = pieces_.lower_bound(offset);
  if (after == pieces_.begin()) return;
  auto& [start, piece] = *std::prev(after);
  if (start + piece.bytes <= offset) return;
  pieces_[offset].bytes = start + piece.bytes - offset;
  piece.bytes = offset - start;
}

void ScalarisedVariable::expectStore(uint64_t offset, unsigned bytes) {
  const uint64_t end = offset + bytes;
  cutAt(offset);
  cutAt(end);
  while (offset < end) {
    const auto next = pieces_.lower_bound(offset);
    const uint64_t gapEnd = next == pieces_.end() ? end : std::min(end, next->first);
    if (gapEnd != offset) pieces_[offset].bytes = gapEnd - offset;
    offset += pieces_[offset].bytes;
  }
}

Operand ScalarisedVariable::holderOf(Emitter& emitter, Piece& piece) {
  if (!piece.holder) {
    piece.holder = emitter.function().addRegister(ir::bitsType(widthFor(piece.bytes)));
  }
  return Operand::reg(*piece.holder);
}

void ScalarisedVariable::store(Emitter& emitter, const Access& access) {
  const uint64_t end = access.offset + ir::bytesOf(access.type);
  for (auto at = pieces_.find(access.offset); at != pieces_.end() && at->first < end; ++at) {
    const uint64_t skipped = at->first - access.offset;
    const unsigned width = widthFor(at->second.bytes);
    const Operand part =
        access.value.isImmediate()
            ? Operand::immediate((access.value.value >> (skipped * 8)) & hydrazine::lowBits(width))
            : resized(emitter, shifted(emitter, "shr", access.value, skipped), width);
    assign(emitter, holderOf(emitter, at->second), part, access.guard);
  }
}

Operand ScalarisedVariable::gather(Emitter& emitter, uint64_t offset, unsigned bytes) {
  const uint64_t end = offset + bytes;
  const unsigned width = widthFor(bytes);
  auto at = pieces_.upper_bound(offset);
  if (at != pieces_.begin()) --at;

  std::optional<Operand> whole;
  for (; at != pieces_.end() && at->first < end; ++at) {
    const uint64_t from = std::max(offset, at->first);
    const uint64_t to = std::min(end, at->first + at->second.bytes);
    if (from >= to) continue;
    Operand part = shifted(emitter, "shr", holderOf(emitter, at->second), from - at->first);
    part = resized(emitter, part, width);
    if (to != end) {
      part =
          bitwise(emitter, "and", {part, Operand::immediate(hydrazine::lowBits((to - from) * 8))});
    }
    part = shifted(emitter, "shl", part, from - offset);
    whole = whole ? bitwise(emitter, "or", {*whole, part}) : part;
  }
  if (whole) return *whole;
  return emitter.compute(ir::bitsType(width), "mov.b" + std::to_string(width),
                         {Operand::immediate(0)});
}

void ScalarisedVariable::load(Emitter& emitter, const Access& access) {
  const unsigned bytes = ir::bytesOf(access.type);
  const unsigned width = std::max(16U, widthOf(emitter, access.value));
  const Operand value = converted(emitter, gather(emitter, access.offset, bytes), bytes * 8, width,
                                  ir::isSigned(access.type));
  assign(emitter, access.value, value, access.guard);
}

}  // namespace ocelot::transforms
